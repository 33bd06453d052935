package io.howdah.coordinator.explain;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.executor.Arguments;
import io.howdah.coordinator.executor.Bound;
import io.howdah.coordinator.executor.Executor;
import io.howdah.coordinator.executor.Prepared;
import io.howdah.coordinator.executor.Preview;
import io.howdah.coordinator.executor.Run;
import io.howdah.coordinator.executor.StalePlan;
import io.howdah.coordinator.executor.Tally;
import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.query.Argument;
import io.howdah.coordinator.query.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.sql.Template;
import io.howdah.coordinator.sql.statement.DataStatement;
import io.howdah.coordinator.transaction.Op;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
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
        return queries.withPlan(transaction, statement, arguments, false, bound -> {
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

    private Result onCatalog(Bound bound, ExplainOptions options) {
        Bound wrapped = bound.within(options.command(), columns(options));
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

    private static String withUnknownValues(Tokens statement, Prepared prepared) {
        Arguments unknown = new Arguments(List.of());
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < statement.size(); i++) {
            if (statement.kind(i) == TokenKind.PARAMETER) {
                int number = Integer.parseInt(statement.text(i).substring(1));
                String type = prepared.parameters().get(number - 1).sql();
                sql.append(statement.sql(), copied, statement.start(i));
                sql.append(" (")
                        .append(unknown.literal(new Template.Parameter(number, type)))
                        .append(')');
                copied = statement.end(i);
            }
        }
        return sql + statement.sql().substring(copied);
    }

    private Result onWorkers(Bound bound, ExplainOptions options, double planning) {
        if (!options.format().matches("text|json")) {
            throw SqlError.unsupported(
                    "a distributed plan cannot be shown in the format " + options.format(), "Use TEXT or JSON.");
        }
        Run trial = Preview.trial(
                bound.run(), options.isGeneric() ? bound.prepared().parameters().size() : 0);
        Plan planned = bound.prepared().plan();
        executor.evaluateSessionValues(trial, planned);
        Plan plan = options.isGeneric() ? planned : planned.given(trial.arguments()::get);
        Plan.Body body = options.isGeneric() && plan.body() instanceof Plan.Routed routed
                ? Objects.requireNonNullElse(routed.otherwise(), routed.whole())
                : executor.choose(trial, plan.body());
        List<StageDescriber> ways = ways(body, options).stream()
                .map(way -> new StageDescriber(trial, way, options))
                .toList();

        Double execution = options.analyzes() ? run(bound) : null;
        Tally tally = bound.run().tally();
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
        List<Explanation.Part> parts = taken.parts(tally);
        boolean routed =
                plan.body() instanceof Plan.Routed route && route.whole().equals(body);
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
        return List.of((Plan.Stages) body);
    }

    private double run(Bound bound) {
        long start = System.nanoTime();
        try (Result result = queries.execute(bound)) {
            result.drain();
        }
        return millis(System.nanoTime() - start);
    }

    static double millis(long nanos) {
        return TimeUnit.NANOSECONDS.toMicros(nanos) / 1000.0;
    }

    private static List<ResultColumn> columns(ExplainOptions options) {
        return List.of(ResultColumn.of(COLUMN, options.format().matches("json|xml") ? options.format() : "text"));
    }

    private static Result result(ExplainOptions options, List<String> lines) {
        RowWriter rows = new RowWriter();
        lines.forEach(line -> rows.text(line).endRow());
        return Result.of(columns(options), rows.take());
    }
}
