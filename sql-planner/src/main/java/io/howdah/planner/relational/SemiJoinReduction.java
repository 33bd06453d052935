package io.howdah.planner.relational;

import io.howdah.model.KeyType;
import io.howdah.planner.plan.Output;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.stage.FallibleConditions;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.MoveEstimates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Before many rows move to be looked up by few, sends the few's values to the many, and moves only the matches.
 *
 * <pre>
 * p WHERE f(p) AND x &lt; (SELECT avg(y) FROM moved(l) WHERE l.k = p.k)
 *   becomes
 * p WHERE f(p) AND x &lt; (SELECT avg(y) FROM moved(l WHERE k IN broadcast(SELECT k FROM p WHERE f(p))) WHERE l.k = p.k)
 * </pre>
 *
 * <p>If the outer rows have moved, the values are read from where they arrived. Otherwise they are read from their table a
 * second time, at the same snapshot. That may give more than the outer rows have, but never fewer.
 */
final class SemiJoinReduction {
    /** A further stage costs about as much as moving this many rows. */
    private static final int LEAST_ROWS = 1000;

    private static final int LEAST_GAIN = 4;

    private final PlanDraft planning;
    private final LocatedFrom outer;
    private final Set<Expr> reliedOn = new LinkedHashSet<>();

    /** Outer rows, and the equalities that have their columns on their right. */
    private record Source(LocatedFrom rows, List<Equality> equalities) {}

    private SemiJoinReduction(PlanDraft planning, LocatedFrom outer) {
        this.planning = planning;
        this.outer = outer;
    }

    /** For one condition on these rows, which must then pass through {@link #guard}. */
    static SemiJoinReduction forCondition(PlanDraft planning, LocatedFrom outer) {
        return new SemiJoinReduction(planning, outer);
    }

    /** For any other use of these rows. */
    static SemiJoinReduction of(PlanDraft planning, LocatedFrom outer) {
        return new SemiJoinReduction(
                planning, new LocatedFrom(outer.from(), plain(outer.filters()), outer.implied(), outer.locus()));
    }

    /** @param conditions those that an inner row must meet to matter */
    LocatedFrom apply(LocatedFrom inner, List<Expr> conditions) {
        if (planning.mode != PlanDraft.Mode.NORMAL || !inner.locus().isOnWorkers()) {
            return inner;
        }
        List<Source> sources = sources(inner, conditions);
        MoveEstimates sizes = planning.sizes;
        if (sources.isEmpty() || !sizes.pays(() -> sizes.rows(inner) >= LEAST_ROWS)) {
            return inner;
        }
        Source best = sources.stream()
                .min(Comparator.comparingDouble(source -> sizes.rows(source.rows())))
                .orElseThrow();
        if (!sizes.pays(() -> isSmall(best, inner))) {
            return inner;
        }
        List<Expr> wanted = best.equalities().stream().map(Equality::left).toList();
        best.rows().filters().stream()
                .filter(filter ->
                        outer.filters().contains(filter) && !Contents.of(filter).isPlain())
                .forEach(reliedOn::add);
        return inner.filter(List.of(isAmong(wanted, best)));
    }

    private boolean isSmall(Source source, LocatedFrom inner) {
        MoveEstimates sizes = planning.sizes;
        double values = sizes.rows(source.rows()) * LEAST_GAIN;
        return values * sizes.workers() <= sizes.rows(inner)
                && values
                        <= sizes.groups(
                                inner,
                                source.equalities().stream().map(Equality::left).toList());
    }

    /**
     * PostgreSQL may test the condition before another that has a subquery. A row that the other would drop finds its
     * matches missing, which could raise an error such as a division by zero.
     */
    Expr guard(Expr condition) {
        return reliedOn.isEmpty() || !FallibleConditions.mayFail(condition)
                ? condition
                : Expr.of("CASE WHEN ? THEN ? END", Expr.all(List.copyOf(reliedOn)), condition);
    }

