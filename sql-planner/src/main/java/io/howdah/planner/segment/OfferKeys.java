package io.howdah.planner.segment;

import io.howdah.planner.rewrite.PushFilters;
import io.howdah.planner.rewrite.ReduceOuterJoins;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.segment.PortableSql.Kind;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Adds a {@link Hint} wherever a foreign table's rows matter only if they equal some other rows. {@link SentValues} later
 * decides which are worth their keys.
 *
 * <pre>
 * t LEFT JOIN f ON f.k = t.k WHERE p(t)   becomes   t LEFT JOIN f ON f.k = t.k AND hint(f.k IN (SELECT k FROM t WHERE p(t))) …
 * </pre>
 */
final class OfferKeys extends Rewriter {
    /** @param keys over the source's columns */
    record Offer(KeySource source, List<Expr> keys) {}

    private final PlanDraft planning;
    private final SegmentEstimates sizes;
    private final List<Offer> offers = new ArrayList<>();

    /** The rows of the enclosing blocks. */
    private List<KeySource> outer = List.of();

    OfferKeys(PlanDraft planning, SegmentEstimates sizes) {
        this.planning = planning;
        this.sizes = sizes;
    }

    Offer offer(Hint.Keys hint) {
        return offers.get(hint.source());
    }

    /** Whether the subquery is to get keys from the rows around it, and so must not run before those. */
    boolean awaitsOuterRows(Query subquery) {
        Contents contents = Contents.of(subquery);
        Set<String> own = new HashSet<>();
        contents.blocks().stream()
                .map(Select::from)
                .filter(Objects::nonNull)
                .forEach(from -> own.addAll(Contents.aliases(from)));
        return contents.calls().stream()
                .anyMatch(call -> Hint.called(call) instanceof Hint.Keys hint
                        && !own.containsAll(offer(hint).source().aliases()));
    }

    @Override
    public Query query(Query query) {
        if (!RemoteFinder.readsSegments(Contents.of(query))) {
            return query;
        }
        if (!(query instanceof Select select) || select.from() == null) {
            return super.query(query);
        }
        From from = reduced(select.from(), select.where());
        List<Expr> holding = holding(from, select.where());
        List<Expr> hints = hints(from, holding, List.of());
        if (!select.locks().isEmpty()) {
            // Its subqueries run again for a row that has changed, whose keys nobody has seen.
            return super.query(select.withSource(from, LocatedFrom.concat(select.where(), hints)));
        }
        List<Expr> where = LocatedFrom.concat(intoSubqueries(select.where(), from, holding), hints);
        return inside(from, holding, () -> ownExprs(select).withSource(joins(from, holding), exprs(where)));
    }

    @Override
    public Write write(Write write) {
        From.Table target = write.target().table();
        if (write.target().viewRows() != null || write instanceof Write.Insert) {
            return super.write(write);
        }
        if (write instanceof Write.Merge merge) {
            boolean inserts = merge.whens().stream().anyMatch(when -> when.match() == Write.Match.NOT_MATCHED);
            List<Expr> hints =
                    inserts ? List.of() : hints(merge.source(), merge.on(), KeySource.single(target, merge.on()));
            return super.write(new Write.Merge(
                    merge.target(),
                    merge.source(),
                    LocatedFrom.concat(merge.on(), hints),
                    merge.whens(),
                    merge.returning()));
        }
        Write.Change change = (Write.Change) write;
        From others = change.from();
        From from = From.cross(others, target);
        List<Expr> holding = holding(from, change.where());
        List<Expr> where =
                LocatedFrom.concat(intoSubqueries(change.where(), from, holding), hints(from, holding, List.of()));
        // RETURNING sees the new rows, which have other keys.
        List<Expr> returning = exprs(change.returning());
        return inside(
                from,
                holding,
                () -> new Write.Change(
                        change.target(),
                        assignments(change.assignments()),
                        others == null ? null : joins(others, holding),
                        exprs(where),
                        returning));
    }

    /** Keys can cross an inner join in both directions. */
    private static From reduced(From from, List<Expr> conditions) {
        if (!(from instanceof From.Join given)) {
            return from;
        }
        From.Join join = ReduceOuterJoins.apply(given, conditions);
        List<Expr> all = LocatedFrom.concat(conditions, join.on());
        return switch (join.type()) {
            case INNER -> new From.Join(join.type(), reduced(join.left(), all), reduced(join.right(), all), join.on());
            case LEFT -> new From.Join(join.type(), reduced(join.left(), conditions), join.right(), join.on());
            case FULL -> join;
        };
    }

    private <T> T inside(From from, List<Expr> holding, Supplier<T> work) {
        List<KeySource> before = outer;
        outer = LocatedFrom.concat(before, KeySource.single(from, holding));
        T result = work.get();
        outer = before;
        return result;
    }

    private static List<Expr> holding(From from, List<Expr> conditions) {
        return Predicates.withCommonTerms(LocatedFrom.concat(conditions, Predicates.holdingIn(from)));
    }

