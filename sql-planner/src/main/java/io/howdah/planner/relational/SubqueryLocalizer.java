package io.howdah.planner.relational;

import io.howdah.model.KeyType;
import io.howdah.planner.Refusals;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.Locus.Hashed;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites subqueries so that one server can evaluate them whole for each of its outer rows.
 *
 * <p>An anchor is an expression known to equal the outer row's key. A relation that is looked up by an anchor needs
 * only the share that hashes to this worker. Any other is sent here whole, after its own filters.
 */
public final class SubqueryLocalizer extends Rewriter {
    private final PlanDraft planning;
    private final Locus home;
    private final Set<Expr> anchors;
    private final String why;
    private final @Nullable SemiJoinReduction reduction;
    /** Whether the subquery runs anew for each outer row, and so needs indexes. PostgreSQL joins an EXISTS instead. */
    private final boolean repeated;

    private SubqueryLocalizer(
            PlanDraft planning,
            Locus home,
            Set<Expr> anchors,
            String why,
            @Nullable SemiJoinReduction reduction,
            boolean repeated) {
        this.reduction = reduction;
        this.planning = planning;
        this.home = home;
        this.anchors = anchors;
        this.why = why;
        this.repeated = repeated;
    }

    static SubqueryLocalizer onCatalog(PlanDraft planning, String why) {
        return beside(planning, Locus.catalog(), why, null);
    }

    /** @param reduction null if the outer rows are not known */
    public static SubqueryLocalizer beside(
            PlanDraft planning, Locus home, String why, @Nullable SemiJoinReduction reduction) {
        Set<Expr> anchors = new HashSet<>();
        if (home instanceof Hashed hashed) {
            anchors.addAll(hashed.keys());
            anchors.addAll(hashed.looseKeys());
        }
        return new SubqueryLocalizer(planning, home, anchors, why, reduction, true);
    }

    private SubqueryLocalizer with(Set<Expr> otherAnchors, boolean otherRepeated) {
        return new SubqueryLocalizer(planning, home, otherAnchors, why, reduction, otherRepeated);
    }

    @Override
    public Expr expr(Expr expr) {
        if (!(expr instanceof SubLink link)) {
            return super.expr(expr);
        }
        Query query = standsAlone(link.query())
                ? whole(link.query(), link.kind())
                : with(anchors, link.kind() != SubLink.Kind.EXISTS).inside(link.query());
        if (link.kind() == SubLink.Kind.EXISTS
                && query instanceof Select select
                && select.from() != null
                && ignoresDuplicates(select)) {
            noteSets(select.from());
        }
        return new SubLink(link.kind(), exprs(link.test()), link.operator(), query);
    }

    private static boolean ignoresDuplicates(Select exists) {
        return exists.grouping() == null
                && exists.finish().offset() == null
                && !Contents.of(exists).isVolatile();
    }

    private void noteSets(From from) {
        switch (from) {
            case From.Join join -> List.of(join.left(), join.right()).forEach(this::noteSets);
            case From.Moved moved -> planning.readAsSet(moved);
            case From.Named named -> {}
        }
    }

    @Override
    public Query query(Query query) {
        return query instanceof Query.Values || !standsAlone(query) ? inside(query) : whole(query, SubLink.Kind.ARRAY);
    }

    private boolean standsAlone(Query query) {
        Contents contents = Contents.of(query);
        return !contents.isCorrelated() && (planning.mode != PlanDraft.Mode.GATHER || contents.locksRows());
    }

    /** Plans a subquery on its own, and brings as much of its result as its use needs. */
    private Query whole(Query query, SubLink.Kind use) {
        LocatedQuery planned = new QueryPlanner(planning)
                .plan(query, use == SubLink.Kind.ARRAY ? QueryPlanner.Reader.ORDERED : QueryPlanner.Reader.UNORDERED);
        if (home instanceof Locus.OnCatalog && !planned.locus().isOnWorkers()) {
            return planned.query();
        }
        LocatedFrom rows = planning.place(planned, "sub");
        if (planned.locus().isOnWorkers() || use == SubLink.Kind.EXISTS) {
            Select needed = rows.select(use == SubLink.Kind.EXISTS ? List.of() : StageBuilder.columns(rows));
            rows = planning.place(
                    new LocatedQuery(
                            needed.withFinish(enough(rows, use)),
                            planned.locus().project(List.of())),
                    "sub");
        }
        LocatedFrom brought = planning.broadcast(rows, List.of(), why);
        return brought.from() instanceof From.Moved ? brought.select(StageBuilder.columns(rows)) : planned.query();
    }

    private Finish enough(LocatedFrom rows, SubLink.Kind use) {
        return switch (use) {
            case EXISTS ->
                rows.locus() instanceof Locus.Replicated
                        ? Finish.NONE
                        : Finish.NONE.withLimit(null, new Expr.Text("1"));
            // A second row is an error.
            case SCALAR -> Finish.NONE.withLimit(null, new Expr.Text("2"));
            case QUANTIFIED ->
                StageBuilder.columns(rows).stream().allMatch(column -> planning.types.keyType(column, rows) != null)
                        ? Finish.DISTINCT
                        : Finish.NONE;
            case ARRAY -> Finish.NONE;
        };
    }

