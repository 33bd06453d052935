package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.HowdahSetting;
import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Spool;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the last stage's tasks one result: merged, limited, and without the columns that were only for merging. */
final class ClientRows implements Rows {
    private final Tasks tasks;
    private final Output.Client output;
    private final Rows source;
    private final @Nullable Spool spool;
    private long toSkip;
    private long toSend;
    private long spoolPosition = -1;

    ClientRows(Run run, Tasks tasks, Output.Client output, Limits limits) {
        this.tasks = tasks;
        this.output = output;
        this.toSkip = limits.offset();
        this.toSend = limits.count();
        Output.Merge merge = output.merge();
        boolean sorted =
                merge != null && !merge.keys().isEmpty() && tasks.each().size() > 1;
        this.source = merge != null && sorted
                ? HeapMerge.of(tasks, merge.keys())
                        .orElseGet(() -> new CatalogMerge(run.transaction(), tasks, merge.keys()))
                : tasks;
        boolean asked = merge != null && sorted && merge.asked();
        boolean eager = asked && !run.transaction().session().isOn(HowdahSetting.ENABLE_STREAMING_SORTED_MERGE);
        this.spool = eager ? new Spool() : null;
        if (asked) {
            run.tally().merged(eager ? QueryStats.Merge.EAGER : QueryStats.Merge.STREAMING);
        }
    }

    record Limits(long offset, long count) {
        /** Evaluates and checks them, before any task can fail on them in another way. */
        static Limits of(Run run, Output.Client output) {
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
        if (spoolPosition < 0) {
            spoolPosition = 0;
            for (RowBatch batch = nextLimited(); batch != null; batch = nextLimited()) {
                spool.add(batch);
            }
        }
        RowBatch batch =
                spoolPosition < spool.rows() ? spool.around(spoolPosition).batch() : null;
        spoolPosition += batch == null ? 0 : batch.count();
        return batch;
    }

    private @Nullable RowBatch nextLimited() {
        while (toSend > 0) {
            RowBatch batch = source.next();
            if (batch == null) {
                return null;
            }
            RowBatch kept = cut(batch);
            if (toSend == 0) {
                tasks.close();
            }
            if (kept.count() > 0) {
                return kept;
            }
        }
        return null;
    }

    private RowBatch cut(RowBatch batch) {
        if (toSkip == 0 && toSend >= batch.count() && output.hidden() == 0) {
            toSend -= batch.count();
            return batch;
        }
        RowWriter kept = new RowWriter();
        for (RowReader row = batch.reader(); toSend > 0 && row.next(); ) {
            if (toSkip > 0) {
                toSkip--;
            } else {
                kept.fields(row, 0, output.width()).endRow();
                toSend--;
            }
        }
        return kept.take();
    }

    void close() {
        tasks.close();
        if (spool != null) {
            spool.close();
        }
    }
}
