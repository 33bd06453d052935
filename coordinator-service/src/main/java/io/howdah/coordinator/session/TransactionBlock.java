package io.howdah.coordinator.session;

import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.session.cursor.Cursors;
import io.howdah.coordinator.session.listen.Listener;
import io.howdah.coordinator.session.trigger.DeferredEvents;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a session stands between BEGIN and COMMIT. Outside a block, a transaction lasts for one request. */
final class TransactionBlock {
    private final Transactions transactions;
    private final SessionState state;
    private final Cursors cursors;
    private final Listener listener;
    private final DeferredEvents deferred = new DeferredEvents();
    private Cancellation cancellation = new Cancellation();
    private @Nullable Transaction transaction;
    private boolean explicit;
    private boolean failed;

    TransactionBlock(Transactions transactions, SessionState state, Cursors cursors, Listener listener) {
        this.transactions = transactions;
        this.state = state;
        this.cursors = cursors;
        this.listener = listener;
    }

    Listener listener() {
        return listener;
    }

    DeferredEvents deferred() {
        return deferred;
    }

    void serve(Cancellation request) {
        cancellation = request;
        if (transaction != null) {
            transaction.serve(request);
        }
    }

    Cancellation cancellation() {
        return cancellation;
    }

    boolean isExplicit() {
        return explicit;
    }

    boolean isOpen() {
        return transaction != null;
    }

    int savepointDepth() {
        return transaction == null ? 0 : transaction.savepointDepth();
    }

    BlockState state() {
        if (!explicit) {
            return BlockState.NONE;
        }
        return failed ? BlockState.FAILED : BlockState.OPEN;
    }

    /** The transaction that the next statement runs in. {@code alone} says that no other will. */
    Transaction forStatement(boolean alone) {
        if (failed) {
            throw aborted();
        }
        if (transaction == null) {
            transaction = transactions.begin(state, alone, cancellation);
        }
        return transaction;
    }

    static SqlError aborted() {
        return new SqlError(
                SqlState.IN_FAILED_SQL_TRANSACTION,
                "current transaction is aborted, commands ignored until end of transaction block");
    }

    /** Runs a look-up in the open transaction or else in one that ends with it, so that the next statement can be alone. */
    <T> T aside(Function<Transaction, T> work) {
        boolean own = transaction == null;
        T result = work.apply(forStatement(false));
        if (own) {
            rollBack();
        }
        return result;
    }

    void warn(String sqlState, String message) {
        state.activity().notice(new ServerNotice("WARNING", new SqlError(sqlState, message).fields()));
    }

    Transaction begin() {
        Transaction begun = forStatement(false);
        explicit = true;
        return begun;
    }

    /** The block's transaction, failed or not. */
    Transaction require(String command) {
        if (!explicit || transaction == null) {
            throw new SqlError(SqlState.NO_ACTIVE_SQL_TRANSACTION, command + " can only be used in transaction blocks");
        }
        return transaction;
    }

    void rollBackTo(String savepoint) {
        Transaction open = require("ROLLBACK TO SAVEPOINT");
        open.rollBackTo(savepoint);
        cursors.dropRolledBack(open);
        listener.afterRollbackTo(open.savepointDepth());
        deferred.afterRollbackTo(open.savepointDepth());
        failed = false;
    }

    void release(String savepoint) {
        require("RELEASE SAVEPOINT");
        Transaction open = forStatement(false);
        open.release(savepoint);
        afterRelease(open);
    }

    private void afterRelease(Transaction open) {
        cursors.afterRelease(open);
        listener.afterRelease(open.savepointDepth());
        deferred.afterRelease(open.savepointDepth());
    }

    /** Runs work that is undone if it fails, with the cursors that it has opened, as an exception handler's block is. */
    <T> T attempt(Supplier<T> work) {
        Transaction open = forStatement(false);
        open.endInnerStatement();
        int inside = open.savepointDepth() + 1;
        try {
            T result = open.attempt(work);
            afterRelease(open);
            return result;
        } catch (RuntimeException e) {
            cursors.dropFrom(inside);
            listener.afterRollbackTo(inside);
            deferred.afterRollbackTo(inside);
            throw e;
        }
    }

    /** Leaves the session as a new one is. */
    void discard() {
        listener.leaveAll();
        rollBack();
        cursors.closeAll();
        state.close();
    }

    void endStatement() {
        if (transaction != null && !failed) {
            transaction.endStatement();
        }
    }

    void endRequest() {
        if (!explicit) {
            commit();
        }
    }

    /** As in PostgreSQL, this rolls a failed block back. */
    void commit() {
        Transaction ending = transaction;
        if (failed || ending == null) {
            rollBack();
            return;
        }
        // From here on a failure ends the block.
        explicit = false;
        deferred.beforeCommit();
        cursors.beforeCommit();
        listener.beforeCommit();
        ending.commit();
        listener.afterCommit();
        cursors.afterCommit();
        transaction = null;
    }

    void rollBack() {
        Transaction ending = transaction;
        transaction = null;
        explicit = false;
        failed = false;
        if (ending != null) {
            if (ending.schema().hasChanged()) {
                state.runsCommand(false);
            }
            deferred.clear();
            listener.afterRollback();
            cursors.dropUncommitted();
            ending.rollBack();
        }
    }

    void fail() {
        if (!explicit) {
            rollBack();
        } else if (!failed && transaction != null) {
            failed = true;
            cursors.dropRolledBack(transaction);
            transaction.fail();
        }
    }
}
