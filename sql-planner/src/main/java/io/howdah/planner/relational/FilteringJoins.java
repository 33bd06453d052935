package io.howdah.planner.relational;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * In a correlated subquery, joins a table that must move to the reference tables that leave few of its rows, so that they move as one.
 *
 * <pre>
 * EXISTS (SELECT FROM moved(s), d WHERE s.d = d.id AND d.y = 1 AND s.c = c.id)   becomes
 * EXISTS (SELECT FROM moved(s JOIN d ON s.d = d.id AND d.y = 1) WHERE s.c = c.id)
 * </pre>
 */
final class FilteringJoins {
    /** The share of the rows that a join may leave, and still be worth its further columns. */
    private static final double MOST_LEFT = 0.7;

    private final PlanDraft planning;
    private final List<From> items = new ArrayList<>();
    private final List<From> units = new ArrayList<>();
    private final List<Expr> conditions;

    /** @param moves whether a sharded table will have to */
    FilteringJoins(PlanDraft planning, From from, List<Expr> where, Predicate<From.Table> moves) {
        this.planning = planning;
        this.conditions = new ArrayList<>(where);
        From.flatten(from, items, conditions);
        for (From item : List.copyOf(items)) {
            if (item instanceof From.Table table
                    && table.sample() == null
                    && table.relation().isSharded()
                    && moves.test(table)) {
                grow(table);
            }
        }
    }

    boolean hasUnits() {
        return !units.isEmpty();
    }

    /** The block's items, whose cross product it filters by {@link #conditions}. */
    List<From> items() {
        return items;
    }

    List<Expr> conditions() {
        return conditions;
    }

    boolean isUnit(From item) {
        return units.contains(item);
    }

    private void grow(From.Table start) {
        From unit = start;
        for (From item : List.copyOf(items)) {
            if (item instanceof From.Table table
                    && table.sample() == null
                    && planning.locusOf(table) instanceof Locus.Replicated
                    && narrows(unit, table)) {
                From.Join joined = join(unit, table);
                conditions.removeAll(joined.on());
                // A lateral item between the two may use the first.
                items.set(Math.min(items.indexOf(unit), items.indexOf(table)), joined);
                items.removeAll(List.of(unit, table));
                unit = joined;
            }
        }
        if (!unit.equals(start)) {
            units.add(unit);
        }
    }

    private boolean narrows(From unit, From.Table table) {
        Set<String> aliases = Contents.aliases(unit);
        return !SubqueryLocalizer.ownFilters(table, conditions).isEmpty()
                && Predicates.equalities(conditions).stream()
                        .anyMatch(equality -> Predicates.isOver(equality.left(), aliases)
                                && Predicates.isOver(equality.right(), Set.of(table.alias())))
                && planning.sizes.pays(() -> rows(join(unit, table)) < MOST_LEFT * rows(unit));
    }

    private From.Join join(From unit, From.Table table) {
        return new From.Join(
                From.Join.Type.INNER, unit, table, SubqueryLocalizer.ownFilters(From.cross(unit, table), conditions));
    }

    private double rows(From from) {
        List<Expr> filters = from instanceof From.Join ? List.of() : SubqueryLocalizer.ownFilters(from, conditions);
        return planning.sizes.rows(new LocatedFrom(from, Locus.strewn()).filter(filters));
    }
}
