package io.howdah.planner.relational;

import static java.util.stream.Collectors.joining;

import io.howdah.planner.rewrite.PushFilters;
import io.howdah.planner.rewrite.ReduceOuterJoins;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.MoveEstimates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.From.Join.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plans a FROM clause and its conditions. Inner joins may be made in any order: first those that move nothing, then
 * each time the one that moves least. PostgreSQL still chooses the order within each stage.
 */
public final class JoinPlanner {
    /** With more relations, asking for the size of every pair's join would take longer than it saves. */
    private static final int MOST_TO_ESTIMATE = 10;

    private final PlanDraft planning;
    private final SubqueryPlanner subqueries;
    private final List<LocatedFrom> parts = new ArrayList<>();
    /** Items that use the columns of others. */
    private final List<From> lateral = new ArrayList<>();

    private final List<Expr> conditions = new ArrayList<>();

    private record Pair(int first, int second, double cost) {}

    public JoinPlanner(PlanDraft planning) {
        this.planning = planning;
        this.subqueries = new SubqueryPlanner(planning);
    }

    public LocatedFrom plan(From from, List<Expr> where) {
        List<From> items = new ArrayList<>();
        List<Expr> all = new ArrayList<>(where);
        flatten(from, items, all);
        conditions.addAll(Predicates.withCommonTerms(all));
        for (From item : items) {
            if (Contents.of(item).isCorrelated()) {
                lateral.add(item);
            } else {
                Set<String> aliases = Contents.aliases(item);
                LocatedFrom placed = item(
                        item,
                        take(condition -> Predicates.isOver(condition, aliases) && Predicates.travels(condition)));
                parts.add(placed.imply(Predicates.impliedFor(aliases, conditions)));
            }
        }
        applyWhatIsReady();
        while (parts.size() > 1) {
            joinBestPair();
            applyWhatIsReady();
        }
        return subqueries.filter(parts.getFirst(), conditions);
    }

    private static void flatten(From from, List<From> items, List<Expr> conditions) {
        From reduced = from instanceof From.Join join ? ReduceOuterJoins.apply(join, conditions) : from;
        if (reduced instanceof From.Join join && join.type() == Type.INNER) {
            conditions.addAll(join.on());
            flatten(join.left(), items, conditions);
            flatten(join.right(), items, conditions);
        } else {
            items.add(reduced);
        }
    }

    private LocatedFrom item(From item, List<Expr> filters) {
        return switch (item) {
            case From.Table table -> {
                LocatedFrom rows = new LocatedFrom(table, planning.locusOf(table));
                yield new LocatedFrom(
                        subqueries.beside(rows).from(table), filters, planning.facts.implied(table), rows.locus());
            }
            case From.Derived derived -> derived(derived, filters);
            case From.Join join -> outerJoin(join, filters);
            case From.Moved stored -> new LocatedFrom(stored, planning.stages.locusOf(stored)).filter(filters);
            case From.Function function -> {
                LocatedFrom home = new LocatedFrom(
                        function, Contents.of(function).needsCatalog() ? Locus.catalog() : Locus.replicated());
                yield new LocatedFrom(subqueries.beside(home).from(function), home.locus()).filter(filters);
            }
            case From.CteReference reference -> throw new IllegalStateException("a reference outside its WITH");
        };
    }

    private LocatedFrom derived(From.Derived original, List<Expr> filters) {
        From.Derived derived = original;
        List<Expr> outside = new ArrayList<>();
        for (Expr filter : filters) {
            From.Derived filtered = PushFilters.into(derived, filter);
            if (filtered == null) {
                outside.add(filter);
            } else {
                derived = filtered;
            }
        }
        return new QueryPlanner(planning)
                .plan(derived.query(), planning.readerOf(derived))
                .as(derived)
                .filter(outside);
    }

    private LocatedFrom outerJoin(From.Join join, List<Expr> filters) {
        boolean full = join.type() == Type.FULL;
        List<Expr> above = new ArrayList<>(filters);
        List<Expr> on = new ArrayList<>(Predicates.withCommonTerms(join.on()));
        LocatedFrom left = new JoinPlanner(planning).plan(join.left(), full ? List.of() : takeOver(above, join.left()));
        if (Contents.of(join.right()).isCorrelated()) {
            return subqueries.joinLateral(left, join.type(), join.right(), on).filter(above);
        }
        LocatedFrom right = new JoinPlanner(planning).plan(join.right(), full ? List.of() : takeOver(on, join.right()));
        return new JoinStrategy(planning, join.type(), left, right, on).join().filter(above);
    }

