package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.os.Ports;
import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.cli.Release;
import io.howdah.e2e.cli.Shell;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.e2e.oracle.OracleRun;
import io.howdah.model.Protocol;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;

/** What each earlier release stored opens whole, and its services never work beside those of another protocol. */
class UpgradeIT {
    /** Each release adds its line. */
    static final List<Release> RELEASES = List.of(new Release("fdbeb1e", 1));

    private static final Path FILES = Servers.CHECKOUT.resolve("e2e-tests/src/test/resources/upgrade");

    @ParameterizedTest
    @FieldSource("RELEASES")
    void whatAReleaseStoredOpensWholeAfterACrash(Release release) throws Exception {
        try (TestCluster cluster = start(release);
                OracleRun oracle = OracleRun.start(cluster)) {
            oracle.check(FILES.resolve("store.sql"));
            Admin admin = new Admin(cluster.admin());
            JsonNode finished = admin.start("verify");
            admin.await(finished);

            Accounts decided = accountsWithLog(cluster);
            Accounts undecided = accountsWithLog(cluster);
            HowdahSession first = beginTransfer(decided);
            HowdahSession second = beginTransfer(undecided);
            // The transfers' locks keep this job from its end.
            int key = Integer.parseInt(decided.keyOn("worker-1"));
            JsonNode move = admin.moveAway(admin.shard(decided.schema + ".accounts", key));
            eventually()
                    .until(() ->
                            admin.job(move).at("/progress/message").asString().startsWith("waiting"));
            crashInCommits(decided, first, second);

            new Shell(cluster.home()).run("up");

            assertThat(decided.firstAnswer(decided.balanceOn("worker-1"))).isEqualTo("99");
            assertThat(decided.firstAnswer(decided.balanceOn("worker-2"))).isEqualTo("101");
            assertThat(decided.firstAnswer("SELECT count(*) FROM log")).isEqualTo("1");
            assertThat(undecided.firstAnswer("SELECT DISTINCT balance FROM accounts"))
                    .isEqualTo("100");
            assertThat(undecided.firstAnswer("SELECT count(*) FROM log")).isEqualTo("0");
            decided.awaitNothingLeftOfAnyCommit();

            admin.await(move);
            assertThat(admin.shard(decided.schema + ".accounts", key)
                            .path("worker")
                            .asString())
                    .isEqualTo("worker-2");
            assertThat(decided.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
            assertThat(admin.job(finished).path("state").asString()).isEqualTo("succeeded");
            requireWhole(cluster, oracle);
            // A table is measured as its owner, though no role has been created yet.
            JsonNode measured = cluster.admin().get("/v1/tables/" + decided.schema + ".log");
            assertThat(measured.path("rows").asLong()).isEqualTo(1);

            decided.run("CREATE USER late PASSWORD 'late'; GRANT USAGE ON SCHEMA " + decided.schema
                    + " TO late; GRANT SELECT ON accounts TO late");
            cluster.addWorker();
            admin.await(admin.start("workers/worker-1/drain"));
            oracle.check(FILES.resolve("read.sql"));
            try (PostgresSession late = cluster.wireSession("late", "late")) {
                assertThat(late.run("SET search_path = " + decided.schema + "; " + Accounts.SUM)
                                .value())
                        .isEqualTo(Accounts.TOTAL);
            }
            admin.verify();
        }
    }

    @ParameterizedTest
    @FieldSource("RELEASES")
    void aReleasesBackupRestoresWhole(Release release, @TempDir Path backup) throws Exception {
        assumeTrue(
                Files.isExecutable(Servers.BINARIES.directory().resolve("pg_basebackup")),
                "these PostgreSQL binaries have no pg_basebackup");
        TestCluster original = start(release);
        try (original;
                OracleRun oracle = OracleRun.start(original)) {
            oracle.check(FILES.resolve("store.sql"));
            release.shell(original.home()).run("backup", backup.toString());

            ClusterHome home = TestCluster.emptyHome("upgrade-restored");
            new Shell(home).run("restore", backup.toString());
            try (TestCluster restored = TestCluster.adopt(home)) {
                new Shell(home).run("up");
                requireWhole(restored, oracle);
            } finally {
                oracle.continueOn(original);
            }
        }
    }

    /** Every service must become ready beside the others, or a rolling update would never end. */
    @ParameterizedTest
    @FieldSource("RELEASES")
    void aRollingUpdateGivesRefusalsUntilItEnds(Release release) throws Exception {
        assumeTrue(release.protocol() != Protocol.VERSION, "its services work beside this build's");
        try (TestCluster cluster = start(release)) {
            Accounts accounts = accountsWithLog(cluster);
            HowdahSession older = accounts.session();
            HowdahSession writer = accounts.session();
            writer.run("BEGIN; INSERT INTO log VALUES (1)");

            cluster.service("worker-1").stop();
            cluster.restart("worker-1");
            // The first may meet the stream that the restart broke.
            older.fail(accounts.balanceOn("worker-1"));
            for (String statement : List.of(Accounts.SUM, accounts.transfer())) {
                requireRefusal(older.fail(statement), Protocol.VERSION);
            }

            try (TestCluster.Coordinator coordinator = cluster.startCoordinator();
                    HowdahSession newer = new HowdahSession(coordinator.admin()).inSchema(accounts.schema)) {
                for (String statement : List.of(Accounts.SUM, accounts.transfer())) {
                    requireRefusal(newer.fail(statement), release.protocol());
                }
                writer.fail("COMMIT");
                eventually().untilAsserted(() -> requireRefusal(attemptAlone(cluster, "SELECT 1"), Protocol.VERSION));

                cluster.service("worker-2").stop();
                cluster.restart("worker-2");
                assertThat(newer.run("SELECT DISTINCT balance FROM accounts").value())
                        .isEqualTo("100");
                assertThat(newer.run("SELECT count(*) FROM log").value()).isEqualTo("0");
                newer.run(accounts.transfer());
                assertThat(newer.run(accounts.balanceOn("worker-2")).value()).isEqualTo("101");
            }
        }
    }

    private static TestCluster start(Release release) throws Exception {
        ClusterHome home = TestCluster.emptyHome("upgrade");
        release.shell(home).run("up", "--port", Integer.toString(Ports.pick()));
        return TestCluster.adopt(home);
    }

    private static void requireWhole(TestCluster cluster, OracleRun oracle) throws Exception {
        Admin admin = new Admin(cluster.admin());
        oracle.continueOn(cluster);
        try (HowdahSession session = cluster.session()) {
            Background.eventually()
                    .until(() -> session.run("TABLE howdah.stale_restrictions")
                            .rows()
                            .isEmpty());
        }
        oracle.check(FILES.resolve("read.sql"));
        admin.verify();
        oracle.check(FILES.resolve("write.sql"));
        oracle.check(FILES.resolve("read.sql"));
        admin.verify();
    }

    private static Accounts accountsWithLog(TestCluster cluster) {
        Accounts accounts = new Accounts(cluster);
        accounts.run("CREATE TABLE log (entry int)");
        return accounts;
    }

    /** It writes to the catalog too, so the catalog decides it. */
    private static HowdahSession beginTransfer(Accounts accounts) {
        HowdahSession session = accounts.session();
        session.run("BEGIN; INSERT INTO log VALUES (1); " + accounts.transfer());
        return session;
    }

    /** Kills every process while both workers have prepared both transactions, and only the first is decided. */
    private static void crashInCommits(Accounts accounts, HowdahSession first, HowdahSession second) throws Exception {
        TestCluster cluster = accounts.cluster;
        Hold decision = Hold.durableCommits(accounts, "catalog");
        inBackground(() -> first.attempt("COMMIT")).exceptionally(lost -> null);
        accounts.awaitSome(
                "catalog",
                "pg_stat_activity JOIN pg_locks USING (pid) WHERE wait_event = 'SyncRep' AND relation = '"
                        + accounts.schema + ".log'::regclass");
        Hold preparing = Hold.durableCommits(accounts, "worker-2");
        inBackground(() -> second.attempt("COMMIT")).exceptionally(lost -> null);
        for (String worker : cluster.workers()) {
            accounts.awaitSome(worker, "pg_prepared_xacts HAVING count(*) = 2");
        }
        for (String name : cluster.servers()) {
            cluster.service(name).kill();
            cluster.postgres(name).kill();
        }
        decision.release();
        preparing.release();
    }

    private static Answer attemptAlone(TestCluster cluster, String sql) {
        try (HowdahSession session = cluster.session()) {
            return session.attempt(sql);
        }
    }

    private static void requireRefusal(Answer answer, int othersProtocol) {
        assertThat(answer).isInstanceOfSatisfying(Answer.Failed.class, failed -> {
            assertThat(failed.sqlState()).isEqualTo("08006");
            assertThat(failed.problem().toString()).contains("protocol " + othersProtocol, Protocol.ADVICE);
        });
    }
}
