package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.admin.PausedMove;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.LockWaits;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** A cluster grows from two workers to three and shrinks back, under the bank's load. */
class ResizeIT {
    private static final int CLIENTS = 4;
    private static final String NEW = "worker-3";

    /** One of each kind of thing that a joining worker needs, and enough rows for every step to move some. */
    private static final String MORE = """
            CREATE TYPE mood AS ENUM ('calm', 'cross');
            CREATE TABLE ticks (id int PRIMARY KEY, n int) DISTRIBUTED REPLICATED;
            CREATE TABLE notes (id int, tick int REFERENCES ticks, mood mood, serial serial) PARTITION BY LIST (mood) DISTRIBUTED BY (id);
            CREATE TABLE other_notes PARTITION OF notes DEFAULT;
            CREATE TABLE ballast (id int) DISTRIBUTED BY (id);
            CREATE TABLE strewn (n int) DISTRIBUTED RANDOMLY;
            CREATE TABLE kept_local (n int);
            CREATE FUNCTION sign_of(n int) RETURNS int IMMUTABLE BEGIN ATOMIC SELECT CASE WHEN n > 0 THEN 1 END; END;
            CREATE MATERIALIZED VIEW counted AS SELECT count(sign_of(id)) FROM notes;
            INSERT INTO ticks VALUES (1, 0);
            INSERT INTO notes SELECT g, 1, 'calm' FROM generate_series(1, 3000) g;
            INSERT INTO ballast SELECT generate_series(1, 3000);
            INSERT INTO strewn SELECT generate_series(1, 3000);
            CREATE MATERIALIZED VIEW stale AS SELECT id FROM ballast DISTRIBUTED BY (id);
            CREATE UNIQUE INDEX ON stale (id);
            CREATE MATERIALIZED VIEW stale_copy AS SELECT id FROM ballast WHERE id % 30 = 0 DISTRIBUTED REPLICATED;
            UPDATE ballast SET id = id + 3000 WHERE id = 30;
            UPDATE ballast SET id = id - 3000 WHERE id = 60;
            ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
            CREATE POLICY most ON notes USING (id > 1000);
            CREATE ROLE keeper;
            CREATE ROLE readers;
            CREATE USER clerk PASSWORD 'clerk' IN ROLE readers;
            CREATE TABLE guarded (id int, code int UNIQUE, secret text) DISTRIBUTED BY (id);
            INSERT INTO guarded SELECT g, g FROM generate_series(1, 300) g;
            ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, OWNER TO keeper;
            CREATE POLICY few ON guarded TO readers USING (id <= 100);
            GRANT SELECT (id) ON guarded TO readers;
            CREATE SCHEMA kept AUTHORIZATION keeper;
            CREATE TABLE kept.things (id int) DISTRIBUTED BY (id);
            ALTER TABLE kept.things OWNER TO clerk
            """;

    private static final String SUMS = """
            SELECT concat_ws(' ', (SELECT sum(id) FROM ballast), (SELECT sum(n) FROM strewn), (SELECT count(*) FROM notes),
                (SELECT count(*) || '/' || max(id) FROM stale), (SELECT count(*) || '/' || max(id) FROM stale JOIN stale_copy USING (id)))
            """;
    private static final String WANTED_SUMS = "4501500 4501500 2000 3000/3000 100/3000";

    private final Bank bank = new Bank();
    private final AtomicBoolean stop = new AtomicBoolean();
    private TestCluster cluster;
    private Accounts accounts;
    private Admin admin;

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void noSumIsWrongAndNoRowIsLostOrDoubled() throws Exception {
        Path pgDump = Servers.BINARIES.directory().resolve("pg_dump");
        assumeTrue(Files.isExecutable(pgDump), "these PostgreSQL binaries have no pg_dump");
        try (TestCluster own = TestCluster.start("resize", 2, "howdah.pg-dump=" + pgDump)) {
            cluster = own;
            accounts = new Accounts(cluster);
            admin = new Admin(cluster.admin());
            accounts.run(String.join(";", Bank.SCHEMA, MORE, PausedMove.checkOn("ballast")));
            bank.expectNoError(true);
            List<CompletableFuture<Boolean>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(
                            i -> inBackground(() -> bank.serve(cluster.admin(), accounts.schema, new Random(i), stop)))
                    .toList();
            try {
                grow();
                bank.expectNoError(false);
                shrinkWhileProcessesDie();
            } finally {
                stop.set(true);
                clients.forEach(CompletableFuture::join);
                System.out.println("Resize: " + bank.counts());
            }
            rejoinAndLeaveWhileDown();
            bank.verify(accounts);
            assertThat(accounts.firstAnswer(SUMS)).isEqualTo(WANTED_SUMS);
            admin.verify();
        }
    }

