package io.howdah.coordinator.execution.explain;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.BoundPlan;
import io.howdah.coordinator.execution.Executor;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.execution.stage.PlanPreview;
import io.howdah.coordinator.execution.stage.Rehearsals;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.postgresql.core.Oid;
import org.springframework.stereotype.Component;

/** Answers EXPLAIN. */
@Component
public final class Explainer {
    private static final String COLUMN = "QUERY PLAN";
    private static final String MAY_WAIT = "If it meets a lock, it starts again and locks its rows in worker order";
    private static final String WAITED = "It met a lock, and so started again and locked its rows in worker order";

    private final QueryEngine queries;
    private final Executor executor;

    Explainer(QueryEngine queries, Executor executor) {
        this.queries = queries;
        this.executor = executor;
    }

    public Result explain(
            Transaction transaction, ExplainOptions options, DataStatement statement, List<Argument> given) {
        options.validate(transaction.links());
        List<Argument> arguments =
                options.isGeneric() ? Collections.nCopies(statement.parameterCount(), Argument.of(null)) : given;
        long start = System.nanoTime();
        return queries.withPlan(
                transaction, options.isGeneric() ? statement.withoutLists() : statement, arguments, false, bound -> {
                    double planning = millis(System.nanoTime() - start);
                    if (transaction.links().inspect(transaction.schema()::read)
                            > bound.prepared().schemaVersion()) {
                        throw new StalePlan();
                    }
                    return bound.prepared().plan().body() instanceof Plan.OnCatalog
                            ? onCatalog(bound, options)
                            : onWorkers(bound, options, planning);
                });
    }

    private Result onCatalog(BoundPlan bound, ExplainOptions options) {
        BoundPlan wrapped = bound.within(options.command(), columns(options));
        List<String> lines = new ArrayList<>();
        if (options.analyzes()) {
            try (Result result = queries.execute(wrapped)) {
                for (RowBatch batch = result.next(); batch != null; batch = result.next()) {
                    Row.decode(batch).forEach(row -> lines.add(row.text(0)));
                }
            }
        } else {
            // A parameter that is bound, even to NULL, is not generic.
            Op step = options.isGeneric()
                    ? Op.execute(options.command() + " " + withUnknownValues(bound.tokens(), bound.prepared()))
                    : Op.query(wrapped.text());
            bound.run()
                    .transaction()
                    .links()
                    .call(Server.CATALOG, List.of(step))
                    .rows()
                    .forEach(row -> lines.add(row.text(0)));
        }
        if (options.format().equals("text")) {
            lines.addFirst(TextFormat.heading(PlanKind.CATALOG));
        } else if (options.format().equals("json")) {
            lines.replaceAll(JsonFormat::onCatalog);
        }
        return result(options, lines);
    }

    private static String withUnknownValues(Tokens statement, PreparedPlan prepared) {
        Arguments unknown = new Arguments(List.of());
        return Syntax.withParameters(
                statement,
                place -> " ("
                        + unknown.literal(new Template.Parameter(
                                place + 1, prepared.parameters().get(place).sql())) + ")");
    }

    private Result onWorkers(BoundPlan bound, ExplainOptions options, double planning) {
        if (!options.format().matches("text|json")) {
            throw SqlError.unsupported(
                    "a distributed plan cannot be shown in the format " + options.format(), "Use TEXT or JSON.");
        }
        PlanRun trial = PlanPreview.trial(
                bound.run(), options.isGeneric() ? bound.prepared().parameters().size() : 0);
        Plan planned = bound.prepared().plan();
        executor.evaluateSessionValues(trial, planned);
        Plan plan = options.isGeneric() ? planned : planned.given(trial.arguments()::get);
        Plan.Body body = options.isGeneric() && plan.body() instanceof Plan.Routed routed
                ? Objects.requireNonNullElse(routed.otherwise(), routed.whole())
                : options.isGeneric() && plan.body() instanceof Plan.Claimed claimed
                        ? claimed.otherwise()
                        : executor.choose(trial, plan.body());
        if (body instanceof Plan.Claimed claimed
                && !bound.run().transaction().links().session().runsAsTokens()) {
            // The role may not be allowed to read it.
            trial.arguments().set(claimed.lookup().home(), null);
        }
        List<StageDescriber> ways = ways(body, options).stream()
                .map(way -> new StageDescriber(trial, way, options))
                .toList();

        Double execution = options.analyzes() ? run(bound, options) : null;
        RunTotals tally = bound.run().tally();
        boolean waited = ways.size() > 1
                && tally.of(ways.getLast().plan().stages().getFirst()).isPresent();
        StageDescriber taken = waited ? ways.getLast() : ways.getFirst();
        List<String> notes = new ArrayList<>();
        if (!taken.plan().note().isEmpty()) {
            notes.add(taken.plan().note());
        }
        if (body instanceof Plan.Optimistic) {
            notes.add(waited ? WAITED : MAY_WAIT);
        }
        if (body instanceof Plan.Claimed claimed) {
            notes.add("Unique index \"" + claimed.lookup().index() + "\" gives the row's worker");
        }
        List<Explanation.Part> parts = taken.parts(tally);
        boolean routed = body instanceof Plan.Claimed
                || (plan.body() instanceof Plan.Routed route && route.whole().equals(body));
        Explanation explanation = new Explanation(
                routed ? PlanKind.ROUTED : PlanKind.of(taken.plan().stages(), parts),
                notes,
                parts,
                options.showsSummary() ? planning : null,
                options.showsSummary() ? execution : null);
        return result(
                options,
                options.format().equals("json")
                        ? List.of(JsonFormat.document(explanation))
                        : TextFormat.lines(explanation));
    }

    /** The stages that it starts with, and then any that a run may fall back on. */
    private static List<Plan.Stages> ways(Plan.Body body, ExplainOptions options) {
        if (body instanceof Plan.Optimistic(Plan.Stages direct, Plan.Stages ordered)) {
            return options.analyzes() ? List.of(direct, ordered) : List.of(direct);
        }
        return List.of(body instanceof Plan.Claimed claimed ? claimed.whole() : (Plan.Stages) body);
    }

    private double run(BoundPlan bound, ExplainOptions options) {
        Rehearsals rehearsals =
                new Rehearsals(options.command(), bound.prepared().plan().effects());
        if (options.showsServerPlans()) {
            bound.run().tally().rehearse(rehearsals);
        }
        long start = System.nanoTime();
        try (Result result = queries.execute(bound)) {
            result.drain();
        }
        return millis(System.nanoTime() - start - rehearsals.nanos());
    }

    static double millis(long nanos) {
        return TimeUnit.NANOSECONDS.toMicros(nanos) / 1000.0;
    }

    private static List<ResultColumn> columns(ExplainOptions options) {
        String type = options.format().matches("json|xml") ? options.format() : "text";
        int oid = type.equals("json") ? Oid.JSON : type.equals("xml") ? Oid.XML : Oid.TEXT;
        return List.of(new ResultColumn(
                COLUMN, type, new ResultColumn.Scalar(type), new ResultColumn.Origin(oid, -1, -1, 0, 0)));
    }

    private static Result result(ExplainOptions options, List<String> lines) {
        RowWriter rows = new RowWriter();
        lines.forEach(line -> rows.text(line).endRow());
        return Result.of(columns(options), rows.take());
    }
}
