package io.howdah.e2e.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What works while a server is down, and when it is back. */
class OutageIT {
    private TestCluster cluster;
    private Accounts accounts;

    @BeforeEach
    void createAccounts() throws Exception {
        cluster = TestCluster.killable();
        accounts = new Accounts(cluster);
    }

    @AfterEach
    void dropAccounts() throws Exception {
        cluster.restart();
        assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
        accounts.close();
    }

    @Test
    void withoutAWorkersPostgresOnlyWhatNeedsItFails() throws Exception {
        cluster.postgres("worker-2").kill();
        assertOnlyTheSecondWorkerIsMissing(cluster.admin());
    }

    @Test
    void withoutAWorkerOnlyWhatNeedsItFailsEvenOnANewCoordinator() throws Exception {
        try (HowdahSession doomed = accounts.session()) {
            doomed.run("BEGIN; " + accounts.transfer());
            cluster.service("worker-2").kill();
            assertNamesTheSecondWorker(doomed.fail("COMMIT"));
        }
        assertOnlyTheSecondWorkerIsMissing(cluster.admin());
        try (TestCluster.Coordinator second = cluster.startCoordinator()) {
            assertOnlyTheSecondWorkerIsMissing(second.admin());
        }
    }

    private void assertOnlyTheSecondWorkerIsMissing(ApiClient coordinator) {
        try (HowdahSession session = new HowdahSession(coordinator).inSchema(accounts.schema)) {
            session.run(accounts.add("worker-1", 0));
            assertThat(session.run(accounts.balanceOn("worker-1")).value()).isEqualTo("100");
            for (String statement : List.of(
                    Accounts.SUM, accounts.balanceOn("worker-2"), accounts.transfer(), "CREATE TABLE more (i int)")) {
                assertNamesTheSecondWorker(session.fail(statement));
            }
            session.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
            assertThat(session.run(accounts.balanceOn("worker-1")).value()).isEqualTo("100");
            assertNamesTheSecondWorker(session.fail(Accounts.SUM));
        }
    }

    private static void assertNamesTheSecondWorker(Answer.Failed failed) {
        assertThat(failed.sqlState()).isEqualTo("08006");
        assertThat(failed.message()).contains("worker-2");
        assertThat(failed.problem().path("node").asString()).isEqualTo("worker-2");
    }

    @Test
    void aSessionOutlivesTheCatalogUnlessItKeptSomethingThere() throws Exception {
        try (HowdahSession plain = accounts.session();
                HowdahSession pinned = accounts.session()) {
            plain.run("SET app.tenant = 'a'");
            pinned.run("CREATE TEMP TABLE mine (i int)");
            plain.run("CREATE TYPE side AS ENUM ('left')");
            Map<String, String> keys = Map.of(
                    "numeric(4,1)",
                    "1.5",
                    "date",
                    "2026-01-31",
                    "timestamptz",
                    "2026-01-31 12:00+01",
                    "side",
                    "left",
                    "varchar(3)",
                    "a");
            List<String> routed = new ArrayList<>();
            keys.forEach((type, key) -> {
                String table = Quote.name("by " + type);
                plain.run("CREATE TABLE " + table + " (k " + type + ") DISTRIBUTED BY (k)");
                routed.add("INSERT INTO " + table + " VALUES ('" + key + "'), ('" + key + "') RETURNING k");
                routed.add("SELECT k FROM " + table + " WHERE k = '" + key + "'");
                routed.add("SELECT k FROM " + table + " WHERE k = ANY ('{\"" + key + "\"}')");
            });
            routed.forEach(plain::run);
            plain.run(accounts.balanceOn("worker-1"));

            cluster.postgres("catalog").kill();
            routed.forEach(
                    sql -> assertThat(plain.run(sql).firstColumn()).as(sql).isNotEmpty());
            assertThat(plain.run(accounts.balanceOn("worker-1")).value()).isEqualTo("100");
            assertThat(plain.fail(Accounts.SUM).message()).contains("catalog");
            cluster.restart();

            assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
            assertThat(plain.run("SHOW app.tenant").value()).isEqualTo("a");
            assertThat(pinned.fail("TABLE mine").sqlState()).isEqualTo("08006");
            assertThat(pinned.fail("SELECT 1").message()).contains("the session lost its connection");
        }
    }

