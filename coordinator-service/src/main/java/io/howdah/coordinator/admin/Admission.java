package io.howdah.coordinator.admin;

import io.howdah.coordinator.cluster.Membership;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.coordinator.inventory.Group;
import io.howdah.coordinator.inventory.Inventory;
import io.howdah.coordinator.job.Chore;
import io.howdah.coordinator.relocation.RowMover;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.rpc.SchemaDump;
import io.howdah.sql.Script;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives a joining worker the schema and the reference tables, and makes it a member, all in one transaction. DDL waits
 * for the whole of it, and writes to reference tables wait while those are copied.
 */
final class Admission {
    private static final String USERS_SCHEMAS = """
            SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|howdah|howdah_scratch)$'
            """;
    private static final Duration LONGEST_DUMP = Duration.ofMinutes(10);
    private static final int STATEMENTS_AT_ONCE = 200;

    private final Chore chore;
    private final Transaction transaction;
    private final Consumer<String> progress;

    Admission(Chore chore, Consumer<String> progress) {
        this.chore = chore;
        this.transaction = chore.transaction();
        this.progress = progress;
    }

    /** Returns false if the worker is a member already. */
    boolean admit(String name) {
        Worker worker = Worker.named(name, chore.lockLayout());
        if (worker.state() != Worker.State.JOINING) {
            return false;
        }
        Server server = worker.server();
        List<Server> members = transaction.workers();
        // The dump does not go through the commit gate, so this waits there for the last DDL.
        transaction.callAll(members, member -> List.of(Steps.execute("SELECT")));
        transaction.wrote(server);
        clear(server);
        if (transaction.query(Server.CATALOG, Membership.HAS_SCHEMA).getFirst().flag(0)) {
            progress.accept("copying the schema");
            restore(server, dump(members));
        }
        Inventory inventory = new Inventory(transaction);
        for (Group group : inventory.groups()) {
            transaction.asSystem(
                    server,
                    "INSERT INTO howdah.owned_shards VALUES ($1::integer, $2::varbit)",
                    Integer.toString(group.id()),
                    group.shards().bitsOf(worker.id()));
        }
        copy(inventory.tables().stream().filter(Table::isReference).toList(), server);
        transaction.asSystem(Server.CATALOG, "UPDATE howdah.worker SET state = 'ACTIVE' WHERE name = $1", name);
        chore.raiseVersion(Stream.concat(members.stream(), Stream.of(server)).toList());
        return true;
    }

    /** A worker that was removed still has the schema of that time. Any other had to be empty to get this far. */
    private void clear(Server server) {
        transaction.asSystem(server, "DELETE FROM howdah.owned_shards");
        if (transaction.query(server, Membership.HAS_SCHEMA).getFirst().flag(0)) {
            for (Row schema : transaction.query(server, USERS_SCHEMAS)) {
                transaction.execute(server, "DROP SCHEMA IF EXISTS " + Quote.name(schema.text(0)) + " CASCADE");
            }
            transaction.execute(server, "CREATE SCHEMA public");
        }
    }

    /** Only a worker has the schema as a worker needs it, with its seals, guards and disabled triggers. */
    private String dump(List<Server> members) {
        if (members.isEmpty()) {
            throw SqlError.unsupported(
                    "the first worker cannot join a cluster that already has a schema",
                    "Drop what has been created, add the worker, and create it again.");
        }
        Worker source = transaction.cluster().worker(members.getFirst());
        SchemaDump dump = transaction
                .cluster()
                .call(source, stub -> stub.withDeadlineAfter(LONGEST_DUMP).dumpSchema(Steps.NOTHING));
        if (dump.hasFailure()) {
            throw new SqlError(dump.getFailure()).on(source.name());
        }
        return dump.getScript();
    }

    private void restore(Server server, String script) {
        // The script changes settings for the session.
        transaction.ranUserCode(server);
        List<String> statements =
                Script.split(script).stream().map(Script.Part::sql).toList();
        for (int from = 0; from < statements.size(); from += STATEMENTS_AT_ONCE) {
            transaction.execute(
                    server,
                    statements
                            .subList(from, Math.min(statements.size(), from + STATEMENTS_AT_ONCE))
                            .toArray(String[]::new));
        }
        transaction.execute(server, "RESET ALL", "SELECT howdah.disable_catalog_objects()");
        // A dump takes this schema for granted.
        if (transaction
                .query(Server.CATALOG, USERS_SCHEMAS + " AND nspname = 'public'")
                .isEmpty()) {
            transaction.execute(server, "DROP SCHEMA IF EXISTS public");
        }
    }

    private void copy(List<Table> references, Server server) {
        keepWritersOut(chore, references);
        for (Table table : references) {
            progress.accept("copying " + table.name());
            new RowMover(transaction, table).copyTo(List.of(server));
            transaction.execute(server, "ANALYZE " + table.name());
        }
    }

    /** A writer of a reference table looks for the workers once it has its lock, so it finds them as they are after this. */
    static void keepWritersOut(Chore chore, List<Table> references) {
        if (!references.isEmpty()) {
            String names = references.stream().map(Table::name).collect(Collectors.joining(", "));
            chore.lock(List.of(new Chore.Lock(Server.CATALOG, "LOCK " + names + " IN SHARE MODE")));
        }
    }
}
