package io.howdah.coordinator.session.listen;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.regex.Pattern;

/** LISTEN, UNLISTEN and NOTIFY. All notifications pass through the catalog, which delivers them as their transactions commit. */
public final class ChannelStatements {
    /** A string that EXECUTE may make into such a statement. */
    private static final Pattern DYNAMIC = Pattern.compile("(?i)\\s*(un)?listen\\s+\\S*\\s*");

    private ChannelStatements() {}

    public static void run(Tokens statement, Transaction transaction, Listener listener) {
        Links links = transaction.links();
        boolean named = statement.isName(1) && !Syntax.hasEscapedName(statement);
        if (statement.is(0, "notify")) {
            transaction.start();
            links.declare(Server.CATALOG, ServerEffects.WRITES);
            if (named && (statement.size() == 2 || (statement.size() == 4 && statement.isString(3)))) {
                links.later(
                        Server.CATALOG,
                        Op.execute("SELECT howdah.name_sender(%d, %s::pg_catalog.name, %s)"
                                .formatted(
                                        links.session().activity().process(),
                                        Quote.literal(statement.name(1)),
                                        statement.size() == 2 ? "''" : statement.text(3))));
            }
            links.execute(Server.CATALOG, statement.sql());
            return;
        }
        // PostgreSQL checks the syntax, and cuts a name that is too long.
        String channel = links.inspect(() -> {
            links.call(Server.CATALOG, List.of(Op.describe(statement.sql(), List.of())));
            return statement.is(1, "*")
                    ? null
                    : links.call(
                                    Server.CATALOG,
                                    List.of(Op.query("SELECT 1 AS " + statement.text(1, statement.size()))))
                            .fields()
                            .getFirst()
                            .name();
        });
        if (channel != null && statement.is(0, "listen")) {
            listener.listen(channel, transaction.savepointDepth());
        } else {
            listener.unlisten(channel, transaction.savepointDepth());
        }
    }

    /** In a DO block or a function, these would concern a connection of the catalog's, and not the client's. */
    public static void refuseInCode(Tokens statement) {
        if (!statement.is(0, "do")
                && !(statement.is(0, "create")
                        && statement.isAny(Syntax.after(statement, 1, "or", "replace"), "function", "procedure"))) {
            return;
        }
        for (int i = 0; i < statement.size(); i++) {
            if (statement.isString(i) && listens(new Tokens(statement.content(i)))) {
                throw SqlError.unsupported(
                        "a function or a DO block cannot run LISTEN or UNLISTEN", "Send the statement by itself.");
            }
        }
    }

    private static boolean listens(Tokens code) {
        for (int i = 0; i < code.size(); i++) {
            boolean starts = i == 0 || code.isAny(i - 1, ";", "begin", "then", "else", "loop");
            boolean whole = (code.isName(i + 1) || code.is(i + 1, "*"))
                    && (i + 2 == code.size() || code.is(i + 2, ";"))
                    && !code.is(i + 1, "end");
            boolean executed =
                    code.isString(i) && (code.is(i - 1, "execute") || code.matches(i - 3, "execute", "format", "("));
            if ((starts && whole && code.isAny(i, "listen", "unlisten"))
                    || (executed && DYNAMIC.matcher(code.content(i)).matches())) {
                return true;
            }
        }
        return false;
    }
}
