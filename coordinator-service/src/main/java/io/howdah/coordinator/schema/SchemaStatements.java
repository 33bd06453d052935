package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs DDL, maintenance commands, DO and CALL, and the functions and clauses that place tables. */
@Component
public final class SchemaStatements {
    /** Runs a SELECT, INSERT, UPDATE or DELETE through the planner, in the same transaction. */
    public interface Planned {
        /** Returns its row count. */
        long run(String sql, List<@Nullable String> parameters);
    }

    /** Whether a statement that starts like a query belongs here: SELECT INTO, or a call that places a table. */
    public boolean claims(Tokens query) {
        return false;
    }

    /** Whether the statement runs outside any transaction, as VACUUM does. */
    public boolean runsOutsideTransaction(Tokens statement) {
        return false;
    }

    public Result run(Tokens statement, List<@Nullable String> parameters, Transaction transaction, Planned planned) {
        transaction.wrote(Server.CATALOG);
        transaction.execute(Server.CATALOG, statement.sql());
        return Result.none();
    }
}
