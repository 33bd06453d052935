package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.model.Footprint;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the isolation levels above READ COMMITTED take across servers. */
final class Visibility {
    private final Transaction transaction;
    private final Set<Server> accessed = new HashSet<>();
    private volatile boolean hasSnapshots;

    Visibility(Transaction transaction) {
        this.transaction = transaction;
    }

    /** REPEATABLE READ takes all of its snapshots now. A worker that is down fails only the statements that need it. */
    void start() {
        accessed.clear();
        hasSnapshots = false;
        if (transaction.characteristics().isolation() != Isolation.REPEATABLE_READ) {
            return;
        }
        transaction.call(Server.CATALOG, List.of());
        List<Server> workers = transaction.workers();
        List<Boolean> reached = transaction.inParallel(workers, this::reach);
        List<Server> servers = new ArrayList<>(List.of(Server.CATALOG));
        workers.stream().filter(worker -> reached.get(workers.indexOf(worker))).forEach(servers::add);
        transaction.atOneMoment(servers, server -> List.of(Steps.execute("SELECT 1")));
        hasSnapshots = true;
    }

    /** What a command that reads these rows depends on from the snapshots that it takes. */
    Footprint atNewSnapshots(Footprint reads) {
        if (hasSnapshots) {
            return Footprint.NO_ROWS;
        }
        // A snapshot that is kept also serves the later statements.
        return transaction.characteristics().isolation().keepsSnapshot() ? Footprint.EVERYTHING : reads;
    }

    private boolean reach(Server worker) {
        try {
            // This waits for the commits that are in doubt there.
            transaction.call(worker, List.of());
            return true;
        } catch (SqlError e) {
            transaction.cancellation().check();
            transaction.join(worker).lose(e);
            return false;
        }
    }

    /** No server sees another's conflicts, so SERIALIZABLE keeps to one. */
    void access(Collection<Server> servers) {
        if (transaction.characteristics().isolation() != Isolation.SERIALIZABLE) {
            return;
        }
        if (Stream.concat(accessed.stream(), servers.stream()).distinct().count() > 1) {
            throw SqlError.unsupported(
                    "a SERIALIZABLE transaction cannot span servers",
                    "Keep it to rows with one distribution key, or use REPEATABLE READ.");
        }
        accessed.addAll(servers);
        // Even a reader must commit for PostgreSQL to vouch for what it read.
        servers.forEach(transaction::wrote);
    }
}
