package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Membership;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.SchemaVersion;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.List;

/** Compares the users' permanent objects on the catalog with those on the workers, as this transaction sees them. */
final class Fingerprint {
    /** The workers spell the time in their own way: see {@link WorkerClock}. */
    private static final String DIGEST = """
            SELECT count(*), sum(hashtextextended(
                CASE WHEN object ~ '^(policy|constraint) ' THEN howdah.without_clock(replace(object, '"', '')) ELSE object END COLLATE "C", 0))
            FROM howdah.schema_objects($1) object
            """;

    private static final String LOCKED_TABLES = """
            SELECT array_agg(DISTINCT format('%I.%I', nspname, relname)) FROM howdah.locked_relation
            LEFT JOIN pg_index ON indexrelid = relation
            JOIN pg_class c ON c.oid = coalesce(indrelid, relation) JOIN pg_namespace n ON n.oid = relnamespace
            """;
    private static final int ATTEMPTS = 100;

    private Fingerprint() {}

    static boolean matchesWorkers(Links links) {
        return matches(links, links.workers());
    }

    /** Enough where the workers have not been sent anything that could make them differ among themselves. */
    static boolean matchesAWorker(Links links) {
        if (links.workers().isEmpty()) {
            // The first to join will have nothing.
            return !links.query(Server.CATALOG, Membership.HAS_SCHEMA)
                    .getFirst()
                    .flag(0);
        }
        return matches(links, links.workers().stream().limit(1).toList());
    }

    private static boolean matches(Links links, List<Server> workers) {
        List<Server> servers = new ArrayList<>(List.of(Server.CATALOG));
        servers.addAll(workers);
        String locked = Quote.array(
                links.fixedQuery(Server.CATALOG, LOCKED_TABLES).getFirst().list(0));
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long version = SchemaVersion.committed(links);
            if (links.inParallel(servers, server -> links.query(server, DIGEST, locked)).stream()
                            .distinct()
                            .count()
                    == 1) {
                return true;
            }
            // Otherwise the difference may be another transaction's DDL, which committed between the readings.
            if (SchemaVersion.committed(links) == version) {
                return false;
            }
        }
        throw new SqlError(SqlState.SERIALIZATION_FAILURE, "other transactions keep changing the schema");
    }
}
