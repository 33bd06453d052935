package io.howdah.e2e.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No value, and no number of stalled readers, ends a service. Each has a heap of 512 MB, and exits if that runs out. */
class LargeValuesIT {
    private static final int MB = 1_000_000;

    private static TestCluster cluster;
    private static HowdahSession session;
    private static List<OptionalLong> processes;

    @BeforeAll
    static void createTables() throws Exception {
        cluster = TestCluster.killable();
        processes = processes();
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE TABLE big (k int PRIMARY KEY, v text) DISTRIBUTED BY (k);
                INSERT INTO big SELECT g, g::text FROM generate_series(1, 20) g;
                UPDATE big SET v = repeat(repeat('x', 1000), 75000) WHERE k = 1;
                CREATE TABLE many (k int, n int) DISTRIBUTED BY (k);
                INSERT INTO many SELECT 1, generate_series(1, 100)
                """);
    }

    @AfterAll
    static void dropTables() {
        session.close();
    }

    @AfterEach
    void everyServiceStillServes() {
        assertThat(processes()).isEqualTo(processes);
        assertThat(session.run("SELECT count(*) FROM big").value()).isEqualTo("20");
    }

    private static List<OptionalLong> processes() {
        return cluster.servers().stream()
                .map(name -> cluster.service(name).pid())
                .toList();
    }

    private static String megabytes(int count) {
        return "repeat(repeat('x', 1000), " + count * 1000 + ")";
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT %s", "SELECT %s || k FROM big WHERE k = 2", "SELECT %s || k FROM big WHERE k < 3"})
    void aRowPastTheLimitFailsItsOwnStatement(String query) {
        assertThat(session.fail(query.formatted(megabytes(200))).sqlState()).isEqualTo("54000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT v FROM big WHERE k = 1",
                "SELECT v FROM big ORDER BY k",
                "SELECT v FROM big ORDER BY v",
                "SELECT v FROM big ORDER BY ARRAY[left(v, 50000000)]",
                "SELECT a.v FROM big a JOIN big b ON b.k = a.k + 1",
                "BEGIN; DECLARE c SCROLL CURSOR FOR SELECT v FROM big; MOVE ALL IN c; FETCH BACKWARD ALL FROM c"
            })
    void oneWithinItArrives(String query) throws IOException {
        assertThat(bytesOf(query)).isBetween(75L * MB, 76L * MB);
        session.run("ROLLBACK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "BEGIN; "})
    void soDoManyLargeRowsOfOneFetch(String start) throws IOException {
        assertThat(bytesOf(start + "SELECT n || " + megabytes(5) + " FROM many WHERE k = 1 AND n <= 60"))
                .isBetween(300L * MB, 301L * MB);
        session.run("ROLLBACK");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT v::int FROM big WHERE k = 1",
                "DO $$ BEGIN RAISE NOTICE '%%', %1$s; RAISE '%%', %1$s USING ERRCODE = '22P02'; END $$"
            })
    void aMessageThatQuotesOneIsCutShort(String statement) {
        Answer.Failed failed = session.fail(statement.formatted(megabytes(100)));
        assertThat(failed.sqlState()).isEqualTo("22P02");
        assertThat(failed.message()).hasSizeLessThan(100_000).endsWith("...");
    }

    @Test
    void stalledReadersKeepNobodyElseOut() throws IOException {
        String query = "SELECT n || " + megabytes(1) + " AS stalled FROM " + session.schema() + ".many";
        Http http = new Http(cluster.admin());
        List<Socket> readers = new ArrayList<>();
        try {
            for (int i = 0; i < 80; i++) {
                readers.add(http.open("/v1/query", Http.SQL, query.length(), query));
            }
            for (Socket reader : readers) {
                assertThat(new String(reader.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 200");
            }
            assertThat(bytesOf("SELECT v FROM big")).isGreaterThan(75L * MB);
        } finally {
            for (Socket reader : readers) {
                reader.close();
            }
        }
        http.awaitGone("AS stalled");
    }

    @Test
    void aRowThatNoClientCouldGetStillMoves() {
        Admin admin = new Admin(cluster.admin());
        String table = session.schema() + ".huge";
        session.run(
                "CREATE TABLE huge (k int PRIMARY KEY, v text); INSERT INTO huge VALUES (1, " + megabytes(140) + ")");
        session.run("SELECT create_distributed_table('huge', 'k', colocate_with => 'none')");
        admin.await(admin.moveAway(admin.shard(table, 1)));
        assertThat(session.run("SELECT octet_length(v) FROM huge").value()).isEqualTo(Integer.toString(140 * MB));
    }

    private static long bytesOf(String sql) throws IOException {
        ApiClient api = cluster.admin();
        Map<String, String> request =
                Map.of("sql", sql, "session", session.client().id());
        try (InputStream body = api.send(
                        api.request("POST", "/v1/query", request).setHeader("Accept", Http.CSV))
                .body()) {
            return body.transferTo(OutputStream.nullOutputStream());
        }
    }
}
