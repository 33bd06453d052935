package io.howdah.e2e.foreign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Segments that are down, slow or changing while a statement reads them. */
class SegmentFaultsIT {
    private static final String WAITING = "wait_event_type = 'Lock'";

    private TestCluster cluster;
    private HowdahSession howdah;
    private Segment east;
    private Segment west;

    @BeforeEach
    void defineSegments() throws Exception {
        cluster = TestCluster.shared();
        howdah = cluster.sessionInNewSchema();
        east = Segment.define(howdah, "east");
        west = Segment.define(howdah, "west");
        for (Segment segment : List.of(east, west)) {
            segment.run("CREATE TABLE t AS SELECT g id, md5(g::text) filler FROM generate_series(1, 20000) g");
        }
        Segment.createTable("t", "id int, filler text", List.of(east, west));
    }

    @AfterEach
    void dropSegments() throws Exception {
        east.close();
        west.close();
        howdah.close();
    }

    @Test
    void aSegmentThatIsDownStopsTheOthers() throws Exception {
        try (PostgresSession holder = locking(east)) {
            west.relay().close();
            assertNames(west, "08001", howdah.fail("SELECT count(*) FROM t"));
            await().until(() -> east.connections("true") == 0);
            holder.run("COMMIT");
        }
        assertThat(howdah.run("SELECT count(*) FROM t WHERE gp_foreign_server = $1", east.server())
                        .value())
                .isEqualTo("20000");
    }

    @Test
    void aLinkThatBreaksGivesNoPartialAnswer() {
        for (String query : List.of("SELECT * FROM t", "SELECT count(DISTINCT upper(filler)) FROM t")) {
            west.relay().cutAfter(400_000);
            assertNames(west, "08006", howdah.fail(query));
        }
    }

    @Test
    void aSilentSegmentTimesOut() throws Exception {
        howdah.run("ALTER SERVER " + east.server() + " OPTIONS (read_timeout '1')");
        try (PostgresSession holder = locking(east)) {
            assertNames(east, "57014", howdah.fail("SELECT count(*) FROM t"));
            await().until(() -> east.connections("true") == 0);
            holder.run("COMMIT");
        }
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            howdah.run("ALTER SERVER " + east.server() + " OPTIONS (SET port '" + mute.getLocalPort()
                    + "', connect_timeout '1')");
            assertNames(east, "08001", howdah.fail("SELECT count(*) FROM t"));
        }
    }

    @Test
    void cancellingStopsEverySegment() {
        try (PostgresSession first = locking(east);
                PostgresSession second = locking(west)) {
            CompletableFuture<Answer> query = start("SELECT max(id) AS cancelled FROM t");
            await().until(() -> east.connections(WAITING) == 1 && west.connections(WAITING) == 1);
            cluster.admin()
                    .get("/v1/queries")
                    .path("items")
                    .valueStream()
                    .filter(running -> running.path("sql").asString().contains("AS cancelled"))
                    .forEach(running -> cluster.admin()
                            .delete("/v1/queries/" + running.path("id").asString()));
            assertThat(((Answer.Failed) query.join()).sqlState()).isEqualTo("57014");
            await().until(() -> east.connections("true") + west.connections("true") == 0);
            first.run("COMMIT");
            second.run("COMMIT");
        }
    }

    @Test
    void moreSegmentsThanWorkersAreReadAtOnce() {
        int segments = 2 * cluster.workers().size() + 1;
        List<String> more = IntStream.range(1, segments)
                .mapToObj(i -> east.server() + "_" + i)
                .toList();
        for (String server : more) {
            howdah.run("""
                    CREATE SERVER %1$s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%2$d', dbname '%3$s');
                    CREATE USER MAPPING FOR PUBLIC SERVER %1$s OPTIONS (user '%4$s', password '%5$s');
                    ADD FOREIGN SEGMENT FROM SERVER %1$s INTO t
                    """.formatted(
                    server, east.relay().port(), east.database().name(), OracleDatabase.USER, OracleDatabase.PASSWORD));
        }
        try (PostgresSession holder = locking(east)) {
            CompletableFuture<Answer> query = start("SELECT count(*) FROM t");
            await().until(() -> east.connections(WAITING) == segments);
            holder.run("COMMIT");
            assertThat(((Answer.Rows) query.join()).value()).isEqualTo(Integer.toString(20_000 * (segments + 1)));
        }
        howdah.run("DROP SERVER " + String.join(", ", more) + " CASCADE");
    }

    @Test
    void everyScanOfAStatementHasOneSnapshot() {
        // The first scan stops at a lock, after the snapshot was taken.
        east.run("CREATE VIEW gated AS SELECT id FROM t WHERE (SELECT pg_advisory_xact_lock_shared(1)::text) = ''");
        Segment.createTable("gated", "id int", List.of(east));
        try (PostgresSession holder = east.database().connect()) {
            holder.run("SELECT pg_advisory_lock(1)");
            CompletableFuture<Answer> query =
                    start("SELECT (SELECT count(*) FROM gated), (SELECT max(id) FROM gated), (SELECT count(*) FROM t)");
            await().until(() -> east.connections(WAITING) == 1);
            holder.run("DELETE FROM t WHERE id > 10");
            holder.run("SELECT pg_advisory_unlock(1)");
            assertThat(((Answer.Rows) query.join()).rows()).containsExactly(List.of("20000", "20000", "40000"));
        }
    }

    @Test
    void aTableThatIsBeingReloadedIsNeverSeenEmpty() {
        try (PostgresSession loader = locking(east)) {
            CompletableFuture<Answer> query = start("SELECT count(*) FROM t");
            await().until(() -> east.connections(WAITING) == 1);
            loader.run("TRUNCATE t; INSERT INTO t VALUES (1), (2); COMMIT");
            assertThat(((Answer.Rows) query.join()).value()).isEqualTo("20002");
        }
    }

    @Test
    void aCursorReadsNoFurtherThanItIsAskedTo() {
        east.run("CREATE VIEW endless AS SELECT generate_series(1, 2000000000) id");
        Segment.createTable("endless", "id int", List.of(east));
        howdah.run("BEGIN; DECLARE c CURSOR FOR SELECT id FROM endless");
        assertThat(howdah.run("FETCH 2 FROM c").firstColumn()).containsExactly("1", "2");
        await().until(() -> east.connections("wait_event = 'ClientWrite'") == 1);
        howdah.run("COMMIT");
        await().until(() -> east.connections("true") == 0);
    }

    private static PostgresSession locking(Segment segment) {
        PostgresSession holder = segment.database().connect();
        holder.run("BEGIN; LOCK t");
        return holder;
    }

    private CompletableFuture<Answer> start(String sql) {
        return CompletableFuture.supplyAsync(() -> howdah.attempt(sql), Thread::startVirtualThread);
    }

    private static void assertNames(Segment segment, String sqlState, Answer.Failed error) {
        assertThat(error.sqlState()).as(error.message()).isEqualTo(sqlState);
        assertThat(error.message()).contains(segment.server());
        assertThat(error.problem().path("node").asString()).isEqualTo(segment.server());
    }
}
