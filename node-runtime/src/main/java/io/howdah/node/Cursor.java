package io.howdah.node;

import io.howdah.model.RowWriter;
import io.howdah.rpc.Reply;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.TransactionState;

/** A running statement's rows, a batch at a time. The first batches are small, so that the first row comes soon. */
sealed interface Cursor {
    int FIRST_ROWS = 32;

    Reply fetch();

    /** Gives up the rows that are left. */
    void close();

    /** Whether the connection can do nothing else until this is closed. */
    default boolean holdsConnection() {
        return this instanceof Copy || (this instanceof Signalling write && !write.started.isDone());
    }

    /** How many rows would fill a batch, if they are like the last ones. */
    private static int nextSize(Reply last) {
        long rows = last.getRows().getCount();
        long filling = rows
                * RowWriter.BATCH_BYTES
                / Math.max(1, last.getRows().getData().size());
        return Math.clamp(filling, 1, (int) Math.max(1, rows * 8));
    }

    final class Copy implements Cursor {
        private final Backend backend;
        private final CopyOut copy;
        private final RowWriter batch = new RowWriter();
        private int batchBytes = RowWriter.BATCH_BYTES / 16;

        Copy(Backend backend, String query) {
            this.backend = backend;
            this.copy = backend.copyOut("COPY (" + query + "\n) TO STDOUT");
        }

        @Override
        public Reply fetch() {
            return backend.inCopy(this::nextBatch);
        }

        private Reply nextBatch() throws SQLException {
            boolean done = false;
            while (!done && batch.size() < batchBytes) {
                byte[] line = copy.readFromCopy();
                done = line == null;
                if (line != null) {
                    batch.lines(line, 1);
                }
            }
            batchBytes = Math.min(batchBytes * 4, RowWriter.BATCH_BYTES);
            return Reply.newBuilder()
                    .setRows(batch.take().toRows())
                    .setDone(done)
                    .build();
        }

        /** COPY can only be stopped by an error, which aborts its transaction. */
        @Override
        public void close() {
            if (!copy.isActive() || backend.isBroken()) {
                return;
            }
            backend.cancel();
            try {
                while (copy.readFromCopy() != null) {
                    // PostgreSQL notices the cancel once it has room to write.
                }
            } catch (SQLException cancelled) {
                // The caller wants no more of this statement.
            }
        }
    }

    final class Portal implements Cursor {
        private final Backend backend;
        private @Nullable Reply first;
        private @Nullable ResultCursor rest;
        private int size = FIRST_ROWS;

        Portal(Backend backend, Results started) {
            this.backend = backend;
            this.first = started.reply();
            this.rest = started.rest();
        }

        @Override
        public Reply fetch() {
            Reply reply = first;
            first = null;
            if (reply == null) {
                Results results = backend.fetch(Objects.requireNonNull(rest), size);
                rest = results.rest();
                reply = results.reply();
            }
            size = nextSize(reply);
            return reply;
        }

        @Override
        public void close() {
            if (rest != null) {
                rest.close();
            }
        }
    }

    final class Declared implements Cursor {
        private final Backend backend;
        private final String name;
        private int size = FIRST_ROWS;

        Declared(Backend backend, String name) {
            this.backend = backend;
            this.name = name;
        }

        @Override
        public Reply fetch() {
            Reply reply = backend.execute("FETCH " + size + " FROM " + name);
            boolean done = reply.getRows().getCount() < size;
            size = nextSize(reply);
            if (done) {
                close();
            }
            return reply.toBuilder().setDone(done).build();
        }

        @Override
        public void close() {
            if (backend.state() == TransactionState.OPEN && !backend.isBroken()) {
                // A rollback to a savepoint may have closed it, and an error here would abort the transaction.
                backend.execute("SELECT howdah.close_cursor('" + name + "')");
            }
        }
    }

    /** A write that runs on while its opener lets go of the commit gate. */
    final class Signalling implements Cursor {
        private final Backend backend;
        private final CompletableFuture<Cursor> started = new CompletableFuture<>();

        /** Returns once the statement has its snapshot, or has ended. */
        Signalling(Backend backend, Backend.Call call) {
            this.backend = backend;
            CompletableFuture<Boolean> signalled = new CompletableFuture<>();
            Thread.startVirtualThread(() -> {
                try {
                    Results results = new Results(() -> signalled.complete(true));
                    started.complete(new Portal(backend, backend.run(call, FIRST_ROWS, results)));
                } catch (RuntimeException e) {
                    started.completeExceptionally(e);
                } finally {
                    signalled.complete(false);
                }
            });
            signalled.join();
        }

        @Override
        public Reply fetch() {
            try {
                return started.join().fetch();
            } catch (CompletionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        }

        @Override
        public void close() {
            if (!started.isDone()) {
                backend.cancel();
            }
            try {
                started.join().close();
            } catch (CompletionException failed) {
                // The caller wants no more of this statement.
            }
        }
    }
}
