package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.load.Loader;
import io.howdah.coordinator.session.load.read.CopySource;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.RowSource;
import io.howdah.model.Quote;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.BackendMessage.Bare;
import io.howdah.pg.FrontendMessage;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.CopyFormat;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** COPY FROM STDIN, through the loader, and COPY TO STDOUT, as a query. */
final class CopyFlow {
    private static final String TABLE = """
            SELECT oid::pg_catalog.regclass, relkind, ARRAY(
                SELECT attname FROM pg_catalog.pg_attribute
                WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
            FROM pg_catalog.pg_class c WHERE oid = $1::pg_catalog.regclass
            """;

    private final Inbox inbox;
    private final ResultWriter results;
    private final Loader loader;

    CopyFlow(Inbox inbox, ResultWriter results, Loader loader) {
        this.inbox = inbox;
        this.results = results;
        this.loader = loader;
    }

    /** @param then comes before the client hears of success */
    void run(TypedStatement.Copy statement, Session session, Runnable then) {
        CopyCommand command = CopyCommand.parse(
                statement.tokens(),
                constant -> session.inspect(links -> links.query(Server.CATALOG, "SELECT " + constant)
                        .getFirst()
                        .text(0)));
        if (command.fromClient()) {
            results.complete("COPY", receive(command, statement.tokens().sql(), session, then));
        } else {
            send(command, session, then);
        }
    }

    private long receive(CopyCommand command, String sql, Session session, Runnable then) {
        RowSource.Opener opener = (table, required, rowLimit) -> {
            CopySource source =
                    new CopySource(new ClientData(), command.format(), command.columns(), table, required, rowLimit);
            results.write(new BackendMessage.CopyStart(true, false, source.width()));
            results.flush();
            return source;
        };
        try {
            return session.load(sql, transaction -> loader.load(transaction, command.subject(), opener), then)
                    .rowCount();
        } catch (LineError e) {
            throw e.inCopy(command.subject());
        }
    }

    private void send(CopyCommand command, Session session, Runnable then) {
        String sql = command.query() ? command.subject() : select(command, session);
        if (!(Classifier.classify(new Tokens(sql)) instanceof DataStatement query)) {
            throw SqlError.unsupported("COPY cannot take a query that changes the schema", "Send the query by itself.");
        }
        session.execute(session.bind(query, List.of(), false), result -> {
            RowBatch batch = result.next();
            if (!ResultWriter.givesRows(query, query.tag(), result.columns())) {
                throw new SqlError(SqlState.FEATURE_NOT_SUPPORTED, "COPY query must have a RETURNING clause");
            }
            CopyEncoder encoder = new CopyEncoder(
                    command.format(),
                    result.columns().stream().map(ResultColumn::name).toList());
            results.write(
                    new BackendMessage.CopyStart(false, false, result.columns().size()));
            if (command.format().header() != CopyFormat.Header.NONE) {
                results.write(new BackendMessage.CopyRow(encoder.header()));
            }
            for (; batch != null; batch = result.next()) {
                for (RowReader row = batch.reader(); row.next(); ) {
                    results.write(new BackendMessage.CopyRow(encoder.line(row)));
                }
            }
            results.write(Bare.COPY_DONE);
            then.run();
            results.complete("COPY", result.rowCount());
        });
    }

    private static String select(CopyCommand command, Session session) {
        record Found(String name, char kind, List<String> columns) {}
        Found table = session.inspect(
                links -> links.lookUp(Found.class, TABLE, command.subject()).getFirst());
        if (table.kind != 'r' && table.kind != 'm') {
            throw new SqlError(
                            SqlState.WRONG_OBJECT_TYPE, "cannot copy from " + table.name + ", which is no plain table")
                    .withHint("Try the COPY (SELECT ...) TO variant.");
        }
        for (String column : command.columns()) {
            if (!table.columns.contains(column)) {
                throw new SqlError(
                        SqlState.UNDEFINED_COLUMN, table.name + " has no column \"" + column + "\" that COPY can take");
            }
        }
        return "SELECT " + Quote.names(command.columns().isEmpty() ? table.columns : command.columns()) + " FROM ONLY "
                + table.name;
    }

    /** The client's CopyData messages, as one stream. */
    private final class ClientData extends InputStream {
        private ByteBuffer data = ByteBuffer.allocate(0);
        private boolean ended;

        @Override
        public int read() {
            return fill() ? data.get() & 0xff : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            if (!fill()) {
                return -1;
            }
            int count = Math.min(length, data.remaining());
            data.get(target, offset, count);
            return count;
        }

        private boolean fill() {
            while (!ended && !data.hasRemaining()) {
                switch (inbox.nextSoon()) {
                    case FrontendMessage.CopyData more -> data = more.data();
                    case FrontendMessage.CopyDone done -> ended = true;
                    // A client may send these before it knows that its statement is a COPY.
                    case FrontendMessage.Flush flush -> {}
                    case FrontendMessage.Sync sync -> {}
                    case FrontendMessage.CopyFail fail ->
                        throw new SqlError(SqlState.QUERY_CANCELED, "COPY from stdin failed: " + fail.reason());
                    case FrontendMessage.Garbage garbage -> throw new SqlError(garbage.error());
                    default ->
                        throw inbox.giveUp(
                                new SqlError(SqlState.PROTOCOL_VIOLATION, "unexpected message during COPY from stdin"));
                }
            }
            return !ended;
        }
    }
}
