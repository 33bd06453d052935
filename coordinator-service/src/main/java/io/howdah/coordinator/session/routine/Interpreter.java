package io.howdah.coordinator.session.routine;

import com.google.common.collect.Iterables;
import io.howdah.coordinator.routine.Signature;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.loop.Loops;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import io.howdah.sql.plpgsql.Declared;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.statement.Classifier;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs one call of a PL/pgSQL routine, or one DO block. */
final class Interpreter {
    /** A loop that asks no server must still let other sessions have its thread. */
    private static final int STEPS_IN_TURN = 1000;

    private final Stepping stepping;
    private final Evaluator evaluator;
    private final Frame frame;
    private final Raising raising;
    private final CursorSteps cursors;
    private final String source;

    /** Null for a DO block. */
    private final @Nullable Invocation invocation;

    private final Variable found;
    private long rowCount;
    private long steps;
    private @Nullable Caught caught;

    private record Caught(SqlError error, String place) {}

    Interpreter(Stepping stepping, Evaluator evaluator, String source, @Nullable Invocation invocation) {
        this.stepping = stepping;
        this.evaluator = evaluator;
        this.frame = evaluator.frame;
        this.raising = new Raising(evaluator);
        this.cursors = new CursorSteps(evaluator);
        this.source = source;
        this.invocation = invocation;
        this.found = new Variable("found", evaluator.types.of(Type.BOOLEAN), false);
    }

    void run(Program program) {
        Namespace outermost = invocation == null ? new Namespace(null, "inline_code_block") : invocation.scope;
        outermost.declare("found", found);
        found(false);
        Flow flow = run(List.of(program.main()), outermost);
        if (invocation != null && !(flow instanceof Flow.Return)) {
            frame.place = "";
            if (!invocation.returnsByItself()) {
                throw new SqlError("2F005", "control reached end of function without RETURN");
            }
            leave(null, outermost);
        }
    }

    void found(boolean any) {
        found.value = new Value(found.type, any ? "t" : "f");
    }

    boolean mayEndTransaction() {
        Tokens code = Evaluator.tokens(source);
        return code.contains("commit") || code.contains("rollback") || code.contains("call");
    }

    Flow run(List<Code.Line> lines, Namespace scope) {
        evaluator.host.transaction().links().cancellation().check();
        if (++steps % STEPS_IN_TURN == 0) {
            Loops.stepAside(Loops.BULK_BYTES);
        }
        for (Code.Line line : lines) {
            frame.place = Places.of(line);
            Flow flow;
            try {
                flow = step(line, scope);
            } catch (SqlError e) {
                throw frame.located(e);
            }
            if (!(flow instanceof Flow.Next)) {
                return flow;
            }
        }
        return Flow.NEXT;
    }

    private Flow step(Code.Line line, Namespace scope) {
        Flow flow = Flow.NEXT;
        switch (line.code()) {
            case Code.Block block -> flow = block(block, scope);
            case Code.If branches ->
                flow = run(
                        branches.branches().stream()
                                .filter(branch -> evaluator.holds(branch.condition(), scope))
                                .map(Code.Branch::body)
                                .findFirst()
                                .orElse(branches.otherwise()),
                        scope);
            case Code.Case cases -> flow = run(chosen(cases, scope), scope);
            case Code.Loop loop -> flow = new LoopSteps(this, evaluator, loop, scope).run();
            case Code.Leave(boolean exits, String label, Tokens condition) ->
                flow = condition == null || evaluator.holds(condition, scope) ? new Flow.Leave(exits, label) : flow;
            case Code.Return(Tokens value) -> flow = leave(value, scope);
            case Code.ReturnNext(Tokens value) -> give(value, scope);
            case Code.ReturnQuery(Code.Query query) -> {
                try (Rows rows = evaluator.run(query, scope, 0)) {
                    if (!rows.hasResult) {
                        throw new SqlError(SqlState.SYNTAX_ERROR, "query does not return tuples");
                    }
                    Objects.requireNonNull(invocation).giveAll(rows);
                    counted(rows.size());
                }
            }
            case Code.Assign assignment -> evaluator.assign(assignment, scope);
            case Code.Raise raise -> raise(raise, scope);
            case Code.Assert check -> check(check, scope);
            case Code.Run run -> sql(run, scope);
            case Code.Perform(Tokens query) -> {
                try (Rows rows = evaluator.run(new Code.Written(query), scope, 0)) {
                    counted(rows.size());
                }
            }
            case Code.Call(Tokens statement) -> stepping.callFromCode(evaluator, statement, scope);
            case Code.Diagnostics get ->
                get.items().forEach(item -> evaluator.assign(item.target(), diagnostic(get, item.name()), scope));
            case Code.Open open -> cursors.open(open, scope);
            case Code.Fetch fetch -> {
                try (Rows rows = cursors.fetch(fetch, scope)) {
                    if (!fetch.into().isEmpty()) {
                        evaluator.assignRow(fetch.into(), rows.type, rows.first(), scope);
                    }
                    counted(rows.count);
                }
            }
            case Code.Close(List<String> cursor) ->
                cursors.close(scope.require(cursor).variable());
            case Code.End end -> stepping.end(end);
            case Code.Nothing nothing -> {}
        }
        return flow;
    }