    private static List<Expr> takeOver(List<Expr> conditions, From side) {
        Set<String> aliases = Contents.aliases(side);
        return take(conditions, condition -> Predicates.isOver(condition, aliases));
    }

    /** Attaches lateral items, and applies conditions with subqueries where that needs no move of the rows. */
    private void applyWhatIsReady() {
        for (int i = 0; i < parts.size(); i++) {
            for (From item = readyFor(parts.get(i)); item != null; item = readyFor(parts.get(i))) {
                lateral.remove(item);
                LocatedFrom joined = subqueries.joinLateral(parts.get(i), Type.INNER, item, List.of());
                Set<String> aliases = joined.aliases();
                parts.set(
                        i,
                        joined.filter(take(
                                condition -> Predicates.isOver(condition, aliases) && Predicates.travels(condition))));
            }
            LocatedFrom part = parts.get(i);
            if (parts.size() > 1) {
                List<Expr> ready = take(condition ->
                        Predicates.isOver(condition, part.aliases()) && subqueries.fitsBeside(part, condition));
                parts.set(i, subqueries.filter(part, ready));
            }
        }
    }

    private @Nullable From readyFor(LocatedFrom part) {
        Set<String> aliases = part.aliases();
        return lateral.stream()
                .filter(item -> aliases.containsAll(Contents.of(item).free()))
                .findFirst()
                .orElse(null);
    }

    private void joinBestPair() {
        boolean choiceMatters = parts.stream().anyMatch(part -> part.locus().isOnWorkers())
                && parts.stream()
                                .filter(part -> !(part.locus() instanceof Locus.Replicated))
                                .count()
                        > 1
                && parts.size() > 2;
        Pair best = choiceMatters ? bestPair() : new Pair(0, 1, 0);
        LocatedFrom second = parts.remove(best.second());
        LocatedFrom first = parts.get(best.first());
        parts.set(
                best.first(),
                new JoinStrategy(planning, Type.INNER, first, second, take(joining(first, second))).join());
    }

    private Pair bestPair() {
        List<Pair> joinable = new ArrayList<>();
        for (int first = 0; first < parts.size(); first++) {
            for (int second = first + 1; second < parts.size(); second++) {
                JoinStrategy strategy = strategy(first, second);
                if (strategy.hasEquality() && strategy.movesNothing() && !multiplies(first, second)) {
                    return new Pair(first, second, 0);
                }
                if (strategy.hasEquality()) {
                    joinable.add(new Pair(first, second, 0));
                }
            }
        }
        Pair best = new Pair(0, 1, Double.POSITIVE_INFINITY);
        for (Pair pair : joinable) {
            JoinStrategy strategy = strategy(pair.first(), pair.second());
            // What the join gives may have to move in its turn.
            double cost = strategy.cost()
                    + (parts.size() > MOST_TO_ESTIMATE ? 0 : planning.sizes.bytes(strategy.inPlace()) / 4);
            best = cost < best.cost() ? new Pair(pair.first(), pair.second(), cost) : best;
        }
        return best;
    }

    /** Whether joining a reference table now would give more rows to move later. */
    private boolean multiplies(int first, int second) {
        LocatedFrom one = parts.get(first);
        LocatedFrom other = parts.get(second);
        if (one.locus().isOnWorkers() == other.locus().isOnWorkers() || parts.size() > MOST_TO_ESTIMATE) {
            return false;
        }
        MoveEstimates sizes = planning.sizes;
        return sizes.rows(strategy(first, second).inPlace())
                > 1.2 * sizes.rows(one.locus().isOnWorkers() ? one : other);
    }

    private JoinStrategy strategy(int first, int second) {
        LocatedFrom one = parts.get(first);
        LocatedFrom other = parts.get(second);
        return new JoinStrategy(
                planning,
                Type.INNER,
                one,
                other,
                conditions.stream().filter(joining(one, other)).toList());
    }

    private static Predicate<Expr> joining(LocatedFrom first, LocatedFrom second) {
        Set<String> aliases = new HashSet<>(first.aliases());
        aliases.addAll(second.aliases());
        return condition -> Predicates.isOver(condition, aliases) && Predicates.travels(condition);
    }

    private List<Expr> take(Predicate<Expr> wanted) {
        return take(conditions, wanted);
    }

    private static List<Expr> take(List<Expr> from, Predicate<Expr> wanted) {
        List<Expr> taken = new ArrayList<>();
        from.removeIf(condition -> wanted.test(condition) && taken.add(condition));
        return taken;
    }
}
