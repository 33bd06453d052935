package io.howdah.planner.segment;

import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Routine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A condition that a segment may apply or not, since the rows that it drops would be dropped later anyway. In a tree it is a
 * plain expression that is always true, so it moves as any filter does, and does no harm wherever it is left.
 */
sealed interface Hint {
    /** Canonical SQL never quotes this schema. */
    Routine KEYS = Routine.scalar("\"pg_catalog\".num_nonnulls");

    Routine EARLY = Routine.scalar("\"pg_catalog\".num_nulls");

    /** @param source the number of the {@link KeySource} whose keys these values must be among */
    record Keys(int source, List<Expr> values) implements Hint {}

    /** A condition that the workers apply again. */
    record Early(Expr condition) implements Hint {}

    default Expr.Call call() {
        return switch (this) {
            case Keys(int source, List<Expr> values) ->
                new Expr.Call(
                        KEYS,
                        LocatedFrom.<Expr>concat(List.of(new Expr.Text(Integer.toString(source))), values)
                                .toArray(Expr[]::new));
            case Early(Expr condition) -> new Expr.Call(EARLY, condition);
        };
    }

    default Expr expr() {
        return new Expr.Binary(">=", call(), new Expr.Text("0"));
    }

    static @Nullable Hint of(Expr expr) {
        return expr instanceof Expr.Binary binary && binary.left() instanceof Expr.Call call ? called(call) : null;
    }

    static @Nullable Hint called(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        if (call.routine().equals(KEYS) && arguments.getFirst() instanceof Expr.Text(String source)) {
            return new Keys(Integer.parseInt(source), arguments.subList(1, arguments.size()));
        }
        return call.routine().equals(EARLY) ? new Early(arguments.getFirst()) : null;
    }

    static boolean is(Expr expr) {
        return of(expr) != null;
    }
}
