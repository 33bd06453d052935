package io.howdah.node.lease;

import io.howdah.model.RowWriter;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Pipeline;
import io.howdah.node.connection.Results;
import io.howdah.node.connection.StreamedRows;
import io.howdah.rpc.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** A running statement's rows, a batch at a time. The first batches are small, so that the first row comes soon. */
sealed interface TaskCursor {

    Reply fetch();

    /** Gives up the rows that are left. */
    void close();

    /** Whether the connection can do nothing else until this is closed. */
    default boolean holdsConnection() {
        return false;
    }

    /** Waits for the first rows of one that holds the connection. */
    default void awaitStart() {}

    /** How many rows would fill a batch, if they are like the last ones. */
    private static int nextSize(Reply last) {
        long rows = last.getRows().getCount();
        long filling = rows
                * RowWriter.BATCH_BYTES
                / Math.max(1, last.getRows().getData().size());
        return Math.clamp(filling, 1, (int) Math.max(1, rows * 8));
    }

    final class Streamed implements TaskCursor {
        private final StreamedRows rows;
        private int batchBytes = RowWriter.BATCH_BYTES / 8;

        Streamed(StreamedRows rows) {
            this.rows = rows;
        }

        @Override
        public void awaitStart() {
            rows.await(batchBytes);
        }

        @Override
        public Reply fetch() {
            awaitStart();
            batchBytes = Math.min(batchBytes * 4, RowWriter.BATCH_BYTES);
            return rows.take();
        }

        @Override
        public boolean holdsConnection() {
            return rows.isRunning();
        }

        @Override
        public void close() {
            rows.close();
        }
    }

    final class Portal implements TaskCursor {
        /** Enough that most results need one round trip. */
        private static final int FIRST_ROWS = 256;

        private final Pipeline pipeline;
        private final String name;
        private final Results results;
        private int size;

        Portal(Backend backend, Call call, Results results) {
            this.pipeline = backend.pipeline();
            this.name = backend.newPortal();
            this.results = pipeline.send(call, name, FIRST_ROWS, results);
        }

        @Override
        public Reply fetch() {
            if (size > 0 && results.count() == 0) {
                pipeline.resume(name, size, results);
            }
            pipeline.await();
            Reply reply = results.reply();
            size = nextSize(reply);
            if (reply.getDone()) {
                close();
            }
            return reply;
        }

        @Override
        public void close() {
            results.close();
            pipeline.closePortal(name);
        }
    }

    final class Declared implements TaskCursor {
        private final Backend backend;
        private final String name;
        private final ArrivedRows.Limit limit;
        private Results fetched = new Results();
        private boolean exhausted;
        private int size = 32;

        Declared(Backend backend, String name, ArrivedRows.Limit limit) {
            this.backend = backend;
            this.name = name;
            this.limit = limit;
        }

        @Override
        public Reply fetch() {
            if (fetched.count() == 0) {
                fetched = backend.pipeline().send(Call.once("FETCH " + size + " FROM " + name), new Results(limit));
                backend.pipeline().await();
                exhausted = fetched.count() < size;
            }
            Reply reply = fetched.reply();
            boolean done = exhausted && fetched.count() == 0;
            size = nextSize(reply);
            if (done) {
                close();
            }
            return reply.toBuilder().setDone(done).build();
        }

        @Override
        public void close() {
            fetched.close();
            if (backend.state() == Pipeline.State.OPEN && !backend.isBroken()) {
                // A rollback to a savepoint may have closed it, and an error here would abort the transaction.
                backend.execute("SELECT howdah.close_cursor('" + name + "')");
            }
        }
    }

    /** A write that has run, and gave no rows. */
    record Counted(Reply fetch) implements TaskCursor {
        @Override
        public void close() {}
    }

    /** A write that runs on while its opener lets go of the commit gate. */
    final class Signalling implements TaskCursor {
        private final Backend backend;
        private final CompletableFuture<TaskCursor> started = new CompletableFuture<>();

        /**
         * Returns once the statement has its snapshot, or has ended.
         *
         * @param write runs it, and gets what to call at its signal
         */
        Signalling(Backend backend, Function<Runnable, TaskCursor> write) {
            this.backend = backend;
            CompletableFuture<Boolean> signalled = new CompletableFuture<>();
            Thread.startVirtualThread(() -> {
                try {
                    started.complete(write.apply(() -> signalled.complete(true)));
                } catch (RuntimeException e) {
                    started.completeExceptionally(e);
                } finally {
                    signalled.complete(false);
                }
            });
            signalled.join();
        }

        @Override
        public boolean holdsConnection() {
            return !started.isDone();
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
