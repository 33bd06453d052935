package io.howdah.node;

import io.howdah.model.Row;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.ConnectionPool;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a worker remembers of its schema, so that a statement need not ask PostgreSQL. Every transaction that changes the
 * schema's version says so here before it commits, and nothing is remembered from then until it has ended.
 */
public final class KnownSchema {
    private static final String FACTS =
            "SELECT version, EXISTS (SELECT FROM pg_trigger WHERE tgdeferrable) FROM howdah.schema_version";

    private final ConnectionPool system;
    private final Set<String> changers = new HashSet<>();
    private long changes;
    private volatile boolean changing;
    private volatile @Nullable Facts known;

    private record Facts(long version, boolean defers) {}

    KnownSchema(ConnectionPool system) {
        this.system = system;
    }

    /** The newest that has committed. */
    public long version() {
        return facts().version;
    }

    /** Whether any transaction could have a check that waits for its commit. */
    public boolean mayDefer() {
        return changing || facts().defers;
    }

    public synchronized void changedBy(String transaction) {
        changers.add(transaction);
        changing = true;
        forget();
    }

    /** The transaction has committed or rolled back here. */
    public void ended(String transaction) {
        if (changing) {
            synchronized (this) {
                if (changers.remove(transaction)) {
                    forget();
                    changing = !changers.isEmpty();
                }
            }
        }
    }

    /** For when the server may have been replaced. */
    synchronized void forget() {
        changes++;
        known = null;
    }

    private Facts facts() {
        Facts facts = known;
        if (facts != null) {
            return facts;
        }
        long before = changes();
        try (Backend backend = system.borrow()) {
            Row row = backend.rows(FACTS).getFirst();
            facts = new Facts(row.number(0), row.flag(1));
        }
        synchronized (this) {
            known = changes == before && !changing ? facts : null;
        }
        return facts;
    }

    private synchronized long changes() {
        return changes;
    }
}
