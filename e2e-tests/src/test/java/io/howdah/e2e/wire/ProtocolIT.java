package io.howdah.e2e.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.SqlError;
import io.howdah.pg.ClientEncoding;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends the same messages to the cluster and to plain PostgreSQL, and compares those that come back. */
class ProtocolIT {
    private static final int LO_OPEN = 952;
    private static final int LO_READ = 954;
    private static final int LO_WRITE = 955;
    private static final int LO_LSEEK = 956;
    private static final int LO_UNLINK = 964;
    private static final int ABS = 1251;
    private static final int GENERATE_SERIES = 1067;

    private interface Script {
        void run(Conversation server) throws Exception;
    }

    @Test
    void errorsComeAtParseAndBindIfNothingRunsAtOnce() throws Exception {
        compare(server -> {
            for (String name : List.of("", "named")) {
                for (String sql : List.of("SELECT nothing FROM t", "SELEKT 1", "CREATE VIEW", "SELECT $2")) {
                    server.parse(name, sql).sync();
                }
                server.parse(name, "UPDATE t SET v = 'x' WHERE k = $1").sync();
                server.bind(name, false, "one").sync();
                server.bind(name, false).sync();
                server.bind(name, false, "1").sync();
            }
            server.query("BEGIN", "SELECT 1 / 0");
            server.parse("", "SELECT 1").bind("", false).execute(0).sync();
            server.bind("named", false, "1").execute(0).sync();
            server.parse("", "ROLLBACK").bind("", false).execute(0).sync();
        });
    }

    @Test
    void aNoticeComesWhileItsStatementRuns() throws Exception {
        compare(server -> server.cancelAtNotice("DO $$BEGIN RAISE NOTICE 'begun'; PERFORM pg_sleep(600); END$$"));
    }

    @Test
    void aRecalledDescriptionBindsAsAnyOther() throws Exception {
        compare(server -> {
            for (String name : List.of("first", "second", "third")) {
                server.parse(name, "SELECT *, $1 = v FROM t WHERE k = 1").sync();
            }
            server.bind("second", false, "v1").execute(0).sync();
            server.describe("third").sync();
            server.query("ALTER TABLE t ADD w int");
            for (String name : List.of("first", "second", "third")) {
                server.bind(name, false, "v1").execute(0).sync();
            }
            // PostgreSQL finds the change at Bind, and Howdah may at Execute.
            server.heard().removeIf("2 "::equals);
            server.parse("fourth", "SELECT *, $1 = v FROM t WHERE k = 1")
                    .describe("fourth")
                    .sync();
        });
    }

    @Test
    void recordsAndCursorsComeInBinary() throws Exception {
        compare(server -> {
            server.query("CREATE TABLE nearby (k int)");
            for (String sql : List.of(
                    "SELECT k, (k, v, ROW(1.5, NULL::date)), ARRAY[(k, true)], NULL::record FROM t ORDER BY k DESC",
                    "SELECT ROW(), ROW('a')",
                    "INSERT INTO nearby VALUES (1) RETURNING (k, 2)")) {
                server.parse("", sql).bind("", true).execute(0).sync();
                server.parse("", sql).bind("", true).execute(2).sync();
            }
            server.query(
                    "BEGIN",
                    "DECLARE spread BINARY CURSOR FOR SELECT k, k / 2.0 FROM t ORDER BY k",
                    "DECLARE here BINARY CURSOR FOR SELECT generate_series(1, 5)",
                    "FETCH 2 FROM spread",
                    "FETCH 2 FROM here");
            server.parse("", "FETCH spread").bind("", false).execute(0).sync();
            server.parse("", "FETCH here").bind("", false).execute(0).sync();
        });
    }

    @Test
    void theFastPathWorksOnLargeObjectsInTheTransaction() throws Exception {
        String object = Integer.toString(1_000_000_000 + new Random().nextInt(1_000_000_000));
        compare(server -> {
            server.query(
                    "BEGIN", "SELECT lo_create(" + object + ")", "COMMENT ON LARGE OBJECT " + object + " IS 'mine'");
            server.call(LO_OPEN, true, object, "393216");
            server.call(LO_WRITE, true, "0", "hello");
            server.query("UPDATE t SET v = 'x'", "SAVEPOINT a");
            server.call(LO_WRITE, false, "0", " world");
            server.query("ROLLBACK TO a");
            server.call(LO_LSEEK, false, "0", "1", "0");
            server.call(LO_READ, true, "0", "100");
            server.query("COMMIT", "SELECT lo_get(" + object + "), v FROM t WHERE k = 1", "BEGIN");
            server.call(LO_READ, true, "0", "100");
            server.call(ABS, false, "-1");
            server.query("ROLLBACK");
            server.call(LO_UNLINK, false, object);
            server.call(LO_UNLINK, false, object);
            server.call(ABS, false, "-1");
            server.call(ABS, false);
            server.call(GENERATE_SERIES, false, "1", "2");
            server.call(9, false);
        });
    }

