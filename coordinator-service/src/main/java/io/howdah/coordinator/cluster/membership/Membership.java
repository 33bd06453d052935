package io.howdah.coordinator.cluster.membership;

import static java.util.stream.Collectors.joining;

import io.howdah.coordinator.cluster.membership.ServerNeeds.Lack;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Records workers, once they are shown to be fit. */
@Component
public final class Membership {
    /** The SQLSTATE for a worker that asks to come back after it was removed. */
    public static final String WAS_REMOVED = "08004";

    /** What must be alike everywhere for a statement to mean the same on every server. */
    private static final String TRAITS = """
            SELECT format('PostgreSQL %s, encoding %s, collation %s/%s/%s, character classes %s',
                current_setting('server_version_num')::int / 10000, pg_encoding_to_char(encoding),
                datlocprovider, datcollate, datlocale, datctype)
            FROM pg_database WHERE datname = current_database()
            """;

    /** The library behind the default collation, and behind the others of each kind. Their order changes with it. */
    private static final String COLLATION_VERSIONS = """
            SELECT * FROM (
                SELECT 'the default collation', pg_database_collation_actual_version(oid)
                FROM pg_database WHERE datname = current_database()
                UNION ALL
                SELECT 'ICU', pg_collation_actual_version(oid) FROM pg_collation WHERE collname = 'und-x-icu'
                UNION ALL (
                SELECT 'the C library', pg_collation_actual_version(oid) FROM pg_collation
                WHERE collprovider = 'c' AND collversion IS NOT NULL LIMIT 1)
            ) library (name, version) WHERE version IS NOT NULL
            """;

    /** Whether a database has anything beyond what a new one has. */
    public static final String HAS_SCHEMA = """
            SELECT EXISTS (
              SELECT FROM howdah.schema_objects('{}') o WHERE o <> 'schema public' AND o NOT LIKE 'extension (plpgsql,%')
            """;

    private static final String HAS_SHARDS = "SELECT EXISTS (SELECT FROM howdah.shard)";

    private final Cluster cluster;
    private final ServerNeeds needs;
    private final WorkerRepository repository;
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;

    Membership(
            Cluster cluster,
            ServerNeeds needs,
            WorkerRepository repository,
            JdbcClient jdbc,
            TransactionTemplate transactions) {
        this.cluster = cluster;
        this.needs = needs;
        this.repository = repository;
        this.jdbc = jdbc;
        this.transactions = transactions;
    }

    /** Who asks for a worker to be added. */
    public enum Sponsor {
        ADMINISTRATOR,
        WORKER
    }

    /** Adds a worker as joining or, if one has this name, records its new address. */
    public Worker register(String name, String address, Sponsor sponsor) {
        Worker.requireValid(name, address);
        Worker candidate = new Worker(0, name, address, Worker.State.JOINING);
        requireSameTraits(candidate);
        Worker joined = transactions.execute(status -> {
            // One at a time, so that a database cannot come in under two names.
            jdbc.sql("LOCK howdah.worker IN SHARE UPDATE EXCLUSIVE MODE").update();
            Optional<Worker> known = repository.findByName(name);
            // After that look, since a removal does not wait for the lock.
            if (sponsor == Sponsor.WORKER) {
                refuseIfRemoved(candidate);
            }
            boolean isMember = known.isPresent() && known.get().state() != Worker.State.JOINING;
            refuseFor(candidate, isMember ? needs.lacksToReturn(candidate) : needs.lacksToJoin(candidate));
            return known.isPresent() ? readdress(known.get(), candidate) : add(candidate);
        });
        cluster.refresh();
        return Objects.requireNonNull(joined);
    }

    private void requireSameTraits(Worker candidate) {
        String wanted = cluster.administer(Server.CATALOG, TRAITS).getFirst().text(0);
        String found = cluster.administer(candidate, TRAITS).getFirst().text(0);
        if (!found.equals(wanted)) {
            throw refusal(candidate, "its database differs from the catalog's")
                    .withDetail("It has " + found + ". The catalog has " + wanted + ".");
        }
    }

