package io.howdah.coordinator.execution.merge;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.stage.RowStream;
import io.howdah.coordinator.execution.stage.Tasks;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the last stage's tasks one result: merged, limited, and without the columns that were only for merging. */
public final class ClientRows implements RowStream {
    private final Tasks tasks;
    private final Output.Client output;
    private final RowStream source;

    private final boolean withTies;

    /** The last row within the limit, for as long as more may tie with it. */
    private @Nullable RowBatch lastCounted;

    private @Nullable Spool spool;
    private long toSkip;
    private long toSend;
    private long spoolPosition = -1;

    public ClientRows(PlanRun run, Tasks tasks, Output.Client output, Limits limits) {
        this.tasks = tasks;
        this.output = output;
        this.toSkip = limits.offset();
        this.toSend = limits.count();
        Output.Merge merge = output.merge();
        this.source = merge == null || !isSorted(merge, tasks.each().size())
                ? tasks
                : HeapMerge.canCompare(merge.keys())
                        ? new HeapMerge(tasks, merge.keys())
                        : new CatalogMerge(run.transaction().links(), tasks, merge.keys());
        this.withTies =
                merge != null && merge.limits() != null && merge.limits().withTies();
        if (withTies && toSend > 0 && !(source instanceof SortedRows)) {
            // A lone task has stopped after the ties itself.
            toSend = Long.MAX_VALUE;
        }
        QueryStats.Merge how = merge(run, output, tasks.each().size());
        this.spool = how == QueryStats.Merge.EAGER ? new Spool() : null;
        run.tally().merged(how);
    }

    /** The merge that the user is told of. One that only restores the order of their own rows is not. */
    public static QueryStats.Merge merge(PlanRun run, Output.Client output, int tasks) {
        Output.Merge merge = output.merge();
        if (merge == null || !merge.asked() || !isSorted(merge, tasks)) {
            return QueryStats.Merge.NONE;
        }
        return run.transaction().links().session().isOn(HowdahSetting.ENABLE_STREAMING_SORTED_MERGE)
                ? QueryStats.Merge.STREAMING
                : QueryStats.Merge.EAGER;
    }

    private static boolean isSorted(Output.Merge merge, int tasks) {
        return !merge.keys().isEmpty() && tasks > 1;
    }

    public record Limits(long offset, long count) {
        /** Evaluates and checks them, before any task can fail on them in another way. */
        public static Limits of(PlanRun run, Output.Client output) {
            Output.Limits limits =
                    output.merge() == null ? null : output.merge().limits();
            if (limits == null) {
                return new Limits(0, Long.MAX_VALUE);
            }
            List<@Nullable String> values = new ArrayList<>();
            if (limits.values() != null) {
                limits.values().forEach(value -> values.add(run.text(value)));
            }
            boolean plain = !values.isEmpty()
                    && values.stream().allMatch(value -> value == null || value.matches("[0-9]{1,18}"));
            List<@Nullable String> texts =
                    plain ? values : run.evaluate(limits.query()).getFirst().values();
            return new Limits(
                    number(texts.get(0), 0, "2201X", "OFFSET"), number(texts.get(1), Long.MAX_VALUE, "2201W", "LIMIT"));
        }

        private static long number(@Nullable String text, long ifNull, String sqlState, String clause) {
            long number = text == null ? ifNull : Long.parseLong(text);
            if (number < 0) {
                throw new SqlError(sqlState, clause + " must not be negative");
            }
            return number;
        }
    }

    @Override
    public @Nullable RowBatch next() {
        if (spool == null) {
            return nextLimited();
        }
        readAll();
        RowBatch batch =
                spoolPosition < spool.rows() ? spool.around(spoolPosition).batch() : null;
        spoolPosition += batch == null ? 0 : batch.count();
        return batch;
    }

    /** Ends the tasks, and keeps their rows. Returns how many there are. */
    public long readAll() {
        if (spool == null || spoolPosition < 0) {
            spool = Spool.of(this::nextLimited);
            spoolPosition = 0;
        }
        return spool.rows();
    }

    private @Nullable RowBatch nextLimited() {
        while (wantsMore()) {
            RowBatch batch = source.next();
            if (batch == null) {
                return null;
            }
            RowBatch kept = cut(batch);
            if (!wantsMore()) {
                tasks.close();
            }
            if (kept.count() > 0) {
                return kept;
            }
        }
        return null;
    }

    private boolean wantsMore() {
        return toSend > 0 || lastCounted != null;
    }

    private RowBatch cut(RowBatch batch) {
        if (toSkip == 0 && toSend > batch.count() && output.hidden() == 0) {
            toSend -= batch.count();
            return batch;
        }
        RowWriter kept = new RowWriter();
        RowReader row = batch.reader();
        while (toSend > 0 && row.next()) {
            if (toSkip > 0) {
                toSkip--;
            } else {
                kept.fields(row, 0, output.width()).endRow();
                if (--toSend == 0 && withTies) {
                    lastCounted = new RowWriter()
                            .fields(row, 0, row.fieldCount())
                            .endRow()
                            .take();
                }
            }
        }
        if (lastCounted != null && source instanceof SortedRows sorted) {
            keepTies(sorted, lastCounted, row, kept);
        }
        return kept.take();
    }

    /** Keeps those of the reader's remaining rows that tie with the last one within the limit. */
    private void keepTies(SortedRows sorted, RowBatch last, RowReader rest, RowWriter kept) {
        RowWriter writer = new RowWriter().lines(last);
        while (rest.next()) {
            writer.fields(rest, 0, rest.fieldCount()).endRow();
        }
        RowBatch candidates = writer.take();
        int ties = sorted.ties(candidates);
        RowReader row = candidates.reader();
        for (int i = 0; i < ties && row.next(); i++) {
            if (i > 0) {
                kept.fields(row, 0, output.width()).endRow();
            }
        }
        lastCounted = ties == candidates.count() ? last : null;
    }

    public void close() {
        tasks.close();
        if (spool != null) {
            spool.close();
        }
    }
}