    @Test
    void textIsInTheClientsEncoding() throws Exception {
        compare(server -> {
            server.query(
                    "SET client_encoding = wat",
                    "CREATE TYPE mood AS ENUM (U&'\\20AC')",
                    "BEGIN",
                    "SET NAMES 'latin-9'",
                    "SHOW client_encoding");
            server.query("UPDATE t SET v = '\244' WHERE k = 1 RETURNING v, ascii(v) AS \"\351\"");
            server.parse("", "SELECT $1::text, $2::mood::text, '\"\244\"'::jsonb")
                    .bind("", true, "\244", "\244")
                    .execute(0)
                    .sync();
            server.query("ROLLBACK", "SELECT '\244'");
            server.parse("", "SET client_encoding TO win1251").bind("", false).execute(0);
            server.parse("", "SELECT ascii('\344')").bind("", false).execute(0).sync();
            server.query(
                    "SELECT '\230'", "RESET client_encoding", "SET client_encoding = sql_ascii", "SELECT chr(233)");
            server.query(
                    "SELECT set_config('client_encoding', 'iso88592', false)",
                    "SELECT current_setting('client_encoding')");
            server.query("SET client_encoding = latin1", "SELECT chr(8364)", "DISCARD ALL");
            server.heard().removeIf(message -> message.matches("(?s)S (application_name|search_path).*"));
        });
    }

    @Test
    void aStatementOnTheCatalogWritesDatesInAnyStyle() throws Exception {
        compare(server -> server.query(
                "SET DateStyle = German, MDY",
                "SELECT date '2026-01-02', timestamp '2026-01-02 03:04'::text",
                "SET DateStyle = ISO",
                "TABLE t LIMIT 0"));
    }

    @Test
    void whatWouldReadADateBackNeedsTheIsoStyle() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession owner = cluster.sessionInNewSchema();
                Conversation server = new Conversation(
                        cluster.jdbcUrl() + "?currentSchema=" + owner.schema(),
                        "admin",
                        cluster.spec().secrets().adminToken())) {
            owner.run("CREATE TABLE spread (k date) DISTRIBUTED BY (k)");
            owner.run("CREATE TABLE copied (k date) DISTRIBUTED REPLICATED");
            server.query(
                    "SET DateStyle = German, MDY",
                    "PREPARE p (date) AS SELECT $1",
                    "EXECUTE p (current_date)",
                    "TABLE spread",
                    "INSERT INTO copied VALUES (current_date)");
            server.parse("", "SELECT current_date").bind("", true).execute(0).sync();
            server.parse("", "SELECT ARRAY[current_date]")
                    .bind("", true)
                    .execute(0)
                    .sync();
            server.parse("", "SELECT $1::date")
                    .bind("", false, "today")
                    .execute(0)
                    .sync();
            assertThat(server.heard()).filteredOn("E ERROR 0A000"::equals).hasSize(6);
        }
    }

    @Test
    void everyByteOfEveryEncodingMeansWhatItDoesInPostgres() throws Exception {
        try (OracleDatabase oracle = OracleDatabase.create();
                PostgresSession session = oracle.connect()) {
            session.run("""
                    CREATE FUNCTION meaning(code int, encoding name) RETURNS text LANGUAGE plpgsql AS $$
                    BEGIN RETURN convert_from(set_byte('.', 0, code), encoding); EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE; END $$""");
            List<List<String>> bytes = session.run(
                            "SELECT name, code, meaning(code, name) FROM generate_series(0, 41) id, pg_encoding_to_char(id) name, generate_series(128, 255) code")
                    .rows();
            assertThat(bytes)
                    .filteredOn(row -> ClientEncoding.named(row.getFirst()).isPresent())
                    .isNotEmpty()
                    .allSatisfy(row -> {
                        String meaning;
                        try {
                            meaning = ClientEncoding.named(row.getFirst())
                                    .orElseThrow()
                                    .decode(ByteBuffer.wrap(new byte[] {(byte) Integer.parseInt(row.get(1))}));
                        } catch (SqlError e) {
                            meaning = e.sqlState();
                        }
                        assertThat(meaning).isEqualTo(row.get(2));
                    });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET idle_session_timeout = 200", "SET idle_in_transaction_session_timeout = 200; BEGIN"})
    void aSessionsOwnIdleTimeoutEndsIt(String sql) throws Exception {
        compare(server -> {
            server.query(sql);
            server.listen();
        });
    }

    private static void compare(Script script) throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession owner = cluster.sessionInNewSchema();
                OracleDatabase oracle = OracleDatabase.create();
                Conversation ours = new Conversation(
                        cluster.jdbcUrl() + "?currentSchema=" + owner.schema(),
                        "admin",
                        cluster.spec().secrets().adminToken());
                Conversation theirs = new Conversation(
                        oracle.server().url(oracle.name()) + "?currentSchema=public",
                        OracleDatabase.USER,
                        OracleDatabase.PASSWORD)) {
            assertThat(heard(ours, " DISTRIBUTED BY (k)", script)).isNotEmpty().isEqualTo(heard(theirs, "", script));
        }
    }

    private static String heard(Conversation server, String placement, Script script) throws Exception {
        server.query(
                "CREATE TABLE t (k int PRIMARY KEY, v text)" + placement,
                "INSERT INTO t SELECT g, 'v' || g FROM generate_series(1, 5) g");
        assertThat(server.heard()).contains("C INSERT 0 5\0");
        server.heard().clear();
        script.run(server);
        return CharMatcher.is('\0').replaceFrom(String.join("\n", server.heard()), '°');
    }
}
