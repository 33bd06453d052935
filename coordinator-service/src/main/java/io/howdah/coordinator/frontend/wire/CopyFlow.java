package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.cluster.monitor.CountedAs;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.load.Loader;
import io.howdah.coordinator.session.load.copy.CopyChecks;
import io.howdah.coordinator.session.load.copy.CopyFrom;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.FrontendMessage;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.TypedStatement;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** The messages of a COPY from or to the client. */
final class CopyFlow {
    private final Inbox inbox;
    private final ResultWriter results;
    private final Loader loader;

    CopyFlow(Inbox inbox, ResultWriter results, Loader loader) {
        this.inbox = inbox;
        this.results = results;
        this.loader = loader;
    }

    /** As {@link CopyTo#run}. */
    void run(TypedStatement.Copy statement, Session session, boolean alone, Runnable then) {
        CopyCommand command = CopyChecks.parse(session, statement.tokens());
        if (command.fromClient()) {
            CopyFrom copy = new CopyFrom(loader);

            results.complete(
                    "COPY",
                    session.load(
                            statement.tokens(),
                            transaction -> copy.run(transaction, command, this::start),
                            Long::longValue,
                            then));
        } else {
            new CopyTo(command, session, results).run(CountedAs.callOf(statement.tokens()), alone, then);
        }
    }

    private InputStream start(boolean binary, int columns) {
        results.write(new BackendMessage.CopyStart(true, binary, columns));
        results.flush();
        return new ClientData();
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
                results.writeNotices();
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
