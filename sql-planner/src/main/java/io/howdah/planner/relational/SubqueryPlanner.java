package io.howdah.planner.relational;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.Locus.Hashed;
import io.howdah.planner.stage.MoveEstimates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides where the rows should be that expressions with subqueries, or lateral items, are evaluated for. */
public final class SubqueryPlanner {
    private static final String WHY = "a subquery is not joined on the distribution key of colocated tables";

    private final PlanDraft planning;

    /** A subquery looks up a sharded table's rows by {@code inner = outer}. */
    private record Lookup(Expr outer, Expr inner, LocatedFrom table) {}

    public SubqueryPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    /** Rewrites subqueries so that they can be evaluated wherever these rows are. */
    public SubqueryLocalizer beside(LocatedFrom rows) {
        return SubqueryLocalizer.beside(planning, rows.locus(), why(rows), SemiJoinReduction.of(planning, rows));
    }

    /** Likewise, for rows of which only the place is known. */
    static SubqueryLocalizer at(PlanDraft planning, Locus locus) {
        return SubqueryLocalizer.beside(planning, locus, WHY, null);
    }

    /** The block over these rows, which must not move again before its own subqueries are evaluated. */
    Query.Select over(LocatedFrom rows, Query.Select block) {
        return beside(rows).ownExprs(block).withSource(rows.from(), rows.filters());
    }

    LocatedFrom filter(LocatedFrom input, List<Expr> conditions) {
        // Conditions that need no move come first, so that less moves for the others.
        List<Expr> rest = new ArrayList<>(conditions);
        LocatedFrom rows =
                input.filter(conditions.stream().filter(Predicates::travels).toList());
        rest.removeIf(Predicates::travels);
        while (!rest.isEmpty()) {
            LocatedFrom current = rows;
            Expr condition = rest.stream()
                    .filter(each -> fitsBeside(current, each))
                    .findFirst()
                    .orElse(rest.getFirst());
            rest.remove(condition);
            rows = prepare(rows, List.of(condition), true);
            Expr colocated = colocatedIn(rows, condition);
            rows = rows.filter(List.of(colocated != null ? colocated : localized(rows, condition)));
        }
        return rows;
    }

    private Expr localized(LocatedFrom rows, Expr condition) {
        SemiJoinReduction reduction = SemiJoinReduction.forCondition(planning, rows);
        return reduction.guard(SubqueryLocalizer.beside(planning, rows.locus(), why(rows), reduction)
                .expr(condition));
    }

    /** Whether the condition can be applied on the workers with no move of the rows. */
    boolean fitsBeside(LocatedFrom rows, Expr condition) {
        List<Expr> conditions = List.of(condition);
        return rows.locus().isOnWorkers()
                && whyCatalog(conditions) == null
                && lookups(rows, Contents.of(conditions)).stream().allMatch(lookup -> isKey(rows, lookup));
    }

    /** Moves the rows if the expressions need the catalog, or if that saves broadcasting a larger table. */
    LocatedFrom prepare(LocatedFrom rows, List<Expr> exprs, boolean mayRepartition) {
        String why = whyCatalog(exprs);
        if (why != null) {
            return planning.gather(rows, why);
        }
        Contents contents = Contents.of(exprs);
        return mayRepartition && contents.hasSubLink() ? nearLookups(rows, contents) : rows;
    }

    LocatedFrom joinLateral(LocatedFrom input, From.Join.Type type, From item, List<Expr> on) {
        Query.Select whole = new Query.Select(List.of(), item, on);
        String why = whyCatalog(List.of(new SubLink(SubLink.Kind.EXISTS, whole)));
        LocatedFrom rows = why != null ? planning.gather(input, why) : nearLookups(input, Contents.of(whole));
        Query.Select placed = (Query.Select) beside(rows).inside(whole);
        From right = placed.from() == null ? item : placed.from();
        return new LocatedFrom(
                new From.Join(type, rows.from(), right, placed.where()), rows.filters(), rows.implied(), rows.locus());
    }

