package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.cluster.monitor.StatementMonitor;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.execution.explain.Explainer;
import io.howdah.coordinator.schema.ddl.SchemaStatements;
import io.howdah.coordinator.schema.foreign.ForeignStatements;
import io.howdah.coordinator.session.cursor.Cursors;
import io.howdah.coordinator.session.listen.Listener;
import io.howdah.coordinator.session.listen.Notifications;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.sql.tree.Fact;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Puts sessions together. One holds no connection until it has work. */
@Component
public final class SessionFactory {
    private final Transactions transactions;
    private final QueryEngine queries;
    private final SchemaStatements schema;
    private final Explainer explainer;
    private final ForeignStatements foreign;
    private final ClientProcesses processes;
    private final Notifications notifications;
    private final ClusterUsage usage;
    private final Limits limits;
    private final StatementMonitor monitor;
    private final ParseCache parsed = new ParseCache();
    private final Describer.Memory descriptions = new Describer.Memory();

    SessionFactory(
            Transactions transactions,
            QueryEngine queries,
            SchemaStatements schema,
            Explainer explainer,
            ForeignStatements foreign,
            Limits limits,
            StatementMonitor monitor,
            Notifications notifications,
            ClientProcesses processes,
            ClusterUsage usage) {
        this.usage = usage;
        this.processes = processes;
        this.notifications = notifications;
        this.foreign = foreign;
        this.transactions = transactions;
        this.queries = queries;
        this.schema = schema;
        this.explainer = explainer;
        this.limits = limits;
        this.monitor = monitor;
    }

    /** @param lasting whether the session outlives one request */
    public Session open(boolean lasting, Caller owner) {
        return open(lasting, owner, null);
    }

    /** @param places where it must find room to keep a connection; null if it may always */
    Session open(boolean lasting, Caller owner, @Nullable Semaphore places) {
        SessionState state = transactions.newSession(lasting, owner.account(), owner.settings());
        if (owner.equals(Caller.ADMIN)) {
            state.grantAdmin();
        }
        Cursors cursors = new Cursors();
        state.activity().lists(Fact.Of.CURSORS, cursors::list);
        usage.offerTo(state, owner);
        TransactionBlock block =
                new TransactionBlock(transactions, state, cursors, new Listener(notifications, state.activity()));
        return new Session(
                processes.open(owner, state, block),
                state,
                block,
                new Dispatcher(
                        block,
                        cursors,
                        queries,
                        schema,
                        explainer,
                        foreign,
                        new KeptConnection(state, places, limits.sessions()),
                        descriptions),
                parsed,
                limits,
                monitor,
                lasting);
    }
}
