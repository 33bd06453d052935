package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.cli.Shell;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Gid;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** One backup, taken under transfers between workers and while a further one is prepared on one worker alone. */
class BackupIT {
    private static final int CLIENTS = 3;
    private static final String OBJECTS = """
            CREATE TABLE kinds (kind text PRIMARY KEY) DISTRIBUTED REPLICATED;
            CREATE TABLE notes (id bigserial PRIMARY KEY, kind text REFERENCES kinds) DISTRIBUTED BY (id);
            INSERT INTO kinds VALUES ('a');
            INSERT INTO notes (kind) SELECT 'a' FROM generate_series(1, 10);
            CREATE MATERIALIZED VIEW noted AS SELECT count(*) FROM notes;
            CREATE USER backed_up PASSWORD 'kept';
            GRANT SELECT (id) ON notes TO backed_up
            """;

    @TempDir
    private static Path backup;

    private static final Bank bank = new Bank();
    private static TestCluster cluster;
    private static Accounts accounts;
    private static Accounts halfway;
    private static Set<String> acknowledged;

    @BeforeAll
    static void backUp() throws Exception {
        cluster = TestCluster.killable();
        assumeTrue(cluster.postgres("catalog") instanceof LocalPostgres, "a backup reads the servers' files");
        assumeTrue(
                Files.isExecutable(Servers.BINARIES.directory().resolve("pg_basebackup")),
                "these PostgreSQL binaries have no pg_basebackup");
        accounts = new Accounts(cluster);
        accounts.run(Bank.SCHEMA + ";" + OBJECTS);
        accounts.run("GRANT USAGE ON SCHEMA " + accounts.schema + " TO backed_up");
        halfway = new Accounts(cluster);

        AtomicBoolean stop = new AtomicBoolean();
        List<CompletableFuture<Boolean>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(i -> inBackground(() -> bank.serve(cluster.admin(), accounts.schema, new Random(i), stop)))
                .toList();
        // A real commit cannot be stopped here alone, since a hold stops them all.
        String gid = new Gid("halfway", 1, 0).toString();
        String search = "BEGIN; SET LOCAL search_path = " + halfway.schema + "; ";
        try (PostgresSession decider = cluster.connect("worker-1");
                PostgresSession preparer = cluster.connectAsUser("worker-2")) {
            decider.run(search + halfway.add("worker-1", -1) + "; INSERT INTO howdah.commit_record VALUES ('" + gid
                    + "', '{2}')");
            preparer.run(search + halfway.add("worker-2", 1) + "; PREPARE TRANSACTION '" + gid + "'");
            bank.awaitTransfers(10);
            acknowledged = bank.committed();
            new Shell(cluster.home()).run("backup", backup.toString());
            decider.run("COMMIT");
        } finally {
            stop.set(true);
        }
        halfway.awaitNothingLeftOfAnyCommit();
        assertThat(halfway.firstAnswer(halfway.balanceOn("worker-2"))).isEqualTo("101");
        clients.forEach(CompletableFuture::join);
        bank.verify(accounts);
    }

    @AfterAll
    static void dropAccounts() {
        Stream.of(accounts, halfway).filter(made -> made != null).forEach(Accounts::close);
        cluster.dropRoles("backed_up");
    }

    @Test
    void aRestoredClusterIsWholeAndApartFromTheOriginal() throws Exception {
        ClusterHome home = TestCluster.emptyHome("restored");
        Shell howdah = new Shell(home);
        howdah.run("restore", backup.toString());
        try {
            assertThat(home.read().port()).isNotEqualTo(cluster.spec().port());
            howdah.run("up");
            ApiClient api = new ApiClient(home.read().url(), cluster.admin().token());
            eventually().until(() -> api.get("/v1/transactions").path("items").isEmpty());
            try (HowdahSession session = new HowdahSession(api).inSchema(halfway.schema)) {
                assertThat(session.run("SELECT DISTINCT balance FROM accounts").firstColumn())
                        .containsExactly("100");

                session.inSchema(accounts.schema);
                Bank.audit(session);
                assertThat(session.run("SELECT transfer FROM ledger").firstColumn())
                        .doesNotHaveDuplicates()
                        .containsAll(acknowledged);

                assertThat(session.run("TABLE noted").value()).isEqualTo("10");
                session.run("INSERT INTO kinds VALUES ('b')");
                session.run("INSERT INTO notes (kind) SELECT 'b' FROM generate_series(1, 10)");
                assertThat(session.run("REFRESH MATERIALIZED VIEW noted; TABLE noted")
                                .value())
                        .isEqualTo("20");
            }
            try (PostgresSession role = TestCluster.adopt(home).wireSession("backed_up", "kept")) {
                role.run("SET search_path = " + accounts.schema);
                assertThat(role.run("SELECT count(id) FROM notes").value()).isEqualTo("20");
                assertThat(role.fail("SELECT kind FROM notes").sqlState()).isEqualTo("42501");
            }
            new Admin(api).verify();
            assertThat(Files.readString(home.directory().resolve("coordinator/service.log")))
                    .containsPattern("Rolled back howdah_halfway_w1 on worker-2");
            assertThat(accounts.firstAnswer("SELECT count(*) FROM notes")).isEqualTo("10");
        } finally {
            TestCluster.emptyHome("restored");
        }
    }