    private void counted(long rows) {
        rowCount = rows;
        found(rows > 0);
    }

    private Flow block(Code.Block block, Namespace outer) {
        Namespace scope = new Namespace(outer, block.label());
        block.declarations().forEach(declaration -> declare(declaration, scope));
        Flow flow = block.handlers().isEmpty() ? run(block.body(), scope) : guarded(block, scope);
        return flow instanceof Flow.Leave leave
                        && leave.exits()
                        && !leave.label().isEmpty()
                        && leave.label().equals(block.label())
                ? Flow.NEXT
                : flow;
    }

    private void declare(Declared declaration, Namespace scope) {
        String name = declaration.name();
        switch (declaration) {
            case Declared.Alias alias ->
                scope.declare(name, scope.require(alias.target()).variable());
            case Declared.Cursor cursor -> {
                Variable variable = new Variable(name, evaluator.types.of(Type.CURSOR), false);
                variable.cursor = new Variable.BoundCursor(cursor, scope.copy());
                scope.declare(name, variable);
            }
            case Declared.Variable declared -> {
                frame.place = "line " + declared.line() + " during statement block local variable initialization";
                String collation = declared.collation().isEmpty() && invocation != null
                        ? invocation.collation
                        : declared.collation();
                Variable variable = new Variable(
                        name, evaluator.types.declared(declared.type(), scope).collated(collation), declared.notNull());
                Tokens initial = declared.initial();
                Value value = initial == null ? evaluator.conversions.nothing() : evaluator.evaluate(initial, scope);
                variable.set(List.of(), type -> evaluator.conversions.kept(evaluator.conversions.to(type, value)));
                variable.constant = declared.constant();
                scope.declare(name, variable);
            }
        }
    }

    private Flow guarded(Code.Block block, Namespace scope) {
        List<Predicate<SqlError>> catches =
                block.handlers().stream().map(raising::catching).toList();
        SqlError error;
        frame.guarded++;
        try {
            return evaluator.host.attempt(() -> run(block.body(), scope));
        } catch (SqlError e) {
            error = e;
        } finally {
            frame.guarded--;
        }
        int handler = Iterables.indexOf(catches, each -> each.test(error));
        if (handler < 0) {
            throw error;
        }
        Namespace inside = new Namespace(scope, "");
        Type text = evaluator.types.of(Type.TEXT);
        inside.declare("sqlstate", new Variable("sqlstate", text, false)).value = new Value(text, error.sqlState());
        inside.declare("sqlerrm", new Variable("sqlerrm", text, false)).value =
                new Value(text, error.fields().message());
        Caught outer = caught;
        caught = new Caught(error, frame.place);
        try {
            return run(block.handlers().get(handler).body(), inside);
        } finally {
            caught = outer;
        }
    }

    private List<Code.Line> chosen(Code.Case cases, Namespace scope) {
        Namespace inside = new Namespace(scope, "");
        Tokens subject = cases.subject();
        if (subject != null) {
            Value value = evaluator.evaluate(subject, scope);
            inside.declare("howdah_case", new Variable("howdah_case", value.type(), false)).value = value;
        }
        for (Code.Branch branch : cases.branches()) {
            if (evaluator.holds(
                    subject == null
                            ? branch.condition()
                            : Evaluator.tokens(
                                    "howdah_case IN (" + branch.condition().sql() + "\n)"),
                    inside)) {
                return branch.body();
            }
        }
        List<Code.Line> otherwise = cases.otherwise();
        if (otherwise == null) {
            throw new SqlError("20000", "case not found").withHint("CASE statement is missing ELSE part.");
        }
        return otherwise;
    }

