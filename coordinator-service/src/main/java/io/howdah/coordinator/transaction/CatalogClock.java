package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.Steps;
import org.jspecify.annotations.Nullable;

/** When a transaction and its present statement began, by the one clock that users' code on every server goes by. */
final class CatalogClock {
    private final Transaction transaction;
    private volatile @Nullable Row times;

    CatalogClock(Transaction transaction) {
        this.transaction = transaction;
    }

    void showTo(Server worker) {
        Row read = read();
        transaction.later(worker, Steps.execute("SET LOCAL howdah.now = " + Quote.literal(read.text(0))));
        transaction.later(worker, Steps.execute("SET LOCAL howdah.statement_time = " + Quote.literal(read.text(1))));
    }

    void endStatement() {
        times = null;
    }

    /** Tasks may ask side by side. */
    private synchronized Row read() {
        Row known = times;
        if (known == null) {
            known = transaction
                    .query(Server.CATALOG, "SELECT pg_catalog.now(), pg_catalog.statement_timestamp()")
                    .getFirst();
            times = known;
        }
        return known;
    }
}
