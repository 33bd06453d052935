package io.howdah.e2e.foreign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The connections that workers keep to a segment, between statements and through a transaction. */
class SegmentConnectionsIT {
    private static final String IDLE = "state = 'idle' AND query = 'DISCARD ALL'";
    private static final String WAITING = "wait_event_type = 'Lock'";
    private static final String TERMINATE =
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'howdah'";

    private TestCluster cluster;
    private HowdahSession howdah;
    private Segment east;

    @BeforeEach
    void defineSegment() throws Exception {
        cluster = TestCluster.shared();
        howdah = cluster.sessionInNewSchema();
        east = Segment.define(howdah, "east");
        east.run("""
                CREATE TABLE t AS SELECT generate_series(1, 10) id;
                CREATE VIEW me AS SELECT pg_backend_pid() pid, current_setting('work_mem') memory;
                CREATE VIEW messy AS SELECT set_config('work_mem', '77MB', false) || pg_advisory_lock(7)::text AS done;
                CREATE VIEW gated AS SELECT id FROM t WHERE (SELECT pg_advisory_xact_lock_shared(1)::text) = ''
                """);
        String schema = howdah.run("SELECT current_schema").value();
        howdah.run("IMPORT FOREIGN SCHEMA public FROM SERVER " + east.server() + " INTO " + schema);
        await().until(() -> east.connections("state <> 'idle'") == 0);
    }

    @AfterEach
    void dropSegment() throws Exception {
        howdah.run("ROLLBACK");
        east.close();
        howdah.close();
    }

    @Test
    void aConnectionIsReusedWithNothingLeftInIt() {
        String first = process();
        howdah.run("TABLE messy");
        await().until(() -> east.connections(IDLE) == 1);
        assertThat(east.run("SELECT pg_try_advisory_lock(7)").value()).isEqualTo("t");
        east.run("DELETE FROM t WHERE id > 4");
        assertThat(howdah.run("SELECT pid, memory = '77MB', (SELECT count(*) FROM t) FROM me")
                        .rows())
                .containsExactly(List.of(first, "f", "4"));
    }

    @Test
    void aConnectionThatDiedWhileIdleIsReplaced() {
        String first = process();
        east.run(TERMINATE);
        await().until(() -> east.connections("true") == 0);
        assertThat(process()).isNotEqualTo(first);
    }

    @Test
    void changingAServerOrAMappingEndsItsConnections() {
        for (String change : List.of(
                "ALTER SERVER %s OPTIONS (fetch_size '10')",
                "ALTER USER MAPPING FOR CURRENT_USER SERVER %s OPTIONS (SET user '" + OracleDatabase.USER + "')",
                "DROP SERVER %s CASCADE")) {
            howdah.run("TABLE me");
            howdah.run(change.formatted(east.server()));
            await().until(() -> east.connections("true") == 0);
        }
    }

    @Test
    void aNewPasswordIsTriedAtOnce() {
        process();
        howdah.run("BEGIN; ALTER USER MAPPING FOR CURRENT_USER SERVER " + east.server()
                + " OPTIONS (SET password 'wrong')");
        assertThat(howdah.fail("TABLE me").sqlState()).isEqualTo("08001");
    }

    @Test
    void idleConnectionsAreFewAndExpire() {
        List<HowdahSession> sessions = new ArrayList<>();
        String table = howdah.run("SELECT current_schema").value() + ".t";
        for (int i = 0; i < 6; i++) {
            sessions.add(cluster.sessionInNewSchema());
            sessions.getLast().run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE " + table);
        }
        assertThat(east.connections("state = 'idle in transaction'")).isEqualTo(6);
        for (HowdahSession session : sessions) {
            session.run("COMMIT");
            session.close();
        }
        await().until(() -> east.connections("true") == 4 && east.connections(IDLE) == 4);

        for (String option : List.of("idle_timeout '1'", "DROP idle_timeout, keep_connections 'off'")) {
            howdah.run("ALTER SERVER " + east.server() + " OPTIONS (" + option + ")");
            howdah.run("TABLE t");
            await().until(() -> east.connections("true") == 0);
        }
    }

    @Test
    void aCancelledStatementLeavesTheSnapshot() {
        howdah.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t; SAVEPOINT s");
        east.run("DELETE FROM t");
        try (PostgresSession holder = east.database().connect()) {
            holder.run("SELECT pg_advisory_lock(1)");
            for (String columns : List.of("id", "max(id)")) {
                CompletableFuture<Answer> query = CompletableFuture.supplyAsync(
                        () -> howdah.attempt("SELECT " + columns + " AS interrupted FROM gated"),
                        Thread::startVirtualThread);
                await().until(() -> east.connections(WAITING) == 1);
                cluster.admin()
                        .get("/v1/queries")
                        .path("items")
                        .valueStream()
                        .filter(running -> running.path("sql").asString().contains("AS interrupted"))
                        .forEach(running -> cluster.admin()
                                .delete("/v1/queries/" + running.path("id").asString()));
                assertThat(((Answer.Failed) query.join()).sqlState()).isEqualTo("57014");
                howdah.run("ROLLBACK TO s");
                assertThat(howdah.run("SELECT count(*) FROM t").value()).isEqualTo("10");
            }
        }
    }

    @Test
    void aLostSnapshotIsNeverReplaced() {
        howdah.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t; SAVEPOINT s");
        east.run(TERMINATE);
        await().until(() -> east.connections("true") == 0);
        for (int i = 0; i < 2; i++) {
            assertThat(howdah.fail("TABLE t").sqlState()).isEqualTo("08006");
            howdah.run("ROLLBACK TO s");
        }
        howdah.run("ROLLBACK");
        assertThat(howdah.run("SELECT count(*) FROM t").value()).isEqualTo("10");
    }

    @Test
    void aTableThatTheTransactionHasReadCannotBeTruncatedUnderIt() {
        howdah.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t");
        CompletableFuture<Answer.Rows> truncate =
                CompletableFuture.supplyAsync(() -> east.run("TRUNCATE t"), Thread::startVirtualThread);
        await().until(() -> east.run("SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass AND NOT granted")
                .value()
                .equals("1"));
        assertThat(howdah.run("SELECT count(*) FROM t").value()).isEqualTo("10");
        howdah.run("COMMIT");
        truncate.join();
    }

    /** The segment's process that a statement gets, once that is idle again. */
    private String process() {
        String pid = howdah.run("SELECT pid FROM me").value();
        await().until(() -> east.connections(IDLE + " AND pid = " + pid) == 1);
        return pid;
    }
}