    /** The first draw logs values ahead for the later ones, and its own transaction never flushes that. */
    @Test
    void aCrashOfTheCatalogIssuesNoStoredValueAgain() throws Exception {
        String insert = "INSERT INTO notes DEFAULT VALUES RETURNING id";
        try (HowdahSession idle = accounts.session()) {
            accounts.run("CREATE TABLE notes (id serial) DISTRIBUTED BY (id)");
            idle.run("BEGIN; SELECT nextval('notes_id_seq')");
            int stored = Integer.parseInt(accounts.firstAnswer(insert));
            cluster.postgres("catalog").kill();
            cluster.restart();
            assertThat(Integer.parseInt(accounts.firstAnswer(insert))).isGreaterThan(stored);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker-2", "catalog"})
    void whatACrashLeftOfAnUnloggedTableIsNeverRead(String crashed) throws Exception {
        try (HowdahSession session = accounts.session()) {
            session.run("""
                    CREATE UNLOGGED TABLE spread AS SELECT id FROM accounts DISTRIBUTED BY (id);
                    CREATE UNLOGGED TABLE copied AS SELECT id FROM accounts DISTRIBUTED REPLICATED;
                    CREATE UNLOGGED TABLE empty (id int) DISTRIBUTED BY (id);
                    CREATE UNLOGGED TABLE here AS SELECT 1 AS id;
                    CREATE TABLE parted (id int) PARTITION BY RANGE (id) DISTRIBUTED BY (id);
                    CREATE UNLOGGED TABLE part PARTITION OF parted DEFAULT;
                    INSERT INTO parted SELECT id FROM accounts;
                    CREATE FUNCTION never_as_system() RETURNS int IMMUTABLE LANGUAGE plpgsql
                        AS $$ BEGIN ASSERT current_user <> 'howdah_system'; RETURN 0; END $$;
                    CREATE INDEX ON spread (id) WHERE id > never_as_system();
                    CREATE POLICY none ON part USING (false);
                    ALTER TABLE part ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
                    """);
        }
        cluster.postgres(crashed).kill();
        cluster.restart();
        assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
        try (HowdahSession session = accounts.session()) {
            for (String statement : List.of(
                    "SELECT count(*) FROM spread JOIN accounts USING (id)",
                    "SELECT * FROM spread WHERE id = " + accounts.keyOn("worker-1"),
                    "SELECT count(*) FROM copied",
                    "SELECT count(*) FROM parted",
                    "INSERT INTO spread VALUES (1)",
                    "ALTER TABLE spread SET LOGGED",
                    "SELECT undistribute_table('spread')")) {
                assertThat(session.fail(statement).message()).as(statement).contains("lost part of its rows");
            }
            session.run("SELECT create_distributed_table('here', 'id'); TABLE here");
            session.run("TRUNCATE spread, copied, parted; INSERT INTO spread SELECT id FROM accounts");
            session.run("INSERT INTO empty VALUES (1); INSERT INTO copied VALUES (1); INSERT INTO parted VALUES (1)");
            assertThat(session.run("SELECT count(*) FROM spread, copied, empty, parted")
                            .value())
                    .isEqualTo("20");
        }
    }

    @Test
    void scratchTablesGoWithTheirReaderEvenInACrash() throws Exception {
        String scratch = "pg_class WHERE relnamespace = 'howdah_scratch'::regnamespace";
        String join = "SELECT count(*) FROM big a JOIN big b ON b.id = a.next";
        try (HowdahSession session = accounts.session()) {
            session.run(
                    "CREATE TABLE big AS SELECT g AS id, g + 1 AS next FROM generate_series(1, 6000) g DISTRIBUTED BY (id)");
            assertThat(session.run("BEGIN; " + join).value()).isEqualTo("5999");
            cluster.workers().forEach(worker -> accounts.awaitSome(worker, scratch));
            cluster.service("worker-2").kill();
            cluster.postgres("worker-2").kill();
        }
        cluster.restart();
        cluster.workers().forEach(worker -> accounts.awaitNone(worker, scratch));
    }
}
