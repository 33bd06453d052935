package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.session.RunningQueries;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.model.SqlError;
import io.howdah.node.ShutdownGrace;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Ends a coordinator's work while its port is still open, since a transaction needs further calls to finish. */
@Component
@EnableConfigurationProperties(ShutdownGrace.class)
final class CoordinatorShutdown {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorShutdown.class);

    /** What the web server then gives to replies that are still on their way. */
    private static final Duration LAST_BYTES = Duration.ofSeconds(2);

    private final ApplicationContext context;
    private final ShutdownGrace grace;
    private final OpenSessions sessions;
    private final RunningQueries queries;
    private final Transactions transactions;
    private final Forwarding forwarding;
    private final Coordinators coordinators;

    CoordinatorShutdown(
            ApplicationContext context,
            ShutdownGrace grace,
            OpenSessions sessions,
            RunningQueries queries,
            Transactions transactions,
            Forwarding forwarding,
            Coordinators coordinators) {
        this.context = context;
        this.grace = grace;
        this.sessions = sessions;
        this.queries = queries;
        this.transactions = transactions;
        this.forwarding = forwarding;
        this.coordinators = coordinators;
    }

    @EventListener
    @Order(ShutdownGrace.ORDER)
    void stop(ContextClosedEvent event) {
        // The management port has a context of its own, whose closing is heard here too.
        if (!event.getApplicationContext().equals(context)) {
            return;
        }
        sessions.refuseNewWork();
        LOG.info(
                "Stopping, once {} open transactions have ended",
                transactions.open().size());
        if (!grace.await(this::isIdle)) {
            LOG.warn(
                    "Rolling back {} transactions that did not end in time",
                    transactions.open().size());
            SqlError reason = new SqlError("57P01", "canceling statement because its coordinator is stopping");
            queries.list(Caller.ADMIN).forEach(query -> query.cancellation().cancel(reason));
            forwarding.cancelAll();
            sessions.closeAll();
            if (!ShutdownGrace.awaitBriefly(this::isIdle)) {
                LOG.warn(
                        "Leaving {} transactions to recovery",
                        transactions.open().size());
            }
        }
        coordinators.leave();
        context.getBean(DefaultLifecycleProcessor.class).setTimeoutPerShutdownPhase(LAST_BYTES.toMillis());
    }

    private boolean isIdle() {
        return queries.list(Caller.ADMIN).isEmpty() && transactions.open().isEmpty() && forwarding.isIdle();
    }
}
