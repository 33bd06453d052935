package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** When a transaction and its present statement began, by the one clock that users' code on every server goes by. */
public final class CatalogClock {
    private final Links links;
    private volatile @Nullable List<String> times;

    /** When the statement began, if that was in an earlier transaction. */
    private volatile @Nullable String earlierStart;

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
        if (times == null) {
            times = List.of(transactionStart, Objects.requireNonNullElse(earlierStart, statementStart));
        }
    }

    public String statementStart() {
        return read().getLast();
    }

    /** For a transaction that a procedure has begun. */
    public void continueStatement(String start) {
        earlierStart = start;
    }

    public void endStatement() {
        times = null;
        earlierStart = null;
    }

    /** Tasks may ask side by side. */
    private synchronized List<String> read() {
        List<String> known = times;
        if (known == null) {
            Row row = links.fixedQuery(Server.CATALOG, "SELECT pg_catalog.now(), pg_catalog.statement_timestamp()")
                    .getFirst();
            known = List.of(row.text(0), Objects.requireNonNullElse(earlierStart, row.text(1)));
            times = known;
        }
        return known;
    }
}
