package io.howdah.coordinator.executor;

import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.plan.Stage;
import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import java.util.List;

/** A stage has failed whose rows the statement may never need. The statement starts again without that stage. */
final class PutOff extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int input;
    final SqlError error;

    private PutOff(int input, SqlError error) {
        super(null, null, false, false);
        this.input = input;
        this.error = error;
    }

    /** Only the errors of evaluating an expression are put off. */
    static RuntimeException ifUnneeded(SqlError error, Plan.Stages plan, Stage stage) {
        return stage.output() instanceof Output.Send send
                        && plan.guarded().containsKey(send.input())
                        && error.sqlState().matches("(2[0-3F]|38|39|P0).*")
                ? new PutOff(send.input(), error)
                : error;
    }

    /** As {@code howdah.rethrow} takes it. */
    String text() {
        ErrorFields failure = error.fields();
        return Quote.array(List.of(failure.sqlState(), failure.message(), failure.detail(), failure.hint()));
    }
}