    /** @param holding what the item's rows must meet to matter */
    private From joins(From from, List<Expr> holding) {
        if (!(from instanceof From.Join join) || !RemoteFinder.readsSegments(Contents.of(from))) {
            return from(from);
        }
        From left = join.left();
        From right = join.right();
        return switch (join.type()) {
            case INNER ->
                new From.Join(
                        join.type(),
                        joins(left, holding),
                        joins(right, holding),
                        exprs(intoSubqueries(join.on(), from, holding)));
            case LEFT -> {
                List<Expr> matching = holding(right, join.on());
                List<Expr> hints =
                        hints(right, matching, KeySource.joined(left, LocatedFrom.concat(holding, join.on())));
                yield new From.Join(
                        join.type(),
                        joins(left, holding),
                        joins(right, matching),
                        LocatedFrom.concat(exprs(join.on()), hints));
            }
            case FULL -> from(from);
        };
    }

    /** For the foreign items of a join, from its other items, from those beside it, and from the subqueries that it must match. */
    private List<Expr> hints(From from, List<Expr> holding, List<KeySource> beside) {
        List<From.Named> targets = Contents.leaves(from).stream()
                .filter(leaf -> RemoteFinder.readsSegments(Contents.of(leaf)))
                .toList();
        List<Expr> hints = new ArrayList<>();
        if (targets.isEmpty()) {
            return hints;
        }
        List<KeySource> sources = new ArrayList<>(KeySource.joined(from, holding));
        sources.addAll(beside);
        for (KeySource enclosing : outer) {
            if (sources.stream().noneMatch(source -> source.aliases().containsAll(enclosing.aliases()))) {
                sources.add(enclosing);
            }
        }
        targets.forEach(target -> hints.addAll(hints(target, equalities(holding), sources)));
        for (Expr condition : holding) {
            if (condition instanceof SubLink link
                    && (link.kind() == SubLink.Kind.EXISTS || isIn(link))
                    && link.query() instanceof Select select
                    && select.from() != null
                    && select.grouping() == null
                    && Contents.of(select).isCorrelated()) {
                List<Expr> inner = holding(select.from(), select.where());
                List<Equality> equalities = equalities(inner);
                for (int i = 0; i < link.test().size(); i++) {
                    equalities.add(
                            new Equality(link.test().get(i), select.outputs().get(i)));
                }
                List<KeySource> matches = KeySource.joined(select.from(), inner);
                targets.forEach(target -> hints.addAll(hints(target, equalities, matches)));
            }
        }
        return hints;
    }

    /** Only as a whole condition can IN not tell a row that is left out from a NULL. */
    private List<Expr> intoSubqueries(List<Expr> conditions, From from, List<Expr> holding) {
        return conditions.stream()
                .map(condition -> condition instanceof SubLink link
                                && isIn(link)
                                && RemoteFinder.readsSegments(Contents.of(link.query()))
                        ? withKeys(link, KeySource.joined(from, holding))
                        : condition)
                .toList();
    }

    private Expr withKeys(SubLink link, List<KeySource> sources) {
        From.Derived rows = planning.aliases.derive(link.query(), "matches");
        List<Equality> equalities = new ArrayList<>();
        for (int i = 0; i < link.test().size(); i++) {
            equalities.add(new Equality(rows.columns().get(i), link.test().get(i)));
        }
        // Between two foreign tables, the subquery's rows can go the other way instead.
        List<KeySource> smaller = sources.stream()
                .filter(source ->
                        !source.isForeign() || sizes.rows(source.from(), source.filters()) < sizes.rows(link.query()))
                .toList();
        for (Expr hint : hints(rows, equalities, smaller)) {
            rows = Objects.requireNonNullElse(PushFilters.into(rows, hint), rows);
        }
        return link.with(rows.query());
    }

    private static boolean isIn(SubLink link) {
        return link.operator().equals("IN") || link.operator().equals("= ANY");
    }

    /** Both ways round and with their casts, so that the keys are compared by the same operator. */
    private static List<Equality> equalities(List<Expr> conditions) {
        List<Equality> equalities = new ArrayList<>();
        for (Expr condition : conditions) {
            if (condition instanceof Expr.Binary(String operator, Expr left, Expr right) && operator.equals("=")) {
                equalities.add(new Equality(left, right));
                equalities.add(new Equality(right, left));
            }
        }
        return equalities;
    }

    private List<Expr> hints(From.Named target, List<Equality> equalities, List<KeySource> sources) {
        List<Expr> hints = new ArrayList<>();
        for (KeySource source : sources) {
            List<Equality> keys = equalities.stream()
                    .filter(equality -> !source.aliases().contains(target.alias())
                            && isOfRow(equality.left(), target)
                            && isOfRow(equality.right(), source.from()))
                    .filter(equality -> {
                        Kind kind = kind(equality.left(), target);
                        return kind != Kind.OTHER && kind == kind(equality.right(), source.from());
                    })
                    .filter(equality -> !(target instanceof From.Table)
                            || PortableSql.checked(planning, target).accepts(equality.left()))
                    .distinct()
                    .toList();
            if (!keys.isEmpty()) {
                offers.add(new Offer(source, keys.stream().map(Equality::right).toList()));
                hints.add(new Hint.Keys(
                                offers.size() - 1,
                                keys.stream().map(Equality::left).toList())
                        .expr());
            }
        }
        return hints;
    }

    private static boolean isOfRow(Expr value, From from) {
        Contents contents = Contents.of(value);
        return Predicates.isOver(value, Contents.aliases(from))
                && contents.isPlain()
                && contents.calls().stream()
                        .allMatch(call -> call.routine().kind() == Routine.Kind.SCALAR && call.window() == null);
    }

    private Kind kind(Expr value, From from) {
        return planning.types.of(value, from).map(Kind::of).orElse(Kind.OTHER);
    }
}
