package io.howdah.coordinator.session.load;

import com.google.common.util.concurrent.Uninterruptibles;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A COPY on one server. A thread of its own sends the batches, so that parsing goes on meanwhile. */
final class Copy implements AutoCloseable {
    private static final int WAITING_BATCHES = 4;

    /** The last line of the error's context, as in {@code COPY orders, line 7, column price: "abc"}. */
    static final Pattern CONTEXT = Pattern.compile("(?m)^COPY .+?, line (\\d+)(?:, column (.*))?");

    private final Links links;
    private final Server server;
    private final BiFunction<Long, SqlError, LineError> placer;
    private final BlockingQueue<Message> queue = new ArrayBlockingQueue<>(WAITING_BATCHES);
    private final LineLog lines = new LineLog();
    private final Thread sender;
    private LoadBatch filling = new LoadBatch(null);
    private volatile @Nullable RuntimeException failure;
    private volatile boolean abandoned;
    private volatile long stored;

    private record Message(LoadBatch rows, boolean last) {}

    Copy(Links links, Server server, String sql, BiFunction<Long, SqlError, LineError> placer) {
        this.links = links;
        this.server = server;
        this.placer = placer;
        this.sender = Thread.startVirtualThread(() -> sendAll(sql));
    }

    void add(LoadBatch rows, int row) {
        filling.addRow(rows, row);
        if (filling.isFull()) {
            flush();
        }
    }

    /** Sends the rows that wait for a full batch. With none, it still learns whether the server has failed. */
    void flush() {
        LoadBatch rows = filling;
        filling = new LoadBatch(rows.isFull() ? rows : null);
        addAll(rows);
    }

    /** Waits while the server is behind, and throws its failure if it has had one. */
    void addAll(LoadBatch rows) {
        Uninterruptibles.putUninterruptibly(queue, new Message(rows, false));
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    void end() {
        Uninterruptibles.putUninterruptibly(queue, new Message(filling, true));
    }

    /** Waits for the end, and returns the failure if there was one. */
    @Nullable
    RuntimeException await() {
        Uninterruptibles.joinUninterruptibly(sender);
        return failure;
    }

    long stored() {
        return stored;
    }

    /** Has the sender send no more. */
    void abandon() {
        abandoned = true;
        queue.clear();
        end();
    }

    @Override
    public void close() {
        // The sender may have begun a command just after it was abandoned, and be waiting for a lock.
        while (sender.isAlive()) {
            links.interrupt();
            Uninterruptibles.joinUninterruptibly(sender, Duration.ofMillis(100));
        }
        lines.close();
    }

    /** After a failure it goes on taking batches, so that nobody waits for room. */
    private void sendAll(String sql) {
        List<Op> steps = new ArrayList<>(List.of(Op.copyIn(sql)));
        Message message;
        do {
            message = Uninterruptibles.takeUninterruptibly(queue);
            if (failure == null && !abandoned) {
                send(steps, message);
                steps.clear();
            }
        } while (!message.last());
    }

    private void send(List<Op> steps, Message message) {
        try {
            lines.add(message.rows());
            steps.add(Op.copyData(message.rows().data()));
            if (message.last()) {
                steps.add(Op.copyEnd());
            }
            stored = links.call(server, steps).affected();
        } catch (SqlError e) {
            failure = locate(e);
        } catch (RuntimeException | Error e) {
            failure = new IllegalStateException("a load's sender failed", e);
        }
    }

    /** The error, with its place in the user's file if PostgreSQL gave the place in this COPY. */
    private RuntimeException locate(SqlError error) {
        Matcher context = CONTEXT.matcher(error.fields().context());
        if (!context.find() || error.is(SqlState.QUERY_CANCELED)) {
            return error;
        }
        return lines.lineOf(Long.parseLong(context.group(1)) - 1).stream()
                .<RuntimeException>mapToObj(line -> placer.apply(line, error))
                .findFirst()
                .orElse(error);
    }
}
