package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The session that routines run in. */
public interface Host {
    /** It is another after {@link #end}. */
    Transaction transaction();

    <T> T run(TypedStatement statement, List<Argument> arguments, Function<Result, T> reader);

    /** Runs a plan that was not made from a statement. */
    Result run(PreparedPlan plan, List<@Nullable String> values);

    /** Has the catalog run a query as it stands, whatever it calls. */
    Result runOnCatalog(Tokens query);

    /** Runs work that is undone if it fails, and then leaves the transaction usable. */
    <T> T attempt(Supplier<T> work);

    /** Ends the transaction, and starts another. */
    void end(boolean commit, boolean chain);
}