    private Flow leave(@Nullable Tokens value, Namespace scope) {
        Signature signature = frame.signature;
        if (invocation != null
                && signature != null
                && !signature.returnsSet()
                && (value != null || invocation.hasOutputs())) {
            give(value, scope);
        }
        return Flow.RETURN;
    }

    private void give(@Nullable Tokens value, Namespace scope) {
        Invocation call = Objects.requireNonNull(invocation);
        if (value == null) {
            call.giveOutputs();
        } else {
            Value given = evaluator.evaluate(value, scope);
            if (Objects.requireNonNull(frame.signature).returnsSet()
                    && value.size() == 1
                    && given.type().isRecord()
                    && given.type().fields() == null
                    && given.text() == null) {
                throw Variable.unassigned(value.name(0));
            }
            call.give(given);
        }
    }

    private void raise(Code.Raise raise, Namespace scope) {
        if (raise.condition() != null
                || raise.format() != null
                || !raise.options().isEmpty()) {
            raising.raise(raise, scope);
        } else if (caught == null) {
            throw new SqlError("0Z002", "RAISE without parameters cannot be used outside an exception handler");
        } else {
            frame.place = caught.place;
            throw caught.error;
        }
    }

    private void check(Code.Assert check, Namespace scope) {
        boolean checks = !"off"
                .equals(evaluator
                        .host
                        .transaction()
                        .links()
                        .session()
                        .settings()
                        .get("plpgsql.check_asserts"));
        if (checks && !evaluator.holds(check.condition(), scope)) {
            Tokens message = check.message();
            throw new SqlError(
                    "P0004",
                    Objects.requireNonNullElse(
                            message == null
                                    ? null
                                    : evaluator.evaluate(message, scope).text(),
                            "assertion failed"));
        }
    }

    private void sql(Code.Run run, Namespace scope) {
        boolean into = !run.into().isEmpty();
        boolean written = run.query() instanceof Code.Written;
        try (Rows rows = evaluator.run(
                run.query(), scope, into ? (run.strict() || raising.checks("too_many_rows") ? 2 : 1) : 0)) {
            boolean isQuery = run.query() instanceof Code.Written(Tokens sql)
                    && Classifier.classify(sql).tag().equals("SELECT");
            rowCount = rows.count;
            if (run.query() instanceof Code.Written(Tokens sql) && Classifier.startsQuery(sql, 0)) {
                found(rows.count > 0);
            }
            if (into != rows.hasResult && (into || written)) {
                throw into
                        ? new SqlError(SqlState.SYNTAX_ERROR, "INTO used with a command that cannot return data")
                        : new SqlError(SqlState.SYNTAX_ERROR, "query has no destination for result data")
                                .withHint(
                                        isQuery
                                                ? "If you want to discard the results of a SELECT, use PERFORM instead."
                                                : "");
            }
            if (into && rows.size() == 0 && run.strict()) {
                throw new SqlError("P0002", "query returned no rows");
            }
            if (into
                    && rows.size() > 1
                    && (run.strict()
                            || (written
                                    && !isQuery
                                    && Classifier.startsQuery(((Code.Written) run.query()).sql(), 0)))) {
                throw new SqlError("P0003", "query returned more than one row")
                        .withHint(written ? "Make sure the query returns a single row, or use LIMIT 1." : "");
            }
            if (into && written && rows.size() > 1) {
                raising.extra("too_many_rows", new SqlError("P0003", "query returned more than one row"));
            }
            if (into) {
                rowCount = isQuery ? Math.min(1, rowCount) : rowCount;
                evaluator.assignRow(run.into(), rows.type, rows.first(), scope);
            }
        }
    }

    private Value diagnostic(Code.Diagnostics get, String name) {
        Types types = evaluator.types;
        if (get.stacked()) {
            if (caught == null) {
                throw new SqlError("0Z002", "GET STACKED DIAGNOSTICS cannot be used outside an exception handler");
            }
            return new Value(types.of(Type.TEXT), Raising.item(caught.error, name));
        }
        Signature signature = frame.signature;
        return switch (name) {
            case "row_count" -> new Value(types.of(Type.BIGINT), Long.toString(rowCount));
            case "pg_context" -> new Value(types.of(Type.TEXT), frame.context());
            default -> new Value(types.of(Type.OID), Long.toString(signature == null ? 0 : signature.oid()));
        };
    }
}
