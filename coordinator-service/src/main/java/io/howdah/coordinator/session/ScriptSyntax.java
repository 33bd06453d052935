package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** PostgreSQL runs nothing of a script with a syntax error. That shows only if a COMMIT comes before the error. */
final class ScriptSyntax {
    private ScriptSyntax() {}

    /** The script with blanks for all but the later statements that PostgreSQL can read, if there are any. */
    static Optional<String> afterFirstCommit(String script, List<ParseCache.Parsed> statements) {
        StringBuilder rest = new StringBuilder();
        int copied = 0;
        boolean committed = false;
        for (ParseCache.Parsed each : statements) {
            Tokens tokens = each.statement().tokens();
            // PostgreSQL logs what it refuses, so it gets no password.
            if (committed
                    && !(each.statement() instanceof TypedStatement.Foreign)
                    && !tokens.contains("distributed")
                    && !tokens.sql().toLowerCase(Locale.ROOT).contains("password")) {
                rest.append(";")
                        .repeat(" ", script.codePointCount(copied, each.offset()) - 1)
                        .append(tokens.sql());
                copied = each.offset() + tokens.sql().length();
            }
            committed |= each.statement() instanceof TypedStatement.Control control
                    && control.action() == TypedStatement.Control.Action.COMMIT;
        }
        return rest.isEmpty() ? Optional.empty() : Optional.of(rest.toString());
    }

    /** Given several statements to describe, PostgreSQL parses them all, and then refuses with no position. */
    static boolean check(Links links, String statements) {
        try {
            links.call(Server.CATALOG, List.of(Op.describe(statements + "\n; SELECT", List.of())));
        } catch (SqlError e) {
            if (!e.is(SqlState.SYNTAX_ERROR) || e.fields().position() > 0) {
                throw e;
            }
        }
        return true;
    }
}
