package io.howdah.planner.route;

import io.howdah.model.ColocationGroup;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.OneKey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Plans the CALL of a procedure that keeps to {@link OneKey}. Its input parameters are the plan's. */
public final class CallPlanner {
    private CallPlanner() {}

    /**
     * @param types those of all its parameters
     * @param inputs the places of those that take a value
     * @param width that of its result
     */
    public static Plan plan(String procedure, List<String> types, List<Integer> inputs, int width, OneKey proof) {
        List<Expr> arguments = IntStream.range(0, types.size())
                .<Expr>mapToObj(i -> inputs.contains(i)
                        ? new Expr.Parameter(inputs.indexOf(i) + 1, types.get(i))
                        : new Expr.Cast(Expr.Text.NULL, types.get(i)))
                .toList();
        ColocationGroup group = Objects.requireNonNull(proof.group());
        Expr key = arguments.get(inputs.get(proof.parameter()));
        List<RoutingKeys> keys =
                List.of(KeyValues.of(group, new KeyFacts.Fact(group.keyType(), List.of(key), List.of())));
        Stage stage = new Stage(
                Stage.Role.DIRECT,
                new Sites.Owners(keys),
                SqlWriter.whole(Expr.of("CALL ?(?)", new Expr.Text(procedure), Expr.commas(arguments))),
                width == 0 ? new Output.None() : new Output.Client(width, 0, null),
                proof.tables(),
                Stage.Reads.USERS_ROWS,
                new Stage.WorkerCode(true, proof.asksTime(), proof.firesTriggers(), proof.firesTriggers()),
                null,
                null,
                "");
        Plan.Effects effects = new Plan.Effects(
                "", false, false, false, Plan.Triggers.NATIVE, false, false, false, List.of(), Map.of(), Map.of());
        return new Plan(
                null,
                List.of(),
                new Plan.Routed(keys, new Plan.Stages(List.of(stage), List.of(), Map.of(), ""), null),
                null,
                effects,
                null);
    }
}
