package io.howdah.planner.relational;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.stage.FallibleConditions;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.Locus.Hashed;
import io.howdah.planner.stage.MoveEstimates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.From.Join.Type;
import io.howdah.sql.tree.Query;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Brings the two sides of one join together, by the cheapest of the ways that are right for its type.
 *
 * <p>A side whose unmatched rows are kept must be on exactly one server, so it is never broadcast.
 */
final class JoinStrategy {
    /** The catalog is one server that everyone shares, so a byte sent there costs more. */
    private static final int CATALOG_PENALTY = 20;

    private final PlanDraft planning;
    private final Type type;
    private final LocatedFrom left;
    private final LocatedFrom right;
    private final List<Expr> on;
    /** Those with their left in the left side and their right in the right. */
    private final List<Equality> equalities;

    private record Way(double cost, Supplier<LocatedFrom> join) {}

    JoinStrategy(PlanDraft planning, Type type, LocatedFrom left, LocatedFrom right, List<Expr> on) {
        this.planning = planning;
        this.type = type;
        this.left = left;
        this.right = right;
        this.on = on;
        Set<String> leftAliases = left.aliases();
        Set<String> rightAliases = right.aliases();
        this.equalities = Predicates.equalities(on).stream()
                .filter(e -> Predicates.isOver(e.left(), leftAliases) && Predicates.isOver(e.right(), rightAliases))
                .toList();
    }

    boolean hasEquality() {
        return !equalities.isEmpty();
    }

    boolean movesNothing() {
        Locus one = left.locus();
        Locus other = right.locus();
        if (!one.isOnWorkers() && !other.isOnWorkers()) {
            return true;
        }
        if (one instanceof Hashed a
                && other instanceof Hashed b
                && a.group().id() == b.group().id()) {
            return equalities.stream().anyMatch(e -> a.joinsOn(e.left()) && b.joinsOn(e.right()));
        }
        return (type != Type.FULL && other instanceof Locus.Replicated)
                || (type == Type.INNER && one instanceof Locus.Replicated);
    }

    double cost() {
        return movesNothing() ? 0 : cheapest().cost();
    }

    /** The join as one PostgreSQL would make it, to estimate. */
    LocatedFrom inPlace() {
        return new LocatedFrom(
                new From.Join(
                        type,
                        left.from(),
                        right.from(),
                        LocatedFrom.concat(LocatedFrom.concat(left.filters(), right.filters()), on)),
                Locus.strewn());
    }

    LocatedFrom join() {
        String needsCatalog = SubqueryPlanner.whyCatalog(on);
        if (needsCatalog != null) {
            return combine(planning.gather(left, needsCatalog), planning.gather(right, needsCatalog));
        }
        if (!movesNothing()) {
            return cheapest().join().get();
        }
        boolean onWorkers = left.locus().isOnWorkers() || right.locus().isOnWorkers();
        return onWorkers ? combine(alike(left), alike(right)) : combine(left, right);
    }

    /** Every worker must see the same rows of a replicated side. */
    private LocatedFrom alike(LocatedFrom side) {
        return side.locus().isOnWorkers()
                ? side
                : planning.broadcast(side, List.of(), "each worker might compute other rows");
    }

    private String why() {
        return "the join is not on the distribution key of colocated tables: "
                + KeyNames.ofJoin(equalities, left, right);
    }

    private Way cheapest() {
        List<Way> ways = new ArrayList<>();
        MoveEstimates sizes = planning.sizes;
        for (Equality equality : equalities) {
            KeyType keyType = planning.types.keyType(equality.left(), left);
            if (keyType != null && keyType.equals(planning.types.keyType(equality.right(), right))) {
                ways.add(repartitioned(equality, keyType));
            }
        }
        if (type != Type.FULL && left.locus().isOnWorkers()) {
            ways.add(new Way(
                    sizes.bytes(right) * sizes.workers(),
                    () -> combine(left, planning.broadcast(matching(), List.of(), why()))));
        }
        if (type == Type.INNER && right.locus().isOnWorkers()) {
            ways.add(new Way(
                    sizes.bytes(left) * sizes.workers(),
                    () -> combine(planning.broadcast(left, List.of(), why()), right)));
        }
        if (ways.isEmpty() || left.locus() instanceof Locus.OnCatalog || right.locus() instanceof Locus.OnCatalog) {
            String why = ways.isEmpty()
                    ? "the outer join has no equality to repartition by"
                    : "a large local table is joined";
            double bytes = (left.locus().isOnWorkers() ? sizes.bytes(left) : 0)
                    + (right.locus().isOnWorkers() ? sizes.bytes(right) : 0);
            ways.add(new Way(
                    (bytes + 10_000) * CATALOG_PENALTY,
                    () -> combine(planning.gather(left, why), planning.gather(matching(), why))));
        }
        return ways.stream().min(Comparator.comparingDouble(Way::cost)).orElseThrow();
    }

