package io.howdah.worker.foreign;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Pipeline;
import io.howdah.node.connection.Results;
import io.howdah.node.connection.StreamedRows;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentStart;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One statement's queries in a transaction on a segment. One thread runs them, and another may {@link #stop} it. */
final class SegmentRead {
    private static final Duration TRY_AGAIN_AFTER = Duration.ofMillis(50);

    private final SegmentTransaction transaction;
    private final SegmentStart start;
    private final Map<String, String> settings;

    /** Keeps a cancel from reaching the next statement. */
    private final ReentrantLock cancelling = new ReentrantLock();

    private boolean working;
    private volatile boolean stopped;
    private boolean hasTurn;
    private boolean opened;
    private @Nullable StreamedRows copy;
    private @Nullable SegmentCursor cursor;

    SegmentRead(SegmentTransaction transaction, SegmentStart start) {
        this.transaction = transaction;
        this.start = start;
        this.settings = start.getSettings().getValuesMap();
    }

    Reply probe(String sql) {
        return work(() -> transaction.connection().probe(sql, settings, () -> {
            try {
                Pipeline pipeline = transaction.step(settings);
                Results answer = pipeline.send(Call.once(sql), new Results());
                pipeline.await();
                return answer.reply();
            } catch (SqlError e) {
                // It lacks a zone or a function, or the login may not call that.
                if (e.sqlState().matches("(0A|22|42).*")) {
                    return Reply.getDefaultInstance();
                }
                throw e;
            }
        }));
    }

    /** Starts a query, and returns its first batch. */
    Reply query(String sql, boolean countsCharacters, boolean forClient, int batchBytes) {
        return work(() -> {
            SegmentConnection connection = transaction.connection();
            if (countsCharacters && !connection.hasEncoding()) {
                throw SqlError.unsupported(
                        "its encoding is SQL_ASCII, so it would count bytes where the query counts characters",
                        "Read the table in a subquery that ends in OFFSET 0, and apply the function outside it.");
            }
            // COPY is cheaper, but a client may run other statements before it has read all rows.
            if (forClient && transaction.held) {
                cursor = new SegmentCursor(transaction, settings, sql);
            } else {
                transaction.step(settings);
                copy = new StreamedRows(
                        connection.backend,
                        StreamedRows.copyOf(sql),
                        forClient ? ArrivedRows.Limit.EACH_ROW : ArrivedRows.Limit.NONE);
            }
            return next(batchBytes);
        });
    }

    Reply fetch(int batchBytes) {
        return work(() -> next(batchBytes));
    }

    private Reply next(int batchBytes) {
        if (cursor != null) {
            return cursor.fetch(batchBytes);
        }
        Objects.requireNonNull(copy).await(batchBytes);
        return copy.take();
    }

    private Reply work(Supplier<Reply> command) {
        while (!hasTurn && !stopped) {
            hasTurn = awaitTurn();
        }
        try {
            setWorking(true);
            if (!opened) {
                requireRunning();
                transaction.connect(start.getLogin());
                requireRunning();
                transaction.open(start.getTablesList());
                opened = true;
            }
            requireRunning();
            return command.get();
        } catch (SqlError e) {
            throw transaction.failed(e);
        } finally {
            setWorking(false);
            if (!isCopying()) {
                yieldTurn();
            }
        }
    }

    private boolean awaitTurn() {
        try {
            return transaction.turn.tryAcquire(TRY_AGAIN_AFTER.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stopped = true;
            return false;
        }
    }

    private void requireRunning() {
        if (stopped) {
            throw new SqlError(SqlState.QUERY_CANCELED, "the statement has ended");
        }
    }

    private void setWorking(boolean now) {
        cancelling.lock();
        try {
            working = now && hasTurn;
        } finally {
            cancelling.unlock();
        }
    }

    private boolean isCopying() {
        return copy != null && copy.isRunning();
    }

    private void yieldTurn() {
        if (hasTurn) {
            hasTurn = false;
            transaction.turn.release();
        }
    }

    /** Makes the command fail that is running, and any later one. A cancel between two statements is lost, so it repeats. */
    void stop() {
        stopped = true;
        Thread.startVirtualThread(() -> {
            while (interrupt()) {
                LockSupport.parkNanos(TRY_AGAIN_AFTER.toNanos());
            }
        });
    }

    private boolean interrupt() {
        cancelling.lock();
        try {
            if (working) {
                transaction.interrupt();
            }
            return working;
        } catch (SqlError e) {
            return true;
        } finally {
            cancelling.unlock();
        }
    }

    /** @param succeeded whether every command has */
    void close(boolean succeeded) {
        boolean copying = isCopying();
        try {
            if (transaction.held && copy != null) {
                copy.close();
            }
            if (cursor != null) {
                cursor.close();
            }
        } finally {
            yieldTurn();
            if (!transaction.held) {
                transaction.end(succeeded && !copying);
            }
        }
    }
}