    /** Names them all at once, so that one visit to the server mends it. */
    private static void refuseFor(Worker candidate, List<Lack> lacks) {
        if (!lacks.isEmpty()) {
            throw refusal(candidate, lacks.stream().map(Lack::reason).collect(joining("; ")))
                    .withHint(lacks.stream().map(Lack::remedy).collect(joining("\n", "On its PostgreSQL:\n", "")));
        }
    }

    private void requireSameCollations(Worker candidate) {
        List<Row> found = cluster.administer(candidate, COLLATION_VERSIONS);
        for (Row wanted : cluster.administer(Server.CATALOG, COLLATION_VERSIONS)) {
            for (Row other : found) {
                if (other.text(0).equals(wanted.text(0)) && !other.text(1).equals(wanted.text(1))) {
                    throw refusal(candidate, "it may sort text in another order than the catalog")
                            .withDetail("Its version of %s is %s. The catalog's is %s."
                                    .formatted(wanted.text(0), other.text(1), wanted.text(1)))
                            .withHint("Run every server from the same image.");
                }
            }
        }
    }

    private void refuseIfRemoved(Worker candidate) {
        for (Row identity : identity(candidate)) {
            if (isOurs(identity)
                    && !jdbc.sql("SELECT id FROM howdah.removed_worker WHERE id = ?")
                            .param(identity.integer(1))
                            .query()
                            .listOfRows()
                            .isEmpty()) {
                throw new SqlError(WAS_REMOVED, "worker \"" + candidate.name() + "\" was removed from the cluster")
                        .withHint("Add it with `howdah workers add`, or start it with an empty database.");
            }
        }
    }

    private Worker readdress(Worker known, Worker candidate) {
        List<Row> identity = identity(candidate);
        if (identity.isEmpty()
                || !isOurs(identity.getFirst())
                || identity.getFirst().integer(1) != known.id()) {
            throw refusal(candidate, "its database is not the one that joined under this name")
                    .withHint("Give it back its data, or restore a backup. If the member held no shards, remove it.");
        }
        if (!known.address().equals(candidate.address())) {
            jdbc.sql("UPDATE howdah.worker SET address = ? WHERE id = ?")
                    .params(candidate.address(), known.id())
                    .update();
        }
        return new Worker(known.id(), known.name(), candidate.address(), known.state());
    }

    private Worker add(Worker candidate) {
        requireSameCollations(candidate);
        List<Row> marks = identity(candidate);
        for (Row identity : marks) {
            // Our own mark without a worker to match was left by a removal, or by a join that did not commit.
            int id = identity.integer(1);
            if (!isOurs(identity)
                    || id == 0
                    || repository.findAllByOrderById().stream().anyMatch(w -> w.id() == id)) {
                throw refusal(candidate, "its database already belongs to a cluster");
            }
        }
        // Joining replaces the database's schema, which must cost nobody any rows.
        if (cluster.administer(candidate, marks.isEmpty() ? HAS_SCHEMA : HAS_SHARDS)
                .getFirst()
                .flag(0)) {
            throw refusal(
                    candidate,
                    marks.isEmpty()
                            ? "its database is not empty"
                            : "it holds shards that the catalog does not know of");
        }
        Worker worker = repository.save(candidate);
        cluster.on(candidate).enrol(cluster.id(), worker.id(), cluster.key());
        return worker;
    }

    private List<Row> identity(Worker worker) {
        return cluster.administer(worker, "SELECT cluster, worker FROM howdah.identity");
    }

    private boolean isOurs(Row identity) {
        return identity.text(0).equals(cluster.id());
    }

    private static SqlError refusal(Worker worker, String reason) {
        return new SqlError(
                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "worker \"" + worker.name() + "\" cannot join: " + reason);
    }
}
