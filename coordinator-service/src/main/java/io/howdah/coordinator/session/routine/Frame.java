package io.howdah.coordinator.session.routine;

import com.google.common.collect.Sets;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One call that is under way, and the place that it has reached. */
final class Frame {
    final @Nullable Frame caller;
    final int depth;

    /** Null for a DO block. */
    final @Nullable Signature signature;

    /** Whether it may end the transaction, while it is in no handler's block. */
    final boolean mayCommit;

    /** How many blocks with handlers it is in. */
    int guarded;

    /** How many loops over the rows of a write it is in. */
    int loopsOverWrites;

    /** As it follows the routine's name in an error's context. */
    String place = "during function entry";

    /** The line of context for the SQL that it is running; or empty. */
    String running = "";

    /** The names of the tables that the statements which led here are using. */
    final Set<String> tablesInUse;

    TransitionTables transitionTables = TransitionTables.NONE;

    /** Whether the outermost call began with SQL's own style for intervals; null until it has. */
    private @Nullable Boolean sqlIntervals;

    /** @param tables those of the statement that makes the call */
    Frame(@Nullable Frame caller, @Nullable Signature signature, boolean mayCommit, Set<String> tables) {
        this.tablesInUse = caller == null ? tables : Set.copyOf(Sets.union(caller.tablesInUse, tables));
        this.sqlIntervals = caller == null ? null : caller.sqlIntervals;
        this.caller = caller;
        this.depth = caller == null ? 1 : caller.depth + 1;
        this.signature = signature;
        this.mayCommit =
                mayCommit && (signature == null || (signature.settings().isEmpty() && !signature.securityDefiner()));
    }

    /** Values are kept as text, which must read back the same under any later settings. */
    void requireExactText(SessionState session) {
        session.requireIsoDates();
        boolean inSqlStyle = "sql_standard".equals(session.settings().get("IntervalStyle"));
        sqlIntervals = Objects.requireNonNullElse(sqlIntervals, inSqlStyle);
        if (sqlIntervals != inSqlStyle
                || Integer.parseInt(session.settings().getOrDefault("extra_float_digits", "1")) < 1) {
            throw SqlError.unsupported(
                    "a routine that needs the cluster cannot round floats, or change IntervalStyle to or from sql_standard",
                    "Keep extra_float_digits above 0, and set IntervalStyle before the call.");
        }
    }

    boolean isReadOnly() {
        return signature != null && !signature.isVolatile();
    }

    /** Whether a handler's savepoint is open, here or in a caller. */
    boolean isGuarded() {
        return guarded > 0 || (caller != null && caller.isGuarded());
    }

    boolean isInLoopOverWrite() {
        return loopsOverWrites > 0 || (caller != null && caller.isInLoopOverWrite());
    }

    String context() {
        StringJoiner lines = new StringJoiner("\n");
        for (Frame frame = this; frame != null; frame = frame.caller) {
            if (!frame.running.isEmpty()) {
                lines.add(frame.running);
            }
            lines.add((frame.title() + " " + frame.place).stripTrailing());
        }
        return lines.toString();
    }

    private String title() {
        if (signature == null) {
            return "PL/pgSQL function inline_code_block";
        }
        return signature.language().equals("sql")
                ? "SQL function \"" + signature.name() + "\""
                : "PL/pgSQL function " + signature.label();
    }

    /** With the calls that are under way as its context, unless a deeper place has added them. */
    SqlError located(SqlError error) {
        String own = context();
        String given = error.fields().context();
        return given.endsWith(own) ? error : error.withContext(given.isEmpty() ? own : given + "\n" + own);
    }
}
