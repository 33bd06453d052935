package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import io.howdah.planner.plan.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The open cursors of one stage, whose rows the coordinator reads. As {@link RowStream}, it takes them in turns. */
public final class Tasks implements RowStream {
    private final PlanRun run;
    private final Stage stage;
    private final int cursor;
    /** Whether the next batch may be on its way while the transaction does something else. */
    private final boolean readsAhead;

    private final List<Task> tasks = new ArrayList<>();
    private final Deque<RowBatch> arrived = new ArrayDeque<>();
    private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();

    private Runnable beforeClose = () -> {};

    public Tasks(PlanRun run, Stage stage, int cursor, boolean readsAhead) {
        this.run = run;
        this.stage = stage;
        this.cursor = cursor;
        this.readsAhead = readsAhead;
    }

    /** For rows that the catalog has all given. It closes them. */
    static Tasks of(PlanRun run, Stage stage, Spool rows) {
        Supplier<@Nullable RowBatch> reader = rows.reader();
        Supplier<Answer> next = () -> {
            RowBatch batch = reader.get();
            return Answer.of(batch == null ? RowBatch.EMPTY : batch, batch == null);
        };
        Tasks tasks = new Tasks(run, stage, 0, false);
        tasks.add(Server.CATALOG, next.get(), next);
        tasks.beforeClose(rows::close);
        return tasks;
    }

    /** @param first the reply to a fetch that came with the opening; null if there was none */
    public void add(Server server, @Nullable Answer first) {
        tasks.add(new Task(server, first, null));
    }

    /** Adds a task whose rows come from a foreign segment, by way of this worker, and not from a cursor. */
    void add(Server worker, Answer first, Supplier<Answer> segment) {
        tasks.add(new Task(worker, first, segment));
    }

    void beforeClose(Runnable stopSegments) {
        beforeClose = stopSegments;
    }

    /** Before any is taken: how many rows there are or, if some have yet to come, the largest number. */
    long rowsIfAllHere() {
        long rows = 0;
        for (Task task : tasks) {
            Fetched first = task.pending == null ? null : task.pending.getNow(null);
            if (first == null || !first.last()) {
                return Long.MAX_VALUE;
            }
            rows += first.rows().count();
        }
        return rows;
    }

    public List<Task> each() {
        return tasks;
    }

    @Override
    public @Nullable RowBatch next() {
        if (arrived.isEmpty()) {
            fetchAll().forEach(batch -> batch.ifPresent(arrived::add));
        }
        return arrived.poll();
    }

    /** The next batch of every task, fetched side by side. */
    public List<Optional<RowBatch>> fetchAll() {
        if (tasks.size() > 1) {
            tasks.forEach(Task::request);
        }
        List<Optional<RowBatch>> batches = new ArrayList<>(tasks.size());
        tasks.forEach(task -> batches.add(Optional.ofNullable(task.next())));
        return batches;
    }

    /** Stops the tasks that have rows left. */
    public void close() {
        beforeClose.run();
        Links links = run.transaction().links();
        if (readsAhead && tasks.stream().anyMatch(task -> task.pending != null && !task.pending.isDone())) {
            links.interrupt();
        }
        for (Task task : tasks) {
            if (task.pending != null) {
                task.pending.handle((reply, failure) -> true).join();
            }
            if (!task.done && task.segment == null) {
                task.done = true;
                links.tidyLater(task.server, Op.close(cursor));
            }
        }
    }

    /** A reply, with its rows where they may wait. */
    private record Fetched(RowBatch rows, boolean last) {
        Fetched(Answer reply) {
            this(reply.batch(), reply.done());
        }
    }

    public final class Task implements RowStream {
        private final Server server;
        private final @Nullable Supplier<Answer> segment;
        private @Nullable CompletableFuture<Fetched> pending;
        private boolean done;

        private Task(Server server, @Nullable Answer first, @Nullable Supplier<Answer> segment) {
            this.segment = segment;
            this.server = server;
            this.pending = first == null ? null : CompletableFuture.completedFuture(new Fetched(first));
        }

        @Override
        public @Nullable RowBatch next() {
            while (!done) {
                long start = System.nanoTime();
                Fetched fetched = take();
                done = fetched.last();
                RowBatch batch = fetched.rows();
                run.tally()
                        .add(
                                stage,
                                new RunTotals.StageTotals(
                                        0, batch.count(), batch.bytes().length(), System.nanoTime() - start));
                if (!server.isCatalog()) {
                    run.tally().toCoordinator(batch.count());
                    run.moved(batch.bytes().length());
                }
                if (readsAhead) {
                    request();
                }
                if (batch.count() > 0) {
                    return batch;
                }
            }
            return null;
        }

        public boolean isDone() {
            return done;
        }

        private void request() {
            if (pending != null || done) {
                return;
            }
            CompletableFuture<Fetched> reply = new CompletableFuture<>();
            pending = reply;
            Thread.startVirtualThread(() -> {
                try {
                    reply.complete(fetch());
                } catch (RuntimeException | Error e) {
                    if (e instanceof RuntimeException failure && firstFailure.compareAndSet(null, failure)) {
                        run.transaction().links().interrupt();
                    }
                    reply.completeExceptionally(e);
                }
            });
        }

        private Fetched fetch() {
            return new Fetched(
                    segment != null
                            ? segment.get()
                            : run.transaction().links().call(server, List.of(Op.fetch(cursor))));
        }

        private Fetched take() {
            CompletableFuture<Fetched> requested = pending;
            pending = null;
            try {
                return requested == null ? fetch() : requested.join();
            } catch (CompletionException e) {
                RuntimeException first = firstFailure.get();
                throw first == null ? e : first;
            }
        }
    }
}
