package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.CSV;
import static io.howdah.e2e.api.Http.NDJSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.LockWaits;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Where a load's rows go, and that they all do or none. */
class LoadIT {
    /** Several batches for each server. */
    private static final int MANY = 30_000;

    private static final String PADDING = "x".repeat(60);

    private TestCluster cluster;
    private Http http;
    private HowdahSession session;

    @BeforeEach
    void connect() throws Exception {
        cluster = TestCluster.shared();
        http = new Http(cluster.admin());
        session = cluster.sessionInNewSchema();
    }

    @AfterEach
    void disconnect() {
        session.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int          | %d
            int8         | ' +0%d '
            text         | é\\%d
            varchar(4)   | 'k%d     '
            char(6)      | k%d
            numeric(9,1) | %d.04
            uuid         | {A0EEBC999C0B4EF8BB6D6BB9BD380%03d}
            timestamptz  | 2%03d-01-01 00:00+03
            """)
    void aHashedRowIsWhereItsKeyIsLookedFor(String type, String spelling) {
        session.run("CREATE TABLE t (n int, k " + type + ") DISTRIBUTED BY (k)");

        load("k,n\n,0\n" + lines(40, n -> spelling.formatted(n) + "," + n)).json();

        for (List<String> row : session.run("SELECT k, n FROM t WHERE n > 0").rows()) {
            assertThat(session.run("SELECT n FROM t WHERE k = $1", row.get(0)).value())
                    .isEqualTo(row.get(1));
        }
        session.run("CREATE TABLE inserted (LIKE t) DISTRIBUTED BY (k)");
        session.run("INSERT INTO inserted SELECT * FROM t LIMIT 100");
        assertThat(onWorkers("string_agg(n::text, ' ' ORDER BY n)", "t"))
                .doesNotContainNull()
                .isEqualTo(onWorkers("string_agg(n::text, ' ' ORDER BY n)", "inserted"));
    }

    @Test
    void aRandomTableGetsEvenShares() {
        session.run("CREATE TABLE t (n int) DISTRIBUTED RANDOMLY");

        load("n\n" + lines(5 * cluster.workers().size(), Integer::toString)).json();

        assertThat(onWorkers("count(*)", "t")).containsOnly("5");
    }

    @Test
    void aReferenceTableGetsEveryRowEverywhere() {
        session.run("CREATE TABLE t (id serial PRIMARY KEY, n int) DISTRIBUTED REPLICATED");

        load("n\n" + lines(100, Integer::toString)).json();

        assertThat(onWorkers("count(*) FILTER (WHERE id = n)", "t")).containsOnly("100");
    }

    @Test
    void defaultsAreOnePostgresqls() {
        session.run("""
                CREATE DOMAIN stamp AS timestamptz DEFAULT now();
                CREATE TABLE t (
                    id bigint GENERATED ALWAYS AS IDENTITY, n int, note text, at timestamptz DEFAULT now(), too stamp,
                    fixed int DEFAULT 1.6, twice int GENERATED ALWAYS AS (2 * n) STORED
                ) DISTRIBUTED BY (id)""");

        load("n,note\n" + lines(MANY, n -> n + "," + PADDING)).json();
        Http.send(request(NDJSON, "{\"id\": -1, \"n\": -1, \"fixed\": 2}\n{\"n\": " + (MANY + 1) + "}"))
                .json();

        assertThat(session.run("""
                        SELECT count(*), count(DISTINCT at) FROM t
                        WHERE id = n AND too = at AND fixed = 2 AND twice = 2 * n""").rows()).containsExactly(List.of(Integer.toString(MANY + 2), "2"));
        assertThat(session.run("SELECT n FROM t WHERE id = 4242").value()).isEqualTo("4242");
    }

    @Test
    void anOmittedKeyIsRoutedByItsDefault() {
        session.run("CREATE TABLE t (k uuid DEFAULT gen_random_uuid(), n int) DISTRIBUTED BY (k)");

        load("n\n" + lines(20, Integer::toString)).json();

        assertThat(session.run("SELECT k FROM t").firstColumn())
                .hasSize(20)
                .allSatisfy(key -> assertThat(
                                session.run("SELECT FROM t WHERE k = $1", key).rowCount())
                        .isOne());
    }

    @Test
    void aRowMayReferToOneThatComesMuchLater() {
        session.run("""
                CREATE TABLE t (k int, id int, parent int, note text, PRIMARY KEY (k, id)) DISTRIBUTED BY (k);
                ALTER TABLE t ADD FOREIGN KEY (k, parent) REFERENCES t""");

        Http.Reply reply = load("k,id,parent,note\n"
                + lines(MANY, n -> n % 10 + "," + n + "," + (MANY - (MANY - n) % 10) + "," + PADDING));

        assertThat(reply.json().get("rowCount").asInt()).isEqualTo(MANY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DISTRIBUTED BY (id)", "DISTRIBUTED RANDOMLY", "DISTRIBUTED REPLICATED"})
    void aServersErrorNamesTheFilesLineAndLeavesNothing(String placement) {
        session.run("CREATE TABLE t (id int, note text NOT NULL) " + placement);
        IntFunction<String> good = n -> n + ",\"two\n" + PADDING + "\"";

        JsonNode badKey = load("id,note\n" + lines(MANY, n -> n == 777 ? "oops,a" : good.apply(n)))
                .problem(400, "22P02");
        JsonNode noNote = load("id,note\n" + lines(MANY, n -> n == MANY ? "0," : good.apply(n)))
                .problem(409, "23502");

        assertThat(badKey.get("detail").asString()).startsWith("line 1554, column \"id\"");
        assertThat(noNote.get("detail").asString()).startsWith("line " + 2 * MANY + ", column \"note\"");
        assertThat(count()).isZero();
    }

    @Test
    void aLoadIsPartOfItsSessionsTransaction() {
        session.run("CREATE TABLE t (id int, note text) DISTRIBUTED BY (id)");
        String many = "id,note\n" + lines(MANY, n -> n + "," + PADDING);

        session.run("BEGIN");
        load("id\n1\n2\n3\n").json();
        session.run("SAVEPOINT s");
        load(many + "short\n").problem(400, "22P04");
        session.fail("SELECT 1");
        session.run("ROLLBACK TO s");
        load(many).json();
        assertThat(count()).isEqualTo(MANY + 3);
        session.run("ROLLBACK; BEGIN READ ONLY");
        load("id\n1\n").problem(409, "25006");
        session.run("ROLLBACK");

        assertThat(count()).isZero();
    }

    @Test
    void aBodyThatBreaksOffLoadsNothing() throws Exception {
        session.run("CREATE TABLE t (id int, note text) DISTRIBUTED BY (id)");
        String start = "id,note\n" + lines(MANY, n -> n + "," + PADDING);
        String table = session.schema() + ".t";

        try (Socket ignored =
                http.open("/v1/tables/" + table + "/rows", CSV, start.getBytes(UTF_8).length + 1, start)) {
            http.awaitRunning(table);
        }

        http.awaitGone(table);
        assertThat(count()).isZero();
    }

    @Test
    void aLoadThatWaitsForALockCanBeCancelled() {
        session.run("CREATE TABLE t (id int PRIMARY KEY, note text) DISTRIBUTED BY (id)");
        try (HowdahSession holder = cluster.session().inSchema(session.schema());
                LockWaits waits = LockWaits.on(cluster)) {
            holder.run("BEGIN; INSERT INTO t VALUES (1)");
            CompletableFuture<Http.Reply> load =
                    Http.start(request(CSV, "id,note\n" + lines(10 * MANY, n -> n + "," + PADDING)));
            Http.soon().until(() -> !waits.lasting().isEmpty());

            session.client().cancel();

            Http.soon().until(load::isDone);
            load.join().problem(409, "57014");
            holder.run("ROLLBACK");
        }
        assertThat(count()).isZero();
    }

    @Test
    void aBadRowEndsALoadThatWaitsForALock() {
        session.run("CREATE TABLE t (id int PRIMARY KEY, note text)");
        try (HowdahSession holder = cluster.session().inSchema(session.schema())) {
            holder.run("BEGIN; INSERT INTO t VALUES (1)");

            CompletableFuture<Http.Reply> load =
                    Http.start(request(CSV, "id,note\n" + lines(5000, n -> n + "," + PADDING) + "short\n"));

            Http.soon().until(load::isDone);
            load.join().problem(400, "22P04");
            holder.run("ROLLBACK");
        }
    }

    @Test
    void aTriggersNoticesDoNotStallALoad() {
        session.run("""
                CREATE TABLE t (id int, note text);
                CREATE FUNCTION chatter() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN RAISE NOTICE '%', NEW.note; RETURN NEW; END $$;
                CREATE TRIGGER chatter BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION chatter();
                BEGIN""");

        load("id,note\n" + lines(MANY, n -> n + "," + PADDING.repeat(15))).json();

        assertThat(count()).isEqualTo(MANY);
        assertThat(session.run("SHOW client_min_messages").value()).isEqualTo("notice");
    }

    @Test
    void aLoadFiresTriggersThatNeedTheClusterInTheOrderOfItsRows() {
        session.run("""
                CREATE TABLE t (id int, note text NOT NULL, n serial) DISTRIBUTED BY (id);
                CREATE FUNCTION count_rows() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    NEW.note := (SELECT count(*) FROM t); RETURN CASE WHEN NEW.id <> 3 THEN NEW END; END $$;
                CREATE TRIGGER rank BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION count_rows()""");

        assertThat(load("id\n9\n3\n1\n7\n").json().path("rowCount").asInt()).isEqualTo(3);

        assertThat(session.run("TABLE t ORDER BY n").rows()).hasToString("[[9, 0, 1], [1, 1, 3], [7, 2, 4]]");
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.rangeClosed(1, count).mapToObj(line).collect(joining("\n", "", "\n"));
    }

    private Http.Reply load(String csv) {
        return Http.send(request(CSV, csv));
    }

    private HttpRequest.Builder request(String contentType, String file) {
        return http.request("/v1/tables/t/rows?session=" + session.client().id(), contentType, file);
    }

    private int count() {
        return Integer.parseInt(session.run("SELECT count(*) FROM t").value());
    }

    private List<String> onWorkers(String aggregate, String table) {
        return cluster.workers().stream()
                .map(worker -> {
                    try (PostgresSession direct = cluster.connect(worker)) {
                        return direct.run("SELECT " + aggregate + " FROM " + session.schema() + "." + table)
                                .value();
                    }
                })
                .toList();
    }
}
