package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a transaction and its present statement began, by the one clock that users' code on every server goes by. */
public final class CatalogClock {
    private final Links links;
    private volatile @Nullable List<String> times;

    CatalogClock(Links links) {
        this.links = links;
    }

    void showTo(Server worker) {
        List<String> read = read();
        links.later(worker, Op.execute("SET LOCAL howdah.now = " + Quote.literal(read.getFirst())));
        links.later(worker, Op.execute("SET LOCAL howdah.statement_time = " + Quote.literal(read.getLast())));
    }

    /** Takes the times from a query of the statement's own. */
    public void set(String transactionStart, String statementStart) {
        times = List.of(transactionStart, statementStart);
    }

    public void endStatement() {
        times = null;
    }

    /** Tasks may ask side by side. */
    private synchronized List<String> read() {
        List<String> known = times;
        if (known == null) {
            Row row = links.fixedQuery(Server.CATALOG, "SELECT pg_catalog.now(), pg_catalog.statement_timestamp()")
                    .getFirst();
            known = List.of(row.text(0), row.text(1));
            times = known;
        }
        return known;
    }
}
