package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.monitor.CountedAs;
import io.howdah.coordinator.cluster.monitor.StatementKind;
import io.howdah.coordinator.cluster.monitor.StatementMonitor;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.session.listen.Listener;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.ClientEncoding;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import io.howdah.sql.tree.Fact;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * What a client holds between calls: settings, a transaction and cursors. It serves one call at a time. Within
 * {@link #serve}, a front door takes the steps of PostgreSQL's extended protocol: parse, describe, bind, execute and sync.
 */
public final class Session implements AutoCloseable {
    private final ClientProcess process;
    private final SessionState state;
    private final TransactionBlock block;
    private final Dispatcher dispatcher;
    private final ParseCache parsed;
    private final Limits limits;
    private final StatementMonitor monitor;
    private final boolean lasting;
    private long lastSequence = Long.MIN_VALUE;

    Session(
            ClientProcess process,
            SessionState state,
            TransactionBlock block,
            Dispatcher dispatcher,
            ParseCache parsed,
            Limits limits,
            StatementMonitor monitor,
            boolean lasting) {
        this.process = process;
        this.state = state;
        this.block = block;
        this.dispatcher = dispatcher;
        state.activity().lists(Fact.Of.PREPARED, dispatcher.prepared()::list);
        dispatcher.offerTo(state);
        this.parsed = parsed;
        this.limits = limits;
        this.monitor = monitor;
        this.lasting = lasting;
    }

    public String loginRole() {
        return state.loginRole();
    }

    public ClientProcess process() {
        return process;
    }

    /** Names the request that the next call serves, for the workers' logs. */
    public Session serving(String queryId) {
        state.activity().serve(queryId);
        return this;
    }

    /** Refuses a call whose number has not risen, and leaves the transaction as it is. */
    public void requireRising(long sequence) {
        if (sequence <= lastSequence) {
            throw new SqlError(
                            SqlState.TRANSACTION_RESOLUTION_UNKNOWN, "this call has come before, and was not run again")
                    .withDetail("Its sequence is " + sequence + ", and the session has had " + lastSequence + ".")
                    .withHint("The first reply was lost. The call may or may not have taken effect.");
        }
        lastSequence = sequence;
    }

    /** Gives the script's statements. PostgreSQL has analysed none of them yet. */
    public List<ParseCache.Parsed> parse(String sql) {
        if (sql.length() > limits.statementSize().toBytes()) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "the statement is too long")
                    .withHint("The limit, howdah.limits.statement-size, is "
                            + limits.statementSize().toBytes() + " bytes.");
        }
        if (sql.indexOf('\0') >= 0) {
            throw new SqlError("22021", "invalid byte sequence for encoding \"UTF8\": 0x00");
        }
        List<ParseCache.Parsed> statements = parsed.parse(sql);
        if (statements.size() > 1 && blockState() != BlockState.FAILED) {
            ScriptSyntax.afterFirstCommit(sql, statements)
                    .ifPresent(rest -> inspect(links -> ScriptSyntax.check(links, rest)));
        }
        return statements;
    }

    /** @param types an OID for each of the first parameters, or 0 to have it inferred */
    public Description describe(TypedStatement statement, List<Integer> types) {
        return describer().describe(statement, types).description();
    }

    Describer describer() {
        return dispatcher.describer();
    }

    /** Describes the statement, and keeps it under a name. */
    public void prepare(String name, String sql, ParsedStatement statement) {
        statement.describe(this);
        dispatcher.prepared().add(name, sql, false, statement);
    }

    public ParsedStatement prepared(String name) {
        return dispatcher.prepared().find(name);
    }

    public void deallocate(String name) {
        dispatcher.prepared().remove(name);
    }

    /** The command tag that the statement will have if it runs now, without a count. */
    public String tag(TypedStatement statement) {
        return switch (statement) {
            case TypedStatement.Execute execute ->
                prepared(new Words(execute.tokens(), 1).name()).statement().tag();
            case TypedStatement.Control control
            when control.startsOrEnds() && blockState() == BlockState.FAILED -> "ROLLBACK";
            default -> statement.tag();
        };
    }

    /** Asks the catalog something that leaves no trace. */
    public <T> T inspect(Function<Links, T> question) {
        return block.aside(transaction -> transaction.links().inspect(() -> question.apply(transaction.links())));
    }

    /** Whether the statement is a FETCH from a BINARY cursor. */
    public boolean fetchesBinary(TypedStatement statement) {
        return statement instanceof TypedStatement.CursorUse use
                && use.verb() == TypedStatement.CursorUse.Verb.FETCH
                && block.aside(transaction -> dispatcher.cursors().isBinary(use, transaction.links()));
    }

    /** In a block that has failed, refuses any statement but one that ends it. */
    public void requireUsableFor(TypedStatement statement) {
        if (blockState() == BlockState.FAILED
                && !(statement instanceof TypedStatement.Empty)
                && !(statement instanceof TypedStatement.Control control && control.mendsFailure())) {
            throw TransactionBlock.aborted();
        }
    }

    /** Closes a cursor, if there is one of this name. */
    public void closeCursor(String name) {
        if (!dispatcher.cursors().closeOwn(name) && holdsTransaction() && blockState() != BlockState.FAILED) {
            inspect(links -> links.query(Server.CATALOG, "SELECT howdah.close_cursor($1)", name));
        }
    }

    /** Gives a new session the settings that RESET will come back to, and has it pass on notices. */
    public void start(Map<String, String> given, Consumer<ServerNotice> listener) {
        Map<String, String> settings = new LinkedHashMap<>(given);
        String encoding = settings.remove("client_encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("UTF8")) {
            settings.put(EncodingSetting.STORED_AS, inspect(links -> EncodingSetting.checked(encoding, links)));
        }
        if (!settings.isEmpty()) {
            state.watch(settings.keySet().stream()
                    .filter(name -> name.contains("."))
                    .toList());
            Transaction transaction = block.forStatement(false);
            transaction.start();

            transaction
                    .settings()
                    .set(settings.entrySet().stream()
                            .map(each -> "pg_catalog.set_config(" + Quote.literal(each.getKey()) + ", "
                                    + Quote.literal(each.getValue()) + ", false)")
                            .collect(Collectors.joining(", ", "SELECT ", "")));
            sync();
            state.keepAsDefaults();
        }
        state.activity().sendNoticesTo(listener);
    }

    /** Those that differ from PostgreSQL's own defaults, and maybe others. */
    public Map<String, String> settings() {
        return state.settings();
    }

    /** How long the session's settings let it be idle now; zero for no limit. */
    public Duration idleTimeout() {
        return StatementTimer.duration(
                settings(), inTransaction() ? "idle_in_transaction_session_timeout" : "idle_session_timeout");
    }

    public void requireIsoDates() {
        state.requireIsoDates();
    }

    public ClientEncoding encoding() {
        return EncodingSetting.in(settings());
    }

    /** @param alone whether a {@link #sync} comes both before and after it */
    public Portal bind(TypedStatement statement, List<Argument> arguments, boolean alone) {
        if (statement.tokens().depth() > limits.statementNesting()) {
            throw new SqlError(SqlState.STATEMENT_TOO_COMPLEX, "the statement is nested too deeply")
                    .withHint(
                            "The limit, howdah.limits.statement-nesting, is " + limits.statementNesting() + " levels.");
        }
        return new Portal(statement, arguments, alone);
    }

    /** The reader must read the result to its end, and may then {@link #sync}. Its time counts as the statement's. */
    public void execute(Portal portal, Consumer<Result> reader) {
        execute(portal, CountedAs.callOf(portal.tokens()), reader);
    }

    /** The same, for a statement that stands in for the client's. */
    public void execute(Portal portal, CountedAs counted, Consumer<Result> reader) {
        monitor.watch(
                state.activity(), portal.tokens().sql(), counted, () -> runToEnd(portal, reader), Long::longValue);
    }

    /** Returns the row count. */
    private long runToEnd(Portal portal, Consumer<Result> reader) {
        try (StatementTimer timer = StatementTimer.start(state, block.cancellation());
                Result result = run(portal)) {
            if (block.isOpen()) {
                dispatcher
                        .kept()
                        .afterStatement(
                                portal.tokens(), () -> block.forStatement(false).links());
            }
            reader.accept(result);
            block.endStatement();
            return result.rowCount();
        }
    }

    private Result run(Portal portal) {
        if (portal.statement() instanceof DataStatement) {
            return dispatcher.run(portal);
        }
        state.runsCommand(true);
        try {
            return dispatcher.run(portal);
        } finally {
            state.runsCommand(false);
        }
    }

    /** Commits what has run since the last call, unless a transaction block is open. */
    public void sync() {
        block.endStatement();
        if (!lasting && block.isExplicit()) {
            throw new SqlError(SqlState.ACTIVE_SQL_TRANSACTION, "the transaction was left open, and is rolled back")
                    .withHint("End it with COMMIT in the same request, or open a session to hold it between requests.");
        }
        block.endRequest();
    }

    /** Runs work as one statement: inside the open transaction, or in one of its own that is then committed. */
    public <T> T runStatement(Cancellation cancellation, Function<Transaction, T> work) {
        return serve(cancellation, () -> asStatement(work, this::sync));
    }

    private <T> T asStatement(Function<Transaction, T> work, Runnable then) {
        Transaction transaction = block.forStatement(false);
        transaction.start();
        T result;
        try (StatementTimer timer = StatementTimer.start(state, block.cancellation())) {
            state.runsCommand(true);
            result = work.apply(transaction);
        } finally {
            state.runsCommand(false);
        }
        block.endStatement();
        then.run();
        return result;
    }

    /**
     * Like {@link #execute}, for a load that logs know as {@code sql}.
     *
     * @param then may {@link #sync}
     */
    public <T> T load(Tokens sql, Function<Transaction, T> work, ToLongFunction<T> rowCount, Runnable then) {
        return monitor.watch(
                state.activity(),
                sql.sql(),
                CountedAs.callOf(sql),
                () -> {
                    state.requireIsoDates();
                    state.activity().runs(StatementKind.LOAD, () -> QueryStats.NONE);
                    return asStatement(work, then);
                },
                rowCount);
    }

    /** Whether a transaction block is open, failed or not. */
    public boolean inTransaction() {
        return block.isExplicit();
    }

    /** Whether a block is open, or statements wait for their {@link #sync}. */
    public boolean holdsTransaction() {
        return block.isOpen();
    }

    /** Whether its temporary tables, advisory locks or settings went with a broken connection. */
    public boolean isLost() {
        return state.isLost() || dispatcher.kept().wasEvicted();
    }

    void whenIdle() {
        if (!holdsTransaction()) {
            dispatcher.kept().whenIdle();
        }
    }

    public Listener listener() {
        return block.listener();
    }

    public int savepointDepth() {
        return block.savepointDepth();
    }

    public BlockState blockState() {
        return block.state();
    }

    /** Like {@link #serve(Cancellation, Supplier)}, for a call that wants its notices. */
    public <T> T serve(Cancellation cancellation, Consumer<ServerNotice> listener, Supplier<T> work) {
        Consumer<ServerNotice> before = state.activity().sendNoticesTo(listener);
        try {
            return serve(cancellation, work);
        } finally {
            state.activity().sendNoticesTo(before);
        }
    }

    /** Runs one call. If it throws, its transaction fails. */
    public <T> T serve(Cancellation cancellation, Supplier<T> work) {
        if (isLost()) {
            block.rollBack();
            throw new SqlError(SqlState.CONNECTION_FAILURE, "the session lost its connection to the catalog")
                    .withHint("Its temporary tables, advisory locks and settings are gone. Open a new session.");
        }
        return serveEvenIfLost(cancellation, work);
    }

    /** For a call that only closes the exchange of a transaction that has ended. An error would deny its commit. */
    public <T> T serveEvenIfLost(Cancellation cancellation, Supplier<T> work) {
        block.serve(cancellation);
        process.serve(cancellation);
        boolean succeeded = false;
        try {
            process.checkAlive();
            T result = work.get();
            succeeded = true;
            return result;
        } catch (StackOverflowError e) {
            throw new SqlError(SqlState.STATEMENT_TOO_COMPLEX, "the statement is nested too deeply to plan");
        } finally {
            process.serve(null);
            if (!succeeded) {
                block.fail();
            }
            if (!holdsTransaction()) {
                dispatcher.kept().afterTransaction();
            }
        }
    }

    /** Rolls back what is open. */
    @Override
    public void close() {
        try {
            block.discard();
        } finally {
            process.close();
            state.unpin();
            dispatcher.kept().afterTransaction();
        }
    }
}
