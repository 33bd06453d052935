package io.howdah.node.lease;

import io.howdah.model.RowWriter;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.Results;
import io.howdah.rpc.Reply;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.postgresql.core.TransactionState;

/** A running statement's rows, a batch at a time. The first batches are small, so that the first row comes soon. */
sealed interface TaskCursor {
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

    final class Copy implements TaskCursor {
        private final Backend backend;
        private final CopiedRows copy;
        private int batchBytes = RowWriter.BATCH_BYTES / 16;

        Copy(Backend backend, String query, ArrivedRows.Limit limit) {
            this.backend = backend;
            this.copy = backend.copyOut(query, limit);
        }

        @Override
        public Reply fetch() {
            Reply batch = backend.inCopy(() -> copy.fetch(batchBytes));
            batchBytes = Math.min(batchBytes * 4, RowWriter.BATCH_BYTES);
            return batch;
        }

        /** COPY can only be stopped by an error, which aborts its transaction. */
        @Override
        public void close() {
            if (!copy.isActive() || backend.isBroken()) {
                return;
            }
            backend.cancel();
            try {
                copy.dropRest();
            } catch (SQLException cancelled) {
                // The caller wants no more of this statement.
            }
        }
    }

    final class Portal implements TaskCursor {
        private final Backend backend;
        private final ArrivedRows.Limit limit;
        private Results fetched;
        private int size;

        Portal(Backend backend, Backend.Call call, ArrivedRows.Limit limit, Runnable onSignal) {
            this.backend = backend;
            this.limit = limit;
            this.fetched = backend.run(call, FIRST_ROWS, new Results(limit, onSignal));
        }

        @Override
        public Reply fetch() {
            if (size > 0 && !fetched.hasMore()) {
                fetched = backend.fetch(Objects.requireNonNull(fetched.rest()), size, new Results(limit));
            }
            Reply reply = fetched.reply();
            size = nextSize(reply);
            return reply;
        }

        @Override
        public void close() {
            fetched.close();
        }
    }

    final class Declared implements TaskCursor {
        private final Backend backend;
        private final String name;
        private final ArrivedRows.Limit limit;
        private Results fetched = new Results();
        private boolean exhausted;
        private int size = FIRST_ROWS;

        Declared(Backend backend, String name, ArrivedRows.Limit limit) {
            this.backend = backend;
            this.name = name;
            this.limit = limit;
        }

        @Override
        public Reply fetch() {
            if (!fetched.hasMore()) {
                fetched = backend.execute(List.of("FETCH " + size + " FROM " + name), new Results(limit));
                exhausted = fetched.count() < size;
            }
            Reply reply = fetched.reply();
            boolean done = exhausted && !fetched.hasMore();
            size = nextSize(reply);
            if (done) {
                close();
            }
            return reply.toBuilder().setDone(done).build();
        }

        @Override
        public void close() {
            fetched.close();
            if (backend.state() == TransactionState.OPEN && !backend.isBroken()) {
                // A rollback to a savepoint may have closed it, and an error here would abort the transaction.
                backend.execute("SELECT howdah.close_cursor('" + name + "')");
            }
        }
    }

    /** A write that runs on while its opener lets go of the commit gate. */
    final class Signalling implements TaskCursor {
        private final Backend backend;
        private final CompletableFuture<TaskCursor> started = new CompletableFuture<>();

        /** Returns once the statement has its snapshot, or has ended. */
        Signalling(Backend backend, Backend.Call call, ArrivedRows.Limit limit) {
            this.backend = backend;
            CompletableFuture<Boolean> signalled = new CompletableFuture<>();
            Thread.startVirtualThread(() -> {
                try {
                    started.complete(new Portal(backend, call, limit, () -> signalled.complete(true)));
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
