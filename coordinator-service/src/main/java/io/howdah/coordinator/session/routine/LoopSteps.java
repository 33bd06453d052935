package io.howdah.coordinator.session.routine;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** One run of a loop. */
final class LoopSteps {
    private final Interpreter interpreter;
    private final Evaluator evaluator;
    private final Code.Loop loop;
    private final Namespace outer;
    private final Namespace inner;
    private final String place;
    private Flow outcome = Flow.NEXT;
    private boolean entered;

    LoopSteps(Interpreter interpreter, Evaluator evaluator, Code.Loop loop, Namespace outer) {
        this.interpreter = interpreter;
        this.evaluator = evaluator;
        this.loop = loop;
        this.outer = outer;
        this.inner = new Namespace(outer, loop.label());
        this.place = evaluator.frame.place;
    }

    Flow run() {
        switch (loop.head()) {
            case Code.Forever forever -> repeatWhile(() -> true);
            case Code.While(Tokens condition) -> repeatWhile(() -> evaluator.holds(condition, outer));
            case Code.Counting counting -> count(counting);
            case Code.Rows(List<List<String>> targets, Code.Query query) ->
                over(evaluator.run(query, outer, 0), targets);
            case Code.CursorRows rows -> overCursor(rows);
            case Code.Elements elements -> overElements(elements);
        }
        if (!(loop.head() instanceof Code.Forever || loop.head() instanceof Code.While)) {
            interpreter.found(entered);
        }
        return outcome;
    }

    /** Returns whether the loop goes on. */
    private boolean turn() {
        entered = true;
        Flow flow = interpreter.run(loop.body(), inner);
        evaluator.frame.place = place;
        if (flow instanceof Flow.Leave(boolean exits, String label)
                && (label.isEmpty() || label.equals(loop.label()))) {
            return !exits;
        }
        outcome = flow;
        return flow instanceof Flow.Next;
    }

    private void repeatWhile(BooleanSupplier condition) {
        boolean goesOn = true;
        while (goesOn && condition.getAsBoolean()) {
            goesOn = turn();
        }
    }

    private void count(Code.Counting counting) {
        long from = bound(counting.from(), "lower bound");
        long to = bound(counting.to(), "upper bound");
        Tokens by = counting.by();
        long step = by == null ? 1 : bound(by, "BY value");
        if (step <= 0) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "BY value of FOR loop must be greater than zero");
        }
        Variable counter =
                inner.declare(counting.name(), new Variable(counting.name(), evaluator.types.of(Type.INTEGER), false));
        for (long at = from; counting.reverse() ? at >= to : at <= to; at += counting.reverse() ? -step : step) {
            counter.value = new Value(counter.type, Long.toString(at));
            if (!turn()) {
                return;
            }
        }
    }

    private long bound(Tokens expression, String what) {
        String text = evaluator.evaluate(expression, outer, Type.INTEGER).text();
        if (text == null) {
            throw new SqlError("22004", what + " of FOR loop cannot be null");
        }
        return Long.parseLong(text);
    }

    /** The rows are all read first, so the body may end the transaction. */
    private void over(Rows query, List<List<String>> targets) {
        int writes = query.isQuery ? 0 : 1;
        evaluator.frame.loopsOverWrites += writes;
        try (Rows rows = query) {
            if (rows.size() == 0) {
                evaluator.assignRow(targets, rows.type, rows.first(), inner);
            }
            rows.forEachWhile(values -> {
                evaluator.assignRow(targets, rows.type, values, inner);
                return turn();
            });
        } finally {
            evaluator.frame.loopsOverWrites -= writes;
        }
    }

    private void overCursor(Code.CursorRows head) {
        CursorSteps cursors = new CursorSteps(evaluator);
        Variable cursor = outer.require(List.of(head.cursor())).variable();
        Binder.Bound query = cursors.query(cursor, head.arguments(), outer);
        inner.declare(head.name(), new Variable(head.name(), evaluator.types.of(Type.RECORD), false));
        List<List<String>> targets = List.of(List.of(head.name()));
        if (evaluator.frame.mayCommit && interpreter.mayEndTransaction()) {
            over(evaluator.run(query, 0), targets);
            return;
        }
        Value before = cursor.value;
        cursors.open(cursor, Objects.requireNonNull(cursor.cursor).declared().scroll(), query);
        repeatWhile(() -> {
            try (Rows row = cursors.next(cursor)) {
                evaluator.assignRow(targets, row.type, row.first(), inner);
                return row.size() > 0;
            }
        });
        cursors.close(cursor);
        cursor.value = before;
    }

    private void overElements(Code.Elements head) {
        Value array = evaluator.evaluate(head.array(), outer);
        if (array.text() == null) {
            throw new SqlError("22004", "FOREACH expression must not be null");
        }
        if (array.type().traits().element() == 0) {
            throw new SqlError(
                    "42804",
                    "FOREACH expression must yield an array, not type "
                            + array.type().sql());
        }
        Namespace.Found first = outer.require(head.targets().getFirst());
        boolean takesArrays = head.targets().size() == 1
                && first.variable().at(first.fields()).type().traits().element() != 0;
        List<Value> parts = evaluator.conversions.parts(array, head.slice());
        if (takesArrays != head.slice() > 0) {
            throw new SqlError(
                    "42804",
                    takesArrays
                            ? "FOREACH loop variable must not be of an array type"
                            : "FOREACH ... SLICE loop variable must be of an array type");
        }
        for (Value part : parts) {
            if (head.targets().size() == 1) {
                evaluator.assign(head.targets().getFirst(), part, outer);
            } else {
                evaluator.assignRow(head.targets(), part.type(), part.fields(), outer);
            }
            if (!turn()) {
                return;
            }
        }
    }
}