    /** A side that is already hashed by its part of the equality stays. */
    private Way repartitioned(Equality equality, KeyType keyType) {
        double leftBytes = planning.sizes.bytes(left);
        double rightBytes = planning.sizes.bytes(right);
        boolean leftFits = left.locus() instanceof Hashed hashed && hashed.joinsOn(equality.left());
        if (right.locus() instanceof Hashed hashed
                && hashed.joinsOn(equality.right())
                && (!leftFits || leftBytes < rightBytes)) {
            return new Way(
                    leftBytes, () -> combine(by(left, equality.left(), hashed.group(), type == Type.INNER), right));
        }
        if (leftFits && left.locus() instanceof Hashed hashed) {
            return new Way(
                    rightBytes,
                    () -> combine(left, by(matching(), equality.right(), hashed.group(), type != Type.FULL)));
        }
        return new Way(leftBytes + rightBytes, () -> {
            ColocationGroup group = planning.groupFor(keyType);
            return combine(
                    by(left, equality.left(), group, type == Type.INNER),
                    by(matching(), equality.right(), group, type != Type.FULL));
        });
    }

    /** The right side, ready to move. An inner join has no need of this, since it can broadcast a small left side. */
    private LocatedFrom matching() {
        return type == Type.LEFT ? SemiJoinReduction.of(planning, left).apply(right, on) : right;
    }

    /** NULL is often a key's commonest value. It matches nothing, and would all go to one worker. */
    private LocatedFrom by(LocatedFrom side, Expr key, ColocationGroup group, boolean needsMatch) {
        // The test may run before the side's own filters, which the join would not.
        boolean filters = needsMatch && FallibleConditions.isSafeOver(key, side.from());
        return planning.repartition(
                filters ? side.imply(List.of(Expr.of("(? IS NOT NULL)", key))) : side, key, group, List.of(), why());
    }

    private LocatedFrom combine(LocatedFrom one, LocatedFrom other) {
        Locus locus = locus(one, other);
        List<Expr> conditions = SubqueryPlanner.at(planning, unkeyed(locus)).exprs(on);
        return switch (type) {
            case INNER ->
                new LocatedFrom(
                        new From.Join(
                                type,
                                one.from(),
                                other.from(),
                                LocatedFrom.concat(LocatedFrom.concat(one.filters(), other.filters()), conditions)),
                        List.of(),
                        LocatedFrom.concat(one.implied(), other.implied()),
                        locus);
            case LEFT ->
                new LocatedFrom(
                        new From.Join(type, one.from(), other.from(), LocatedFrom.concat(other.filters(), conditions)),
                        one.filters(),
                        one.implied(),
                        locus);
            case FULL -> new LocatedFrom(full(filtered(one), filtered(other), conditions), locus);
        };
    }

    /**
     * PostgreSQL runs a full join only on an equality. It accepts one without if a condition further up makes it a left
     * join, and that condition may be in another stage here. So both sides get a constant to be equal in.
     */
    private From full(From one, From other, List<Expr> conditions) {
        if (hasEquality() || !planning.isAcceptedWhole()) {
            return new From.Join(type, one, other, conditions);
        }
        Query constant = new Query.Select(List.of(new Expr.Text("1")), null, List.of())
                .withFinish(Query.Finish.NONE.withLimit(new Expr.Text("0"), null));
        From.Derived first = planning.aliases.derive(constant, "one");
        From.Derived second = planning.aliases.derive(constant, "one");
        Expr equal = new Expr.Binary(
                "=", first.columns().getFirst(), second.columns().getFirst());
        return new From.Join(
                type,
                From.cross(one, first),
                From.cross(other, second),
                LocatedFrom.concat(List.of(equal), conditions));
    }

    private static Locus unkeyed(Locus locus) {
        return locus.isOnWorkers() ? Locus.strewn() : locus;
    }

    /** A full join has no clause that filters just one side. */
    private From filtered(LocatedFrom side) {
        return side.filters().isEmpty()
                ? side.from()
                : new From.Join(Type.INNER, side.from(), planning.oneRow(), side.filters());
    }

    private Locus locus(LocatedFrom one, LocatedFrom other) {
        Locus first = one.locus();
        Locus second = other.locus();
        if (first instanceof Hashed a && second instanceof Hashed b) {
            return (type == Type.FULL ? a.nullable() : a).with(type == Type.INNER ? b : b.nullable());
        }
        if (!first.isOnWorkers() && !second.isOnWorkers()) {
            return first instanceof Locus.Replicated && second instanceof Locus.Replicated ? first : Locus.catalog();
        }
        Locus sharded = first.isOnWorkers() ? first : second;
        if (type == Type.INNER && sharded instanceof Hashed hashed) {
            // What equals a key is a key too.
            LocatedFrom broadcast = first.isOnWorkers() ? other : one;
            for (Equality equality : Predicates.equalities(on)) {
                if (hashed.joinsOn(equality.left())
                        && Predicates.isOver(equality.right(), broadcast.aliases())
                        && equality.right() instanceof Expr.Column column
                        && column.type() != null
                        && hashed.group().keyType().equals(column.type().keyType())) {
                    return hashed.with(new Hashed(hashed.group(), Set.of(column), Set.of()));
                }
            }
        }
        return sharded;
    }
}
