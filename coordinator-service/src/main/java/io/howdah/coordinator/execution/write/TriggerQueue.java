package io.howdah.coordinator.execution.write;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.tree.Relation.Operation;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fires the triggers and foreign keys of one statement's {@link SteppedWrite}s. Rows are text, of the type of the write's table. */
public interface TriggerQueue {
    /** So many rows' keys or conditions go into one query. */
    int ROWS_IN_QUERY = 1000;

    /** The part of a session that can run triggers. */
    interface Source {
        static Source of(SessionState session) {
            Source source = session.helper(Source.class);
            if (source == null) {
                throw SqlError.unsupported(
                        "a trigger that needs the cluster cannot be fired here",
                        "Write the table in a statement of its own.");
            }
            return source;
        }

        TriggerQueue open();

        /** That of the statement for which a foreign key is acting. */
        TriggerQueue acting();

        /** How many triggers are running, one inside the other. */
        int depth();

        /** Runs any statement, and returns its row count. */
        long execute(String sql);

        /** Runs a query of one value. */
        @Nullable
        String evaluate(String sql, List<@Nullable String> values);
    }

    /**
     * @param table the partition that has the row; null while that is not known
     */
    record Version(@Nullable String table, String text) {}

    /**
     * An insert has no old row, and a delete no new one.
     *
     * @param checked the OIDs of the foreign keys that a worker has checked
     * @param replacesOwn whether this transaction wrote the old row. PostgreSQL then drops that row's checks, and checks the new one
     */
    record Change(@Nullable Version oldRow, @Nullable Version newRow, List<String> checked, boolean replacesOwn) {
        public Change(@Nullable Version oldRow, @Nullable Version newRow) {
            this(oldRow, newRow, List.of(), false);
        }

        public Operation operation() {
            return oldRow == null ? Operation.INSERT : newRow == null ? Operation.DELETE : Operation.UPDATE;
        }
    }

    /** Does nothing if it has been called for the same table and operations. */
    void beforeStatement(SteppedWrite write);

    /** Fires BEFORE or INSTEAD OF triggers. Returns the change as they leave it, or null if the row is to be skipped. */
    @Nullable
    Change beforeRow(SteppedWrite write, Change change);

    /**
     * Stores a row under ON CONFLICT, where the row that it conflicts with may be on another worker.
     *
     * @param updates whether the action is DO UPDATE
     * @param store runs the insert on a worker, and says whether it has stored the row
     * @return the worker where that has met a conflict; or null, if it has stored the row or had no need to run
     */
    @Nullable
    Server speculate(
            SteppedWrite write, String arbiter, boolean updates, String row, Server owner, Predicate<Server> store);

    /** @param batches all of the rows that one stage has written. It may go through them several times */
    void afterRows(SteppedWrite write, Iterable<List<Change>> batches);

    void afterStatement(SteppedWrite write);

    /** Whether it has events, which no second try of the statement may add again. */
    boolean hasEvents();

    /** Fires the events, and leaves to the transaction those that are deferred. */
    void finish();
}
