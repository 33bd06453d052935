package io.howdah.planner.relational;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Splits aggregates into a part for each worker and a formula over those parts that gives PostgreSQL's own digits. */
public final class TwoStageAggregates {
    private static final Set<String> OWN_COMBINERS = Set.of(
            "min",
            "max",
            "bool_and",
            "bool_or",
            "every",
            "bit_and",
            "bit_or",
            "bit_xor",
            "any_value",
            "range_agg",
            "range_intersect_agg");
    static final Set<String> EXACT = Set.of("smallint", "integer", "bigint", "numeric");
    private static final Set<String> FLOATS = Set.of("real", "double precision");
    private static final Set<String> SPREADS =
            Set.of("variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop");
    private static final Set<String> REGRESSIONS = Set.of(
            "corr",
            "covar_pop",
            "covar_samp",
            "regr_avgx",
            "regr_avgy",
            "regr_intercept",
            "regr_r2",
            "regr_slope",
            "regr_sxx",
            "regr_sxy",
            "regr_syy");

    private final PlanDraft planning;
    private final LocatedFrom rows;
    private final List<Expr> keys;
    /** What DISTINCT aggregates need the first stage to group by as well. */
    private final List<Expr> distinct = new ArrayList<>();

    private final List<Expr> parts = new ArrayList<>();
    /** Formulas over the keys, the distinct values and the parts themselves, which stand for their columns. */
    private final List<Expr> formulas = new ArrayList<>();

    /** Whether the second stage combines several groups of one worker, which may have values in common. */
    private final boolean regroups;

    private @Nullable Expr unsplittable;

    public TwoStageAggregates(PlanDraft planning, LocatedFrom rows, Query.Select select) {
        Query.Grouping grouping = Objects.requireNonNull(select.grouping());
        List<Expr> aggregates = select.outputs().subList(grouping.keys(), select.width());
        this.planning = planning;
        this.rows = rows;
        this.keys = select.outputs().subList(0, grouping.keys());
        this.regroups = grouping.sets() != null
                || aggregates.stream()
                        .anyMatch(each -> each instanceof Call call && call.distinct() && !isLocallyDistinct(call));
        // One question for all the types, in place of one for each.
        planning.types.toStore(
                aggregates.stream()
                        .<Expr>mapMulti((each, values) -> {
                            if (each instanceof Call call && (call.is("sum") || call.is("avg"))) {
                                values.accept(call.arguments().getFirst());
                            }
                        })
                        .toList(),
                rows.from());
        for (Expr aggregate : aggregates) {
            Expr formula = aggregate instanceof Call call ? split(call) : aggregate;
            if (formula == null) {
                unsplittable = aggregate;
                break;
            }
            formulas.add(formula);
        }
    }

    /** The first that cannot be split. If there is one, there are no stages. */
    public Optional<Expr> unsplittable() {
        return Optional.ofNullable(unsplittable);
    }

    List<Expr> distinctArguments() {
        return distinct;
    }

    public LocatedFrom firstStage() {
        List<Expr> grouped = LocatedFrom.concat(keys, distinct);
        Query.Select select =
                rows.select(LocatedFrom.concat(grouped, parts)).withGrouping(new Query.Grouping(grouped.size()));
        return planning.place(new LocatedQuery(select, Locus.strewn()), "partial");
    }

