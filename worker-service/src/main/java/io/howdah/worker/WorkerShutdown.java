package io.howdah.worker;

import io.howdah.node.Node;
import io.howdah.node.ShutdownGrace;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Ends a worker's transactions while its port is still open, since they need further calls to finish. */
@Component
@EnableConfigurationProperties(ShutdownGrace.class)
final class WorkerShutdown {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerShutdown.class);

    private final ShutdownGrace grace;
    private final Node node;

    WorkerShutdown(ShutdownGrace grace, Node node) {
        this.grace = grace;
        this.node = node;
    }

    /** What is still open afterwards rolls back as its stream is cut. */
    @EventListener(ContextClosedEvent.class)
    @Order(ShutdownGrace.ORDER)
    void stop() {
        node.refuseNewTransactions();
        LOG.info("Stopping, once {} leases have ended", node.leaseCount());
        if (!grace.await(() -> node.leaseCount() == 0)) {
            LOG.warn("Rolling back {} leases that did not end in time", node.leaseCount());
        }
        node.prepared().refuseMore();
        if (!ShutdownGrace.awaitBriefly(node.prepared()::noneIsOwned)) {
            LOG.warn("Leaving prepared transactions to recovery");
        }
    }
}