    private Expr isAmong(List<Expr> wanted, Source source) {
        Query distinct = source.rows()
                .select(source.equalities().stream().map(Equality::right).toList())
                .withFinish(Query.Finish.DISTINCT);
        LocatedFrom values =
                planning.place(new LocatedQuery(distinct, source.rows().locus().project(List.of())), "wanted");
        List<Column> columns = StageBuilder.columns(values);
        List<Expr> matches = IntStream.range(0, columns.size())
                .<Expr>mapToObj(i -> new Expr.Binary("=", wanted.get(i), columns.get(i)))
                .toList();
        LocatedFrom sent = planning.broadcast(values, List.of(), "only rows with these values need to move");
        return new SubLink(SubLink.Kind.EXISTS, sent.filter(matches).select(List.of()));
    }

    private List<Source> sources(LocatedFrom inner, List<Expr> conditions) {
        if (outer.from() instanceof From.Moved && outer.locus().isOnWorkers()) {
            List<Equality> equalities = equalities(inner, outer.aliases(), conditions);
            LocatedFrom stored = new LocatedFrom(outer.from(), outer.locus()).filter(plain(outer.filters()));
            return equalities.isEmpty() ? List.of() : List.of(new Source(stored, equalities));
        }
        List<Source> sources = new ArrayList<>();
        for (From.Named leaf : Contents.leaves(outer.from())) {
            List<Equality> equalities = equalities(inner, Set.of(leaf.alias()), conditions);
            if (!equalities.isEmpty()) {
                table(leaf.alias(), outer.from(), outer.filters(), outer.locus())
                        .ifPresent(rows -> sources.add(new Source(rows, equalities)));
            }
        }
        return sources;
    }

    private static List<Equality> equalities(LocatedFrom inner, Set<String> source, List<Expr> conditions) {
        Set<String> aliases = inner.aliases();
        return Predicates.equalities(conditions).stream()
                .filter(equality -> equality.left() instanceof Column left
                        && equality.right() instanceof Column right
                        && aliases.contains(left.alias())
                        && source.contains(right.alias())
                        && right.form() == Column.Form.PLAIN
                        && haveOneKeyType(left, right))
                .toList();
    }

    private static boolean haveOneKeyType(Column one, Column other) {
        KeyType type = one.type() == null ? null : one.type().keyType();
        return type != null && other.type() != null && type.equals(other.type().keyType());
    }

    /**
     * The table with this alias, under those conditions that it can be read with alone.
     *
     * @param locus where the conditions' subqueries were planned to run; null if they have none
     */
    private Optional<LocatedFrom> table(String alias, From from, List<Expr> conditions, @Nullable Locus locus) {
        return switch (from) {
            case From.Table table -> {
                LocatedFrom rows = new LocatedFrom(table, locus == null ? planning.locusOf(table) : locus)
                        .filter(conditions.stream()
                                .filter(condition ->
                                        Predicates.isOver(condition, Set.of(alias)) && standsAlone(condition))
                                .distinct()
                                .toList());
                yield table.sample() == null && !table.relation().isForeign() ? Optional.of(rows) : Optional.empty();
            }
            case From.Moved moved ->
                table(
                        alias,
                        moved.source(),
                        LocatedFrom.concat(plain(conditions), moved.where()),
                        planning.motion(moved).source());
            case From.Join join -> {
                boolean left = Contents.aliases(join.left()).contains(alias);
                boolean filtered = join.type() == From.Join.Type.INNER || (join.type() == From.Join.Type.LEFT && !left);
                yield table(
                        alias,
                        left ? join.left() : join.right(),
                        plain(LocatedFrom.concat(conditions, filtered ? join.on() : List.of())),
                        null);
            }
            case From.Named other -> Optional.empty();
        };
    }

    private boolean standsAlone(Expr condition) {
        Contents contents = Contents.of(condition);
        return contents.moved().stream()
                        .allMatch(input -> planning.motion(input).route() instanceof Output.Broadcast)
                && !contents.needsCatalog()
                && PlanDraft.isRepeatable(contents);
    }

    private static List<Expr> plain(List<Expr> conditions) {
        return conditions.stream()
                .filter(condition -> Contents.of(condition).isPlain())
                .toList();
    }
}
