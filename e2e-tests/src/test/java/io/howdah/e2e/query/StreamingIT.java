package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A sorted result that is far too large to hold, and what happens when its reader or a worker stops. */
class StreamingIT {
    /** 200 GB, in runs that come from the workers by turns. */
    private static final String EXPORT = "SELECT k, generate_series(1, 2000), repeat('x', 1000) FROM t ORDER BY k";

    /** Socket buffers, and a few batches. */
    private static final long MOST_BYTES_AHEAD = 64 << 20;

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void aSlowClientSlowsTheWorkersAndOneThatLeavesFreesThem() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = withTable(cluster)) {
            try (InputStream body = open(session, EXPORT)) {
                for (long read = 0; read < 2 * MOST_BYTES_AHEAD; read += MOST_BYTES_AHEAD / 2) {
                    assertThat(bytesSentOnceStalled(cluster, session))
                            .isBetween(read * 9 / 10, read + MOST_BYTES_AHEAD);
                    body.skipNBytes(MOST_BYTES_AHEAD / 2);
                }
            }
            awaitNoLocks(cluster, session);
        }
    }

    @Test
    void aLimitStopsTheTasks() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = withTable(cluster)) {
            Answer.Rows rows = session.run(EXPORT + " FETCH FIRST 5000 ROWS WITH TIES");

            assertThat(rows.rowCount()).isEqualTo(6000);
            assertThat(rows.stat("rowsToCoordinator")).isLessThan(8000);
            awaitNoLocks(cluster, session);
        }
    }

    @Test
    void fetchAllStreams() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = withTable(cluster)) {
            session.run("BEGIN; DECLARE c NO SCROLL CURSOR FOR " + EXPORT);
            try (InputStream body = open(session, "FETCH ALL FROM c")) {
                assertThat(body.readNBytes(1 << 20)).hasSize(1 << 20);
            }
            awaitNoLocks(cluster, session);
        }
    }

    @Test
    void aWorkerThatDiesInMidStreamGivesAnError() throws Exception {
        TestCluster cluster = TestCluster.killable();
        try (HowdahSession session = withTable(cluster)) {
            AtomicBoolean killed = new AtomicBoolean();
            try {
                assertThatThrownBy(() -> session.client().run(EXPORT, List.of(), row -> {
                            if (!killed.getAndSet(true)) {
                                assertDoesNotThrow(cluster.service("worker-2")::kill);
                            }
                        }))
                        .isInstanceOfSatisfying(ApiError.class, error -> {
                            assertThat(error.status()).isEqualTo(200);
                            assertThat(error.sqlState()).isEqualTo("08006");
                        });
            } finally {
                cluster.restart();
                await().atMost(PATIENCE).until(() -> session.attempt("SELECT count(*) FROM t") instanceof Answer.Rows);
            }
        }
    }

    private static HowdahSession withTable(TestCluster cluster) {
        HowdahSession session = cluster.sessionInNewSchema();
        session.run("CREATE TABLE t (k int PRIMARY KEY) DISTRIBUTED BY (k)");
        session.run("INSERT INTO t SELECT generate_series(1, 100000)");
        session.run("ANALYZE t");
        return session;
    }

    private static InputStream open(HowdahSession session, String sql) {
        ApiClient api = session.client().api();
        return api.send(api.request(
                                "POST",
                                "/v1/query",
                                Map.of("sql", sql, "session", session.client().id()))
                        .setHeader("Accept", "text/csv"))
                .body();
    }

    /** What the workers' PostgreSQL servers have produced, when two looks in a row agree. */
    private static long bytesSentOnceStalled(TestCluster cluster, HowdahSession session) {
        String query = "SELECT coalesce(sum(bytes_processed), 0) FROM pg_stat_progress_copy WHERE pid IN (SELECT pid "
                + locksOnTable(session) + ")";
        AtomicLong last = new AtomicLong(-1);
        return await().atMost(PATIENCE).until(() -> sum(cluster, query), bytes -> last.getAndSet(bytes) == bytes);
    }

    private static void awaitNoLocks(TestCluster cluster, HowdahSession session) {
        await().atMost(PATIENCE).until(() -> sum(cluster, "SELECT count(*) " + locksOnTable(session)) == 0);
    }

    private static String locksOnTable(HowdahSession session) {
        return "FROM pg_locks WHERE relation = " + Quote.literal(Quote.name(session.schema(), "t")) + "::regclass";
    }

    private static long sum(TestCluster cluster, String query) {
        return cluster.servers().stream()
                .mapToLong(server -> {
                    try (PostgresSession direct = cluster.connect(server)) {
                        return Long.parseLong(direct.run(query).value());
                    }
                })
                .sum();
    }
}