    private LocatedFrom nearLookups(LocatedFrom rows, Contents subqueries) {
        List<Lookup> lookups = lookups(rows, subqueries);
        if (lookups.isEmpty() || rows.locus().equals(new Locus.OnCatalog(true))) {
            return rows;
        }
        MoveEstimates sizes = planning.sizes;
        Optional<Lookup> largest = lookups.stream()
                .filter(lookup ->
                        lookups.stream().noneMatch(other -> other.table().equals(lookup.table()) && isKey(rows, other)))
                .max(Comparator.<Lookup>comparingDouble(lookup -> sizes.bytes(lookup.table()))
                        .thenComparing(lookup -> lookup.table().locus().groupsBy(List.of(lookup.inner()))));
        if (largest.isEmpty()) {
            return rows;
        }
        Lookup lookup = largest.get();
        boolean tableStays = lookup.table().locus().groupsBy(List.of(lookup.inner()));
        double saved = sizes.bytes(lookup.table()) * (sizes.workers() - (tableStays ? 0 : 1));
        KeyType type = planning.types.keyType(lookup.outer(), rows);
        if (type == null || (rows.locus().isOnWorkers() && sizes.bytes(rows) >= saved)) {
            return rows;
        }
        ColocationGroup group = tableStays && lookup.table().locus() instanceof Hashed hashed
                ? hashed.group()
                : planning.groupFor(type);
        return planning.repartition(rows, lookup.outer(), group, List.of(), why(rows));
    }

    private static String why(LocatedFrom outer) {
        return WHY + ": the outer rows are " + KeyNames.placement(outer);
    }

    private static boolean isKey(LocatedFrom rows, Lookup lookup) {
        return rows.locus() instanceof Hashed hashed && hashed.joinsOn(lookup.outer());
    }

    private List<Lookup> lookups(LocatedFrom rows, Contents subqueries) {
        List<Lookup> lookups = new ArrayList<>();
        Set<String> outer = rows.aliases();
        for (Query.Select block : subqueries.blocks()) {
            if (block.from() == null) {
                continue;
            }
            List<Expr> conditions = LocatedFrom.concat(block.where(), Predicates.holdingIn(block.from()));
            for (From.Named leaf : Contents.leaves(block.from())) {
                if (leaf instanceof From.Table table && table.relation().placement() instanceof Placement.Sharded) {
                    LocatedFrom inner = new LocatedFrom(table, planning.locusOf(table))
                            .filter(SubqueryLocalizer.ownFilters(table, conditions));
                    for (Equality equality : Predicates.equalities(conditions)) {
                        if (Predicates.isOver(equality.left(), outer)
                                && Predicates.isOver(equality.right(), Set.of(table.alias()))) {
                            KeyType type = planning.types.keyType(equality.right(), inner);
                            if (type != null && type.equals(planning.types.keyType(equality.left(), rows))) {
                                lookups.add(new Lookup(equality.left(), equality.right(), inner));
                            }
                        }
                    }
                }
            }
        }
        return lookups;
    }

    /**
     * Plans {@code key IN (subquery)} so that each worker has just its own share of the subquery. That gives false where
     * one PostgreSQL might give NULL, so it is right only as a whole condition.
     */
    private @Nullable Expr colocatedIn(LocatedFrom rows, Expr condition) {
        if (!(condition instanceof SubLink link
                        && link.operator().equals("IN")
                        && rows.locus() instanceof Hashed hashed)
                || Contents.of(link.query()).isCorrelated()
                || !Contents.of(link.test()).isPlain()) {
            return null;
        }
        for (int i = 0; i < link.test().size(); i++) {
            if (hashed.joinsOn(link.test().get(i))) {
                LocatedFrom inner = planning.place(
                        new QueryPlanner(planning).plan(link.query(), QueryPlanner.Reader.UNORDERED), "sub");
                List<Expr.Column> columns = StageBuilder.columns(inner);
                if (inner.locus().isOnWorkers()
                        && hashed.group().keyType().equals(planning.types.keyType(columns.get(i), inner))) {
                    boolean there = inner.locus() instanceof Hashed other
                            && other.group().id() == hashed.group().id()
                            && other.joinsOn(columns.get(i));
                    inner = there
                            ? inner
                            : planning.repartition(inner, columns.get(i), hashed.group(), List.of(), why(rows));
                } else {
                    inner = planning.broadcast(inner, List.of(), why(rows));
                }
                if (inner.from() instanceof From.Moved moved) {
                    planning.readAsSet(moved);
                }
                return link.with(inner.select(columns));
            }
        }
        return null;
    }

    /** What makes the expressions need the catalog; null if nothing does. A subquery of its own can be sent from there. */
    public static @Nullable String whyCatalog(List<Expr> exprs) {
        List<String> found = new ArrayList<>();
        new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                if (expr instanceof Expr.Call call && call.routine().reach().needsCatalog()) {
                    found.add(call.routine().sql() + "()");
                } else if (expr instanceof Expr.CatalogOnly) {
                    found.add(SqlWriter.whole(expr).render(parameter -> "$" + parameter.number(), id -> ""));
                }
                return super.expr(expr);
            }

            @Override
            public Query query(Query query) {
                return Contents.of(query).isCorrelated() ? super.query(query) : query;
            }
        }.exprs(exprs);
        return found.isEmpty() ? null : found.getFirst() + " runs only on the catalog";
    }
}
