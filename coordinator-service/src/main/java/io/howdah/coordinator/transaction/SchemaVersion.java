package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The version of the schema that one transaction sees, and raises on every server if it changes the schema. */
final class SchemaVersion {
    private static final String READ = """
            SELECT version, ARRAY(SELECT id FROM howdah.worker WHERE state <> 'JOINING' ORDER BY id) FROM howdah.schema_version
            """;
    private static final String RAISE = "UPDATE howdah.schema_version SET version = version + 1";

    private final Transaction transaction;
    private final AtomicLong highestCommitted;
    private long lastRead;
    private long raised;
    private @Nullable List<Server> workersAtChange;
    private @Nullable List<Server> workersLastRead;

    /** @param highestCommitted the highest that this coordinator has seen committed */
    SchemaVersion(Transaction transaction, AtomicLong highestCommitted) {
        this.transaction = transaction;
        this.highestCommitted = highestCommitted;
    }

    long expected() {
        return transaction.characteristics().isolation().keepsSnapshot() ? lastRead : highestCommitted.get();
    }

    long read() {
        Row row = query();
        lastRead = row.number(0);
        workersLastRead = row.list(1).stream()
                .map(worker -> new Server(Integer.parseInt(worker)))
                .toList();
        if (lastRead > highestCommitted.get()) {
            transaction.layout().catchUp();
        }
        highestCommitted.accumulateAndGet(lastRead, Math::max);
        return lastRead;
    }

    List<Server> workers() {
        return workersLastRead == null ? transaction.workers() : workersLastRead;
    }

    void change() {
        if (workersAtChange == null) {
            transaction.cluster().refresh();
            // A worker that joins gets its schema from another, so there must be one from the first object on.
            if (transaction.workers().isEmpty()) {
                throw new SqlError("57P03", "the cluster has no workers yet")
                        .withHint("Try again when one has joined. GET /v1/workers lists them.");
            }
            workersAtChange = transaction.workers();
        }
    }

    boolean hasChanged() {
        return workersAtChange != null;
    }

    void beforeCommit() {
        if (!hasChanged()) {
            return;
        }
        transaction.asSystem(Server.CATALOG, RAISE);
        raised = query().number(0);
        transaction.cluster().refresh();
        if (!transaction.workers().equals(workersAtChange)) {
            throw new SqlError(
                    SqlState.SERIALIZATION_FAILURE, "the workers changed while the schema was being changed");
        }
        transaction.inParallel(transaction.workers(), worker -> transaction.asSystem(worker, RAISE));
    }

    void afterCommit() {
        highestCommitted.accumulateAndGet(raised, Math::max);
    }

    private Row query() {
        return Steps.rows(transaction.call(Server.CATALOG, List.of(Steps.execute(READ))))
                .getFirst();
    }
}