    /** The keys and the aggregates, over the first stage's columns. */
    public List<Expr> secondStage(List<Column> columns) {
        List<Expr> sources = LocatedFrom.concat(LocatedFrom.concat(keys, distinct), parts);
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = 0; i < sources.size(); i++) {
            names.put(sources.get(i), columns.get(i));
        }
        List<Expr> outputs = new ArrayList<>(columns.subList(0, keys.size()));
        // A constant key must not take the place of an equal constant in a formula.
        Map<Expr, Expr> variables = new HashMap<>(names);
        variables.keySet().removeIf(source -> Contents.of(source).isConstant());
        formulas.forEach(formula ->
                outputs.add(Rewriter.replacing(formula instanceof Call call && call.is("GROUPING") ? names : variables)
                        .expr(formula)));
        return outputs;
    }

    private @Nullable Expr split(Call call) {
        String name = call.routine().sql();
        if (call.is("GROUPING")) {
            return call;
        }
        if (call.distinct() && (regroups || !isLocallyDistinct(call))) {
            return overDistinctValues(call);
        }
        if (call.order() != null) {
            return null;
        }
        if (OWN_COMBINERS.contains(name)) {
            return new Call(call.routine(), part(call));
        }
        if (name.equals("count") || name.equals("regr_count")) {
            return Expr.of("COALESCE(?, 0)::bigint", total(call));
        }
        if (REGRESSIONS.contains(name)) {
            return Expr.of(
                    "pg_catalog.float8_" + name + "(howdah.merge_comoments(?))",
                    part(like(call, "howdah.comoments", call.arguments())));
        }
        if (!name.equals("sum") && !name.equals("avg") && !SPREADS.contains(name)) {
            return null;
        }
        Expr value = call.arguments().getFirst();
        String type = planning.types.of(value, rows.from()).map(ValueType::sql).orElse("");
        if (name.equals("sum")) {
            return type.equals("smallint") || type.equals("integer")
                    ? new Expr.Cast(total(call), "bigint")
                    : total(call);
        }
        // The formulas below evaluate the argument more than once.
        return Contents.of(call).isVolatile()
                ? null
                : name.equals("avg") ? average(call, value, type) : spread(call, value, type);
    }

    private @Nullable Expr average(Call call, Expr value, String type) {
        if (!EXACT.contains(type) && !FLOATS.contains(type) && !type.equals("interval")) {
            return null;
        }
        Expr sum = total(
                like(call, "sum", List.of(type.equals("real") ? new Expr.Cast(value, "double precision") : value)));
        Expr count = total(like(call, "count", List.of(value)));
        return new Expr.Binary("/", sum, EXACT.contains(type) ? count : new Expr.Cast(count, "double precision"));
    }

    private @Nullable Expr spread(Call call, Expr value, String type) {
        String name = call.routine().sql();
        boolean population = name.endsWith("_pop");
        boolean root = name.startsWith("stddev");
        if (FLOATS.contains(type)) {
            return Expr.of(
                    "pg_catalog.float8_" + (root ? "stddev" : "var") + (population ? "_pop" : "_samp")
                            + "(howdah.merge_moments(?))",
                    part(like(call, "howdah.moments", List.of(value))));
        }
        if (!EXACT.contains(type)) {
            return null;
        }
        Expr exact = new Expr.Cast(value, "numeric");
        return Expr.of(
                "howdah.spread(?, ?, ?, " + population + ", " + root + ")",
                total(like(call, "count", List.of(value))),
                total(like(call, "sum", List.of(value))),
                total(like(call, "sum", List.of(new Expr.Binary("*", exact, exact)))));
    }

    /** Whether each worker can take its own values, since equal ones are on one worker and NULLs are ignored. */
    private boolean isLocallyDistinct(Call call) {
        return Set.of("count", "sum", "avg").contains(call.routine().sql())
                && rows.locus() instanceof Locus.Hashed hashed
                && hashed.joinsOn(call.arguments().getFirst());
    }

    private @Nullable Expr overDistinctValues(Call call) {
        List<Expr> inputs = new ArrayList<>(call.arguments());
        if (call.filter() != null) {
            // The first stage would compute an argument for rows that the filter is there to keep from it.
            if (!inputs.stream()
                    .allMatch(input -> Predicates.bare(input) instanceof Column
                            || Contents.of(input).isConstant())) {
                return null;
            }
            inputs.add(call.filter());
        }
        // With nothing to group by, a worker without rows would still send one, and the constant would count.
        if (Contents.of(inputs).isConstant()) {
            return null;
        }
        for (Expr input : inputs) {
            Contents contents = Contents.of(input);
            if (contents.isVolatile() || contents.hasSubLink() || isArgumentSyntax(input)) {
                return null;
            }
            if (!contents.isConstant() && !keys.contains(input) && !distinct.contains(input)) {
                distinct.add(input);
            }
        }
        return call;
    }

    private static boolean isArgumentSyntax(Expr argument) {
        return argument instanceof Expr.Phrase phrase
                && phrase.parts().getFirst().equals(new Expr.Text("VARIADIC"));
    }

    private static Call like(Call call, String aggregate, List<Expr> arguments) {
        return new Call(Routine.aggregate(aggregate), call.distinct(), arguments, null, false, call.filter(), null);
    }

    private Expr total(Call call) {
        return new Call(Routine.aggregate("sum"), part(call));
    }

    private Expr part(Call call) {
        if (!parts.contains(call)) {
            parts.add(call);
        }
        return call;
    }
}
