package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.Limits;
import io.howdah.coordinator.monitor.StatementKind;
import io.howdah.coordinator.monitor.StatementMonitor;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultSink;
import io.howdah.coordinator.transaction.Cancellation;
import io.howdah.coordinator.transaction.SessionState;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.Script;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a client holds between calls: settings, a transaction and cursors. It serves one call at a time. */
public final class Session implements AutoCloseable {
    private final SessionState state;
    private final TransactionBlock block;
    private final Dispatcher dispatcher;
    private final Limits limits;
    private final StatementMonitor monitor;
    private final boolean lasting;

    Session(
            SessionState state,
            TransactionBlock block,
            Dispatcher dispatcher,
            Limits limits,
            StatementMonitor monitor,
            boolean lasting) {
        this.state = state;
        this.block = block;
        this.dispatcher = dispatcher;
        this.limits = limits;
        this.monitor = monitor;
        this.lasting = lasting;
    }

    /** Names the request that the next call serves, for the workers' logs. */
    public Session serving(String queryId) {
        state.activity().serve(queryId);
        return this;
    }

    /** Runs a request as {@code psql -c} would, and gives the sink its last statement's result. */
    public void run(Request request, Cancellation cancellation, ResultSink sink) {
        serve(cancellation, () -> run(request, Scope.WHOLE, sink));
    }

    /** Runs the requests as one transaction, or inside the open one, and gives the sink a result for each. */
    public void runBatch(List<Request> requests, Cancellation cancellation, ResultSink sink) {
        serve(cancellation, () -> {
            for (int i = 0; i < requests.size(); i++) {
                run(requests.get(i), i == requests.size() - 1 ? Scope.LAST_OF_BATCH : Scope.IN_BATCH, sink);
            }
            return true;
        });
    }

    /** Runs work as one statement: inside the open transaction, or in one of its own that is then committed. */
    public <T> T runStatement(Cancellation cancellation, Function<Transaction, T> work) {
        return serve(cancellation, () -> {
            Transaction transaction = block.forStatement(false);
            transaction.start();
            T result;
            try (StatementTimer timer = StatementTimer.start(state, cancellation)) {
                result = work.apply(transaction);
            }
            transaction.endStatement();
            block.endRequest();
            return result;
        });
    }

    /** Like {@link #runStatement}, for a load that logs know as {@code sql}. */
    public <T> T load(Cancellation cancellation, String sql, Function<Transaction, T> work) {
        return monitor.watch(state.activity(), sql, () -> {
            state.activity().runs(StatementKind.LOAD, () -> QueryStats.NONE);
            return runStatement(cancellation, work);
        });
    }

    /** Whether a transaction block is open, failed or not. */
    public boolean inTransaction() {
        return block.isExplicit();
    }

    public BlockState blockState() {
        return block.state();
    }

    private enum Scope {
        WHOLE,
        IN_BATCH,
        LAST_OF_BATCH
    }

    private <T> T serve(Cancellation cancellation, Supplier<T> work) {
        if (state.isLost()) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "the session lost its connection to the catalog")
                    .withHint("Its temporary tables, advisory locks and settings are gone. Open a new session.");
        }
        block.serve(cancellation);
        boolean succeeded = false;
        try {
            T result = work.get();
            succeeded = true;
            return result;
        } catch (StackOverflowError e) {
            throw new SqlError(SqlState.STATEMENT_TOO_COMPLEX, "the statement is nested too deeply to plan");
        } finally {
            if (!succeeded) {
                block.fail();
            }
        }
    }

    private boolean run(Request request, Scope scope, ResultSink sink) {
        List<Script.Part> parts = split(request);
        if (parts.isEmpty()) {
            deliver(Result.none(), scope != Scope.IN_BATCH, sink);
        }
        for (int i = 0; i < parts.size(); i++) {
            Script.Part part = parts.get(i);
            Statement statement =
                    new Statement(tokens(part, scope), request.arguments(), scope == Scope.WHOLE && parts.size() == 1);
            boolean answers = i == parts.size() - 1;
            try {
                monitor.watch(state.activity(), part.sql(), () -> run(statement, answers, scope, sink));
            } catch (SqlError e) {
                int position = e.failure().getPosition();
                throw position == 0
                        ? e
                        : e.withPosition(position + request.sql().codePointCount(0, part.offset()));
            }
        }
        return true;
    }

    /** @param answers whether its result is the request's */
    private boolean run(Statement statement, boolean answers, Scope scope, ResultSink sink) {
        try (StatementTimer timer = StatementTimer.start(state, block.cancellation());
                Result result = dispatcher.run(statement)) {
            if (answers) {
                deliver(result, scope != Scope.IN_BATCH, sink);
            } else {
                result.drain();
                block.endStatement();
            }
        }
        return true;
    }

    private List<Script.Part> split(Request request) {
        if (request.sql().length() > limits.statementSize().toBytes()) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "the statement is too long")
                    .withHint("The limit, howdah.limits.statement-size, is "
                            + limits.statementSize().toBytes() + " bytes.");
        }
        if (request.sql().indexOf('\0') >= 0) {
            throw new SqlError("22021", "invalid byte sequence for encoding \"UTF8\": 0x00");
        }
        List<Script.Part> parts = Script.split(request.sql());
        if (parts.size() > 1 && !request.arguments().isEmpty()) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement")
                    .withHint("Send statements with parameters as a batch.");
        }
        return parts;
    }

    private Tokens tokens(Script.Part part, Scope scope) {
        Tokens tokens = new Tokens(part.sql());
        if (tokens.depth() > limits.statementNesting()) {
            throw new SqlError(SqlState.STATEMENT_TOO_COMPLEX, "the statement is nested too deeply")
                    .withHint(
                            "The limit, howdah.limits.statement-nesting, is " + limits.statementNesting() + " levels.");
        }
        if (scope != Scope.WHOLE && TransactionControl.startsOrEnds(tokens)) {
            throw new SqlError(SqlState.ACTIVE_SQL_TRANSACTION, "a batch cannot start or end a transaction")
                    .withHint("A batch is all or nothing. For its isolation level, start it with SET TRANSACTION.");
        }
        return tokens;
    }

    /** Streams the rows, unless a commit is still to come that could make them untrue. */
    private void deliver(Result result, boolean last, ResultSink sink) {
        if (result.wrote()) {
            try (Spool spool = new Spool()) {
                for (RowBatch rows = result.next(); rows != null; rows = result.next()) {
                    spool.add(rows);
                }
                finish(last);
                sink.columns(result.columns());
                spool.forEach(sink::rows);
            }
        } else {
            RowBatch rows = result.next();
            sink.columns(result.columns());
            for (; rows != null; rows = result.next()) {
                sink.rows(rows);
            }
            finish(last);
        }
        sink.end(result.rowCount(), result.stats());
    }

    private void finish(boolean last) {
        block.endStatement();
        if (last && !lasting && block.isExplicit()) {
            throw new SqlError(SqlState.ACTIVE_SQL_TRANSACTION, "the transaction was left open, and is rolled back")
                    .withHint("End it with COMMIT in the same request, or open a session to hold it between requests.");
        }
        if (last) {
            block.endRequest();
        }
    }

    /** Rolls back what is open. */
    @Override
    public void close() {
        block.discard();
    }
}