    /** Keeps the query's own shape, and moves only what it reads. */
    Query inside(Query query) {

        if (!(query instanceof Select select)) {
            return super.query(query);
        }
        if (!select.locks().isEmpty()) {
            throw Refusals.correlatedLock();
        }
        From from = select.from();
        if (from == null) {
            return super.query(select);
        }
        List<Expr> conditions = LocatedFrom.concat(select.where(), Predicates.holdingIn(from));
        SubqueryLocalizer block = following(conditions, from);
        FilteringJoins joins = new FilteringJoins(planning, from, select.where(), block::moves);
        if (!joins.hasUnits()) {
            return block.ownExprs(select).withSource(block.item(from, conditions), block.exprs(select.where()));
        }
        From all = null;
        for (From item : joins.items()) {
            all = From.cross(
                    all, joins.isUnit(item) ? block.leaf(item, joins.conditions()) : block.item(item, conditions));
        }
        return block.ownExprs(select).withSource(all, block.exprs(joins.conditions()));
    }

    private boolean moves(From.Table table) {
        return planning.mode == PlanDraft.Mode.NORMAL && !isHere(planning.locusOf(table), List.copyOf(anchors));
    }

    /** Whether rows that are looked up by any of these are on the outer row's worker. */
    private boolean isHere(Locus rows, List<Expr> keys) {
        return home instanceof Hashed hashed
                && rows instanceof Hashed other
                && other.group().id() == hashed.group().id()
                && keys.stream().anyMatch(other::joinsOn);
    }

    /** With the anchors that these equalities add. */
    private SubqueryLocalizer following(List<Expr> conditions, From from) {
        if (!(home instanceof Hashed hashed)) {
            return this;
        }
        Set<Expr> all = new HashSet<>(anchors);
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Equality equality : Predicates.equalities(conditions)) {
                if (all.contains(equality.left()) && !all.contains(equality.right())) {
                    KeyType type = Contents.leaves(from).stream()
                            .filter(leaf -> Predicates.isOver(equality.right(), Set.of(leaf.alias())))
                            .findFirst()
                            .map(leaf -> planning.types.keyType(equality.right(), new LocatedFrom(leaf, home)))
                            .orElse(null);
                    changed |= hashed.group().keyType().equals(type) && all.add(equality.right());
                }
            }
        }
        return with(all, repeated);
    }

    /** Leaving out a row of this side makes a row of NULLs, in which only a column is sure not to equal the key. */
    private SubqueryLocalizer asNullable(From side) {
        Set<String> aliases = Contents.aliases(side);
        Set<Expr> kept = new HashSet<>(anchors);
        kept.removeIf(
                anchor -> !(anchor instanceof Column) && Contents.of(anchor).uses(aliases));
        return with(kept, repeated);
    }

    /** @param conditions those that the item's rows must meet to matter */
    private From item(From from, List<Expr> conditions) {
        if (from instanceof From.Join join) {
            if (join.type() == From.Join.Type.INNER) {
                return new From.Join(
                        join.type(), item(join.left(), conditions), item(join.right(), conditions), exprs(join.on()));
            }
            boolean full = join.type() == From.Join.Type.FULL;
            List<Expr> left = full ? Predicates.holdingIn(join.left()) : conditions;
            List<Expr> right = LocatedFrom.concat(Predicates.holdingIn(join.right()), full ? List.of() : join.on());
            SubqueryLocalizer nullable = asNullable(join.right()).following(right, join.right());
            return new From.Join(
                    join.type(),
                    (full ? asNullable(join.left()) : this)
                            .following(left, join.left())
                            .item(join.left(), left),
                    nullable.item(join.right(), right),
                    nullable.exprs(join.on()));
        }
        boolean alone = from instanceof From.Derived derived
                ? standsAlone(derived.query())
                : !Contents.of(from).isCorrelated();
        if (!alone
                && from instanceof From.Table table
                && !(planning.locusOf(table) instanceof Locus.OnCatalog && home instanceof Locus.OnCatalog)) {
            throw Refusals.sampleSize();
        }
        return alone && !(from instanceof From.Function) ? leaf(from, conditions) : from(from);
    }

    private From leaf(From leaf, List<Expr> conditions) {
        List<Expr> filters = ownFilters(leaf, conditions);
        LocatedFrom rows = new JoinPlanner(planning).plan(leaf, filters);
        if (home instanceof Locus.OnCatalog && !rows.locus().isOnWorkers()) {
            return rows.from();
        }
        Set<String> aliases = rows.aliases();
        List<Column> index = !repeated
                ? List.of()
                : Predicates.equalities(conditions).stream()
                        .filter(e -> Contents.of(e.right()).isCorrelated()
                                && !Contents.of(e.right()).uses(aliases))
                        .<Column>mapMulti((e, columns) -> {
                            if (e.left() instanceof Column column && aliases.contains(column.alias())) {
                                columns.accept(column);
                            }
                        })
                        .distinct()
                        .toList();
        if (home instanceof Hashed hashed && rows.locus().isOnWorkers()) {
            List<Expr> own = anchors.stream()
                    .filter(anchor -> Predicates.isOver(anchor, aliases))
                    .toList();
            if (isHere(rows.locus(), own)) {
                return rows.from();
            }
            if (!own.isEmpty()) {
                return planning.repartition(reduced(rows, conditions), own.getFirst(), hashed.group(), index, why)
                        .from();
            }
        }
        return planning.broadcast(reduced(rows, conditions), index, why).from();
    }

    private LocatedFrom reduced(LocatedFrom rows, List<Expr> conditions) {
        return reduction == null ? rows : reduction.apply(rows, conditions);
    }

    /** The conditions on one item alone that can be applied early, as well as where they stand. */
    static List<Expr> ownFilters(From leaf, List<Expr> conditions) {
        Set<String> aliases = Contents.aliases(leaf);
        return conditions.stream()
                .filter(condition -> Predicates.isOver(condition, aliases)
                        && Contents.of(condition).isPlain())
                .toList();
    }
}
