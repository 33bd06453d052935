package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.ParsedStatement;
import io.howdah.coordinator.session.Portal;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.FrontendMessage;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.Syntax;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** The values of a Bind message. */
final class Parameters {
    private Parameters() {}

    /** Those that the statement uses, since a client may declare more. */
    static List<Argument> read(FrontendMessage.Bind bind, ParsedStatement statement, Session session) {
        int count = bind.values().size();
        if (count != statement.types().size()) {
            // An error in the statement would have come first.
            statement.describe(session);
            throw new SqlError(
                    SqlState.PROTOCOL_VIOLATION,
                    "bind message supplies %d parameters, but prepared statement \"%s\" requires %d"
                            .formatted(
                                    count, bind.statement(), statement.types().size()));
        }
        int used = count == 0 ? 0 : statement.statement().padded(List.of()).size();
        List<Argument> arguments = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ByteBuffer value = bind.values().get(i);
            boolean binary = ResultWriter.isBinary(bind.formats(), i, count) && value != null;
            int type = (binary || i >= used) && statement.types().get(i) == 0
                    ? statement.describe(session).parameterTypes().get(i)
                    : statement.types().get(i);
            String text = BinaryValues.read(session, type, value, binary);
            arguments.add(new Argument(statement.types().get(i), shape -> text));
        }
        return arguments.subList(0, used);
    }

    /** PostgreSQL drops a function's arguments that are parameters of type void. pgjdbc sends its OUT parameters so. */
    static Portal withoutVoid(Portal portal) {
        List<Argument> arguments = portal.arguments();
        if (!(portal.statement() instanceof DataStatement)
                || arguments.stream().noneMatch(argument -> argument.type() == Oid.VOID)) {
            return portal;
        }
        Tokens tokens = portal.statement().tokens();
        for (int i = tokens.size() - 1; i > 0; i--) {
            if (tokens.kind(i) == TokenKind.PARAMETER
                    && arguments
                                    .get(Integer.parseInt(tokens.text(i).substring(1)) - 1)
                                    .type()
                            == Oid.VOID
                    && tokens.isAny(i - 1, "(", ",")
                    && tokens.isAny(i + 1, ",", ")")
                    && isInCall(tokens, i)) {
                int from = tokens.is(i - 1, ",") && tokens.is(i + 1, ")") ? i - 1 : i;
                tokens = new Tokens(Syntax.without(tokens, from, tokens.is(i + 1, ",") ? i + 2 : i + 1));
            }
        }
        return new Portal(
                new DataStatement(tokens), arguments.subList(0, Syntax.parameterCount(tokens)), portal.alone());
    }

    private static boolean isInCall(Tokens tokens, int at) {
        int open = at - 1;
        while (open > 0 && tokens.skip(open) <= at) {
            open--;
        }
        return tokens.isName(open - 1) && !tokens.isAny(open - 1, "select", "values", "row", "in", "coalesce");
    }

    /** Gives the errors of a Bind, for a client that does not go on to run the statement at once. */
    static void check(List<Argument> arguments, ParsedStatement statement, Session session) {
        List<Integer> types = statement.describe(session).parameterTypes();
        if (!arguments.isEmpty()) {
            List<@Nullable String> texts = new ArrayList<>();
            arguments.forEach(argument -> texts.add(argument.text().apply(new ResultColumn.Scalar("text"))));
            TaskSql input = new TypedValues(texts, types.subList(0, texts.size())).forCatalog("SELECT 1");
            session.inspect(links -> links.call(Server.CATALOG, List.of(Op.query(input))));
        }
    }
}
