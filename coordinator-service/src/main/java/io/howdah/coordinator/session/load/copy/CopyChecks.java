package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.CopyFormat;
import io.howdah.sql.statement.Syntax;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.UnaryOperator;

/** Has PostgreSQL check a COPY that it does not run as it was written, so that the errors are its own. */
public final class CopyChecks {
    private CopyChecks() {}

    /** The servers speak UTF8 to Howdah, so the command that this gives names any other encoding of the client's. */
    public static CopyCommand parse(Session session, Tokens statement) {
        CopyCommand command = asWritten(session, statement);
        if (!session.encoding().converts()) {
            return command;
        }
        if (command.fromClient() && session.inspect(links -> says(links, command, "format", "binary"))) {
            throw SqlError.unsupported(
                    "COPY FROM can read the binary format only if client_encoding is UTF8",
                    "Use UTF8, or the text or the CSV format.");
        }
        return command.inEncoding(session.encoding().name());
    }

    private static CopyCommand asWritten(Session session, Tokens statement) {
        try {
            return CopyCommand.parse(statement);
        } catch (SqlError e) {
            session.inspect(links -> links.call(Server.CATALOG, List.of(Op.describe(statement.sql(), List.of()))));
            throw e;
        }
    }

    /** Gives the values of constants in SQL. */
    public static UnaryOperator<String> constants(Links links) {
        return constant ->
                links.query(Server.CATALOG, "SELECT " + constant).getFirst().text(0);
    }

    static Table table(Links links, CopyCommand command) {
        try {
            return new Tables(links).require(command.subject());
        } catch (SqlError e) {
            throw e.withContext("");
        }
    }

    /** Whether the option has this value. It need not have been checked. */
    static boolean says(Links links, CopyCommand command, String option, String value) {
        Tokens given =
                new Tokens(command.option(option).map(CopyCommand.Option::sql).orElse(""));
        return given.size() == 1
                && (given.isName(0) || given.isString(0))
                && value.equalsIgnoreCase(
                        given.isName(0) ? given.name(0) : constants(links).apply(given.sql()));
    }

    /** Runs a COPY FROM with no rows, on a worker. There a table has no trigger that this would fire. */
    static void copyNothing(Links links, Server worker, CopyCommand command) {
        if (command.option("convert_selectively").isPresent()) {
            throw SqlError.unsupported("COPY into a distributed table cannot convert selectively", "List the columns.");
        }
        int header = command.option("header").map(CopyCommand.Option::at).orElse(0);
        String sql = says(links, command, "header", "match")
                ? Syntax.without(command.tokens(), header, header + 1)
                : command.tokens().sql();
        byte[] data = says(links, command, "format", "binary") ? CopyFormat.binaryHeader() : new byte[0];
        links.call(worker, List.of(Op.copyIn(sql), Op.copyData(ByteBuffer.wrap(data)), Op.copyEnd()));
    }

    /** The error of a statement that is known to have one. */
    static SqlError faultOf(Links links, Server server, Op... steps) {
        try {
            links.inspect(server, () -> links.call(server, List.of(steps)));
        } catch (SqlError e) {
            return e;
        }
        return SqlError.unsupported("this COPY is not supported", "Use a query, or INSERT.");
    }
}
