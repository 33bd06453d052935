package io.howdah.coordinator.execution.stage;

import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Stage;
import java.util.List;

/** A stage has failed whose rows the statement may never need. The statement starts again without that stage. */
public final class DeferredError extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final int input;
    final SqlError error;

    private DeferredError(int input, SqlError error) {
        super(null, null, false, false);
        this.input = input;
        this.error = error;
    }

    /** Only the errors of evaluating an expression are put off. */
    static RuntimeException ifUnneeded(SqlError error, Plan.Stages plan, Stage stage) {
        return stage.output() instanceof Output.Send send
                        && plan.guarded().containsKey(send.input())
                        && error.sqlState().matches("(2[0-3F]|38|39|P0).*")
                ? new DeferredError(send.input(), error)
                : error;
    }

    /** As {@code howdah.rethrow} takes it. */
    public String text() {
        ErrorFields failure = error.fields();
        return Quote.array(List.of(failure.sqlState(), failure.message(), failure.detail(), failure.hint()));
    }
}
