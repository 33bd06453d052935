package io.howdah.coordinator.execution;

import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.execution.stage.StagedRun;
import io.howdah.coordinator.execution.write.WritePath;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a plan whose last tasks may still be running. */
final class RunningResult implements Result {
    private final PlanRun run;
    private final List<ResultColumn> columns;
    private final boolean wrote;
    private final WritePath.FollowUp followUp;

    private @Nullable ClientRows rows;
    private long count;
    private boolean ended;

    RunningResult(
            PlanRun run,
            List<ResultColumn> columns,
            StagedRun.Outcome outcome,
            boolean wrote,
            WritePath.FollowUp followUp) {
        this.followUp = followUp;

        this.run = run;
        this.columns = columns;
        this.wrote = wrote;
        this.rows = outcome.rows();
        this.count = rows == null ? outcome.affected() : 0;
    }

    @Override
    public List<ResultColumn> columns() {
        return columns;
    }

    @Override
    public @Nullable RowBatch next() {
        RowBatch batch;
        try {
            batch = rows == null ? null : rows.next();
        } catch (SqlError e) {
            throw Executor.explained(run, e);
        }
        if (batch != null) {
            count += batch.count();
            if (run.interleaved()) {
                followUp.afterRows().run();
            }
        } else if (!ended) {
            ended = true;
            close();

            followUp.finish();
        }
        return batch;
    }

    @Override
    public long rowCount() {
        return count;
    }

    @Override
    public QueryStats stats() {
        return run.tally().stats();
    }

    @Override
    public boolean wrote() {
        return wrote;
    }

    @Override
    public void close() {
        if (rows != null) {
            rows.close();
            rows = null;
        }
    }
}
