package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Bytes;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.CopyFormat;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.DdlKind;
import io.howdah.sql.statement.TypedStatement;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The query whose rows a COPY TO sends. */
public final class CopyQuery {
    private CopyQuery() {}

    /** Also checks the command's options. */
    public static DataStatement of(Session session, CopyCommand command) {
        String sql = command.query() && command.options().isEmpty()
                ? command.subject()
                : session.inspect(links -> checked(links, command));
        TypedStatement query = Classifier.classify(new Tokens(sql));
        if (query instanceof DataStatement data) {
            return data;
        }
        throw query instanceof TypedStatement.Ddl ddl && ddl.kind() == DdlKind.SELECT_INTO
                ? new SqlError(SqlState.FEATURE_NOT_SUPPORTED, "COPY (SELECT INTO) is not supported")
                : SqlError.unsupported("COPY cannot take a query that changes the schema", "Send the query by itself.");
    }

    private static String checked(Links links, CopyCommand command) {
        Op asWritten = Op.execute(command.tokens().sql());
        if (command.query()) {
            if (!acceptsOptions(links, command)) {
                throw CopyChecks.faultOf(links, Server.CATALOG, asWritten);
            }
            return command.subject();
        }
        Table table = CopyChecks.table(links, command);
        if (table.isForeign()) {
            throw new SqlError(SqlState.WRONG_OBJECT_TYPE, "cannot copy from foreign table \"" + table.label() + "\"")
                    .withHint("Try the COPY (SELECT ...) TO variant.");
        }
        List<String> usual = CopyColumn.usual(CopyColumn.of(links, table.name()));
        List<String> columns = command.columns().isEmpty() ? usual : command.columns();
        if (!(table.kind() == 'r' || isPopulatedView(links, table))
                || !usual.containsAll(columns)
                || Set.copyOf(columns).size() < columns.size()
                || !columns.containsAll(quoted(command))
                || !acceptsOptions(links, command)) {
            Server holder = table.isSharded() ? links.workers().getFirst() : Server.CATALOG;
            throw CopyChecks.faultOf(links, holder, asWritten);
        }
        return "SELECT " + Quote.names(columns) + " FROM ONLY " + table.name();
    }

    /** For a query, whose columns are known once it runs. */
    public static void requireQuoted(CopyCommand command, List<String> columns) {
        for (String name : quoted(command)) {
            if (!columns.contains(name)) {
                throw new SqlError(SqlState.UNDEFINED_COLUMN, "column \"" + name + "\" does not exist");
            }
        }
    }

    private static List<String> quoted(CopyCommand command) {
        return command.option(CopyFormat.FORCE_QUOTE)
                .map(CopyCommand.Option::columns)
                .orElse(List.of());
    }

    private static boolean isPopulatedView(Links links, Table table) {
        return table.kind() == 'm'
                && !new Tables(links)
                        .where("c.oid = $1 AND (c.relispopulated OR howdah.is_populated(c.oid))", table.id())
                        .isEmpty();
    }

    private static boolean acceptsOptions(Links links, CopyCommand command) {
        if (command.options().isEmpty()) {
            return true;
        }
        String sql = "COPY (SELECT %s WHERE false) TO STDOUT (%s)"
                .formatted(
                        quoted(command).stream()
                                .distinct()
                                .map(name -> "1 AS " + Quote.name(name))
                                .collect(Collectors.joining(", ")),
                        command.options().stream().map(Object::toString).collect(Collectors.joining(", ")));
        try {
            links.inspect(() -> links.call(Server.CATALOG, List.of(Op.execute(sql))));
            return true;
        } catch (SqlError e) {
            links.cancellation().check();
            return false;
        }
    }

    /** Each of these rows in another encoding. */
    public static List<ByteBuffer> recode(Links links, List<ByteBuffer> rows, String encoding) {
        String sql =
                "SELECT pg_catalog.encode(pg_catalog.convert_to(pg_catalog.unnest($1::pg_catalog.text[]), $2), 'hex')";
        List<String> texts = rows.stream().map(row -> Bytes.copyOf(row).text()).toList();
        return links.query(Server.CATALOG, sql, Quote.array(texts), encoding).stream()
                .map(row -> ByteBuffer.wrap(HexFormat.of().parseHex(row.text(0))))
                .toList();
    }
}