    private void grow() throws Exception {
        try (HowdahSession before = accounts.session()) {
            before.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            bank.awaitTransfers(5);
            joinWhileAReferenceTableChanges();
            try (PostgresSession user = cluster.connectAsUser(NEW)) {
                user.run("SET search_path = " + accounts.schema);
                assertThat(user.fail("TABLE kept_local").sqlState()).isEqualTo("0A000");
                assertThat(user.fail("DELETE FROM ticks").sqlState()).isEqualTo("0A000");
                assertThat(user.fail("SELECT nextval('notes_serial_seq')").sqlState())
                        .isEqualTo("2200H");
            }

            assertThatThrownBy(() -> admin.await(admin.start("rebalance"))).hasMessageContaining("as its owner");
            accounts.run("GRANT USAGE ON SCHEMA kept, " + accounts.schema + " TO PUBLIC");
            admin.await(admin.start("rebalance"));

            for (String table : List.of("ballast", "strewn")) {
                assertThat(accounts.ask(NEW, "SELECT FROM " + accounts.schema + "." + table)
                                .rowCount())
                        .as(table)
                        .isBetween(700L, 1500L);
            }
            assertThat(before.run(SUMS).value()).isEqualTo(WANTED_SUMS);
        }
        requireRolesOnAllWorkers();
        admin.verify();
        bank.awaitTransfers(5);
    }

    private void requireRolesOnAllWorkers() {
        String table = accounts.schema + ".guarded";
        try (PostgresSession clerk = cluster.wireSession("clerk", "clerk")) {
            assertThat(clerk.run("SELECT sum(id) FROM " + table).value()).isEqualTo("5050");
            assertThat(clerk.fail("SELECT secret FROM " + table).sqlState()).isEqualTo("42501");
        }
        assertThat(accounts.ask(NEW, "SELECT relowner::regrole FROM pg_class WHERE oid = '" + table + "'::regclass")
                        .value())
                .isEqualTo("keeper");
        assertThat(accounts.ask(NEW, "SELECT FROM " + table + " WHERE id <= 100")
                        .rowCount())
                .isPositive();
    }

    private void joinWhileAReferenceTableChanges() throws Exception {
        AtomicBoolean joined = new AtomicBoolean();
        CompletableFuture<Long> ticks = inBackground(() -> {
            long count = 0;
            try (HowdahSession session = accounts.session()) {
                do {
                    count += session.run("UPDATE ticks SET n = n + 1").rowCount();
                } while (!joined.get());
            }
            return count;
        });
        try {
            cluster.addWorker();
        } finally {
            joined.set(true);
        }
        String count = ticks.join().toString();
        assertThat(accounts.ask(NEW, "SELECT n FROM " + accounts.schema + ".ticks")
                        .value())
                .isEqualTo(count);
    }

    private void shrinkWhileProcessesDie() throws Exception {
        JsonNode drain;
        try (PausedMove pause = new PausedMove(cluster, "worker-1")) {
            drain = admin.start("workers/" + NEW + "/drain");
            pause.awaitMove();
            cluster.service("coordinator").kill();
        }
        try (PausedMove pause = new PausedMove(cluster, "worker-2")) {
            cluster.restart();
            pause.awaitMove();
            cluster.postgres(NEW).kill();
        }
        cluster.restart();
        admin.await(drain);

        assertThat(admin.worker(NEW).path("state").asString()).isEqualTo("drained");
        admin.api().delete("/v1/workers/" + NEW);
        bank.awaitTransfers(5);
    }

    private void rejoinAndLeaveWhileDown() throws Exception {
        rejoinDuringAnIndexBuild();
        assertThat(accounts.ask(NEW, "SELECT has_schema_privilege('clerk', 'public', 'USAGE')")
                        .value())
                .isEqualTo("t");
        admin.verify();
        cluster.service(NEW).kill();
        admin.api().delete("/v1/workers/" + NEW);
    }

    private void rejoinDuringAnIndexBuild() {
        String address = cluster.spec().workers().getLast().address();
        try (HowdahSession builder = accounts.session();
                HowdahSession writer = accounts.session();
                LockWaits waits = LockWaits.on(cluster)) {
            writer.run("BEGIN; INSERT INTO ballast VALUES (0)");
            CompletableFuture<?> build = inBackground(() -> builder.run("CREATE INDEX CONCURRENTLY ON ballast (id)"));
            await().atMost(Duration.ofMinutes(1)).until(() -> !waits.lasting().isEmpty());

            JsonNode join = admin.api().post("/v1/workers", Map.of("name", NEW, "address", address));
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            admin.job(join).at("/progress/message").asString().startsWith("waiting"));
            writer.run("ROLLBACK");

            build.join();
            admin.await(join);
        }
    }
}
