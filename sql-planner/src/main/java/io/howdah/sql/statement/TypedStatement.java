package io.howdah.sql.statement;

import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A user's statement, by what Howdah has to do for it. Only its first words are read: what is wrong with the rest is for
 * whatever runs it to report. It is a value, and sessions share it.
 */
public sealed interface TypedStatement
        permits DataStatement,
                TypedStatement.Control,
                TypedStatement.Setting,
                TypedStatement.CursorUse,
                TypedStatement.Prepare,
                TypedStatement.Execute,
                TypedStatement.Deallocate,
                TypedStatement.Discard,
                TypedStatement.Explain,
                TypedStatement.Notify,
                TypedStatement.LargeObject,
                TypedStatement.Refused,
                TypedStatement.Copy,
                TypedStatement.Empty,
                TypedStatement.Foreign,
                TypedStatement.Ddl {
    Tokens tokens();

    /** PostgreSQL's command tag, without a count. An EXECUTE has that of the statement that it runs. */
    default String tag() {
        return CommandTags.of(this);
    }

    /** Whether {@code $1} in it is a parameter of its own, and not of a function or a statement that it defines. */
    default boolean takesParameters() {
        return switch (this) {
            case DataStatement data -> true;
            case Explain explain -> true;
            case Execute execute -> true;
            case CursorUse use -> true;
            case Ddl ddl ->
                List.of(DdlKind.CODE, DdlKind.CREATE_TABLE, DdlKind.SELECT_INTO, DdlKind.PLACING_CALL)
                        .contains(ddl.kind());
            default -> false;
        };
    }

    /** These OIDs, and 0 for each further parameter that it has. */
    default List<Integer> padded(List<Integer> types) {
        List<Integer> all = new ArrayList<>(types);
        all.addAll(Collections.nCopies(
                takesParameters() ? Math.max(0, Syntax.parameterCount(tokens()) - types.size()) : 0, 0));
        return all;
    }

    /** What starts or ends a transaction, or a part of one. */
    record Control(Tokens tokens, Action action) implements TypedStatement {
        public enum Action {
            BEGIN,
            COMMIT,
            ROLLBACK,
            SAVEPOINT,
            RELEASE,
            ROLLBACK_TO
        }

        public boolean mendsFailure() {
            return action == Action.COMMIT || action == Action.ROLLBACK || action == Action.ROLLBACK_TO;
        }

        public boolean startsOrEnds() {
            return action == Action.BEGIN || action == Action.COMMIT || action == Action.ROLLBACK;
        }
    }

    /** SET, RESET or SHOW. */
    record Setting(Tokens tokens) implements TypedStatement {}

    record CursorUse(Tokens tokens, Verb verb) implements TypedStatement {
        public enum Verb {
            DECLARE,
            FETCH,
            MOVE,
            CLOSE
        }
    }

    record Prepare(Tokens tokens) implements TypedStatement {}

    record Execute(Tokens tokens) implements TypedStatement {}

    record Deallocate(Tokens tokens) implements TypedStatement {}

    record Discard(Tokens tokens, boolean all) implements TypedStatement {}

    record Explain(Tokens tokens) implements TypedStatement {}

    /** NOTIFY, LISTEN or UNLISTEN. */
    record Notify(Tokens tokens) implements TypedStatement {}

    /** ALTER, COMMENT, GRANT or REVOKE on a large object, which only the catalog has. */
    record LargeObject(Tokens tokens) implements TypedStatement {}

    /** Its rows go to or come from the client, so a front door runs it. */
    record Copy(Tokens tokens) implements TypedStatement {}

    record Empty(Tokens tokens) implements TypedStatement {}

    /** A command of PostgreSQL's that Howdah does not have. */
    record Refused(Tokens tokens, String message, String hint) implements TypedStatement {}

    /** @param server whether it is about a server or a user mapping, and not a table or its segments */
    record Foreign(Tokens tokens, boolean server) implements TypedStatement {}

    /**
     * Any other command.
     *
     * @param outsideTransaction whether PostgreSQL refuses it in a transaction block, as it does VACUUM
     */
    record Ddl(Tokens tokens, DdlKind kind, boolean outsideTransaction) implements TypedStatement {}
}