    @Test
    void aRestoredCatalogCannotUseTheOriginalsWorkers() throws Exception {
        ClusterHome home = TestCluster.emptyHome("restored");
        new Shell(home).run("restore", backup.toString());
        try (TestCluster restored = TestCluster.adopt(home)) {
            restored.postgres("catalog").start();
            try (PostgresSession catalog = restored.connect("catalog")) {
                cluster.spec()
                        .workers()
                        .forEach(worker -> catalog.run("UPDATE howdah.worker SET address = '" + worker.address()
                                + "' WHERE name = '" + worker.name() + "'"));
            }
            restored.restart("catalog");
            try (HowdahSession session = restored.session().inSchema(accounts.schema)) {
                for (String statement : List.of("TABLE notes", "DELETE FROM notes", "DROP TABLE notes CASCADE")) {
                    assertThat(session.fail(statement).message()).contains("belongs to a later state of the catalog");
                }
            }
        }
        assertThat(accounts.firstAnswer("SELECT count(*) FROM notes")).isEqualTo("10");
    }

    @Test
    void aBackupThatLacksItsLogRestoresNothing(@TempDir Path aside) throws Exception {
        Path segment;
        try (Stream<Path> log = Files.list(backup.resolve("worker-2/pg_wal"))) {
            segment = log.filter(Files::isRegularFile).max(Path::compareTo).orElseThrow();
        }
        Path moved = Files.move(segment, aside.resolve("segment"));
        try {
            ClusterHome home = TestCluster.emptyHome("restored");
            assertThat(new Shell(home).expect(1, "restore", backup.toString())).contains("worker-2 PostgreSQL stopped");
            assertThat(home.directory().toFile().list()).containsExactly("lock");
        } finally {
            Files.move(moved, segment);
        }
    }

    @Test
    void onlyItsOwnerCanReadABackup() throws Exception {
        try (Stream<Path> entries = Files.list(backup)) {
            assertThat(entries)
                    .hasSize(cluster.servers().size() + 1)
                    .allSatisfy(entry -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)))
                            .endsWith("------"));
        }
    }

    @Test
    void nothingIsOverwritten() throws Exception {
        Shell howdah = new Shell(cluster.home());

        assertThat(howdah.expect(1, "backup", backup.toString())).contains("is not an empty directory");
        assertThat(howdah.expect(1, "restore", backup.toString())).contains("is not empty");
        assertThat(howdah.expect(1, "restore", Servers.CHECKOUT.toString())).contains("is not a finished backup");
    }

    @Test
    void aRestorePointWaitsForACommitInsideTheGate() throws Exception {
        accounts.awaitNothingLeftOfAnyCommit();
        Hold committer = Hold.durableCommits(accounts, "worker-1");
        CompletableFuture<JsonNode> point;
        try (HowdahSession session = halfway.session()) {
            CompletableFuture<Answer.Rows> transfer = inBackground(() -> session.run(halfway.transfer()));
            try {
                committer.awaitWaiter();
                point = inBackground(() -> cluster.admin().post("/v1/restore-points", Map.of()));
                assertThat(point).failsWithin(Duration.ofSeconds(1)).withThrowableOfType(TimeoutException.class);
            } finally {
                committer.release();
            }
            transfer.join();
        }
        assertThat(point.join().findValuesAsString("server")).isEqualTo(cluster.servers());
    }

    @Test
    void aRestorePointNeedsTheAdminToken() {
        assertThatThrownBy(() -> cluster.withQueryToken().post("/v1/restore-points", Map.of()))
                .isInstanceOfSatisfying(
                        ApiError.class, error -> assertThat(error.status()).isEqualTo(403));
    }
}
