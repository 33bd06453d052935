package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.ParsedStatement;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.FrontendMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
