package io.howdah.planner.segment;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.ForeignTable.Statistics;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How many rows segments will send, from what ANALYZE has found. PostgreSQL can estimate nothing from an empty shell. */
final class SegmentEstimates {
    /** Until a foreign table is analyzed, it is not the side to fetch first. */
    private static final double UNKNOWN_ROWS = 1_000_000;

    /** The guesses are PostgreSQL's own. */
    private static final double UNKNOWN_DISTINCT = 200;

    private static final double UNKNOWN_LIST = 10;
    private static final double RANGE = 1.0 / 3;
    private static final double OTHER = 0.1;

    private final PlanDraft planning;

    SegmentEstimates(PlanDraft planning) {
        this.planning = planning;
    }

    /** Whether every foreign table in it has been analyzed. */
    boolean areKnown(From from) {
        return Contents.of(from).tables().stream()
                .allMatch(table -> !table.relation().isForeign() || statistics(table) != null);
    }

    double rows(Query query) {
        return switch (query) {
            case Select select -> {
                From from = select.from();
                double rows = from == null ? 1 : rows(from, select.where());
                Query.Grouping grouping = select.grouping();
                if (from != null && (grouping != null || select.finish().distinctOn() != null)) {
                    rows = Math.min(
                            rows,
                            groups(
                                    from,
                                    select.outputs().subList(0, grouping == null ? select.width() : grouping.keys())));
                }
                yield switch (select.finish().count()) {
                    case null -> rows;
                    case Expr.Text(String count)
                    when count.matches("[0-9]+") -> Math.min(rows, Double.parseDouble(count));
                    default -> Math.min(rows, UNKNOWN_DISTINCT);
                };
            }
            case Query.SetOperation operation ->
                operation.arms().stream().mapToDouble(this::rows).sum();
            case Query.Values values -> values.rows().size();
            case Query.With with -> rows(with.body());
        };
    }

    double rows(From from, List<Expr> conditions) {
        if (!RemoteFinder.readsSegments(Contents.of(from))) {
            return from instanceof From.Moved moved
                    ? rows(moved.source(), moved.where())
                    : planning.sizes.rows(new LocatedFrom(from, Locus.strewn()).filter(conditions));
        }
        double rows = switch (from) {
            case From.Table table ->
                Optional.ofNullable(statistics(table)).map(Statistics::rows).orElse(UNKNOWN_ROWS);
            case From.Derived derived -> rows(derived.query());
            case From.Join join -> {
                double left = rows(join.left(), List.of());
                double larger = Math.max(left, rows(join.right(), List.of())) * share(Expr.all(join.on()), from);
                yield join.type() == From.Join.Type.INNER ? larger : Math.max(left, larger);
            }
            default -> UNKNOWN_ROWS;
        };
        return Math.max(1, rows * share(Expr.all(conditions), from));
    }

    /** What is left of so many rows when these values must be among so many keys. */
    double matching(double rows, From from, List<Expr> values, double keys) {
        double distinct = values.stream()
                .mapToDouble(value -> distinct(value, from).orElse(rows))
                .max()
                .orElse(rows);
        return rows * Math.min(1, keys / distinct);
    }

    double groups(From from, List<Expr> keys) {
        return keys.stream()
                .mapToDouble(key -> distinct(key, from).orElse(UNKNOWN_DISTINCT))
                .reduce(1, (a, b) -> a * b);
    }

    /** A join's own condition counts for nothing, since the join is taken to have its larger side's rows. */
    private double share(Expr condition, From from) {
        if (condition instanceof Expr.Junction junction) {
            var shares = junction.terms().stream().mapToDouble(term -> share(term, from));
            return junction.connective() == Expr.Connective.AND
                    ? shares.reduce(1, (a, b) -> a * b)
                    : Math.min(1, shares.sum());
        }
        if (Hint.is(condition) || Contents.of(condition).free().size() != 1) {
            return 1;
        }
        if (!(condition instanceof Expr.Binary(String operator, Expr left, Expr right))) {
            return OTHER;
        }
        double one = 1 / distinct(left, from).or(() -> distinct(right, from)).orElse(UNKNOWN_DISTINCT);
        return switch (operator) {
            case "=" -> one;
            case "= ANY" ->
                Math.min(1, one * (right instanceof Expr.Array(List<Expr> items) ? items.size() : UNKNOWN_LIST));
            case "<>", "<> ALL" -> 1 - one;
            case "<", "<=", ">", ">=" -> RANGE;
            default -> OTHER;
        };
    }

    private Optional<Double> distinct(Expr value, From from) {
        if (!(Predicates.bare(value) instanceof Expr.Column column)) {
            return Optional.empty();
        }
        return Contents.of(from).tables().stream()
                .filter(table ->
                        table.alias().equals(column.alias()) && table.relation().isForeign())
                .findFirst()
                .map(table -> planning.catalog.foreignTable(table.relation()))
                .map(table -> column.form() == Expr.Column.Form.FOREIGN_SERVER
                        ? Double.valueOf(table.tables().size())
                        : table.statistics() == null
                                ? null
                                : table.statistics().distinct().get(column.name()))
                .map(count -> Math.max(1, count));
    }

    private @Nullable Statistics statistics(From.Table table) {
        return planning.catalog.foreignTable(table.relation()).statistics();
    }
}
