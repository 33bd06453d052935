package io.howdah.e2e.wire;

import static io.howdah.e2e.wire.Twins.column;
import static io.howdah.e2e.wire.Twins.outcome;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;

/** COPY gives the rows, the errors and the notices that plain PostgreSQL does. Data is a string with a character for each byte. */
class CopyIT {
    private static final String BINARY_HEADER = "PGCOPY\n\377\r\n\0" + "\0".repeat(8);

    private final SoftAssertions softly = new SoftAssertions();
    private Twins twins;

    @BeforeEach
    void connect() throws Exception {
        twins = new Twins();
    }

    @AfterEach
    void close() throws SQLException {
        twins.close();
        softly.assertAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DISTRIBUTED BY (k)"})
    void theCasesInTheFile(String placement) throws Exception {
        try (InputStream file = CopyIT.class.getResourceAsStream("/copy/cases.txt")) {
            for (String line : new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .filter(each -> !each.matches("(--.*)?"))
                    .toList()) {
                String[] parts = line.split(" <<< ?", -1);
                if (parts.length == 2) {
                    in(parts[0], parts[1].translateEscapes());
                } else if (line.startsWith("COPY")) {
                    out(line);
                } else {
                    twins.run(line.replace("${placed}", placement));
                }
            }
        }
    }

    /** The error's context names the column, where PostgreSQL's has the line. */
    @Test
    void aDefaultThatIsNotValidIsNoReasonToSkipARow() throws Exception {
        twins.run("CREATE SEQUENCE codes START 99");
        twins.run("CREATE TABLE t (k int, code varchar(3) DEFAULT 'A' || nextval('codes')) DISTRIBUTED BY (k)");

        for (Connection connection : List.of(twins.theirs, twins.ours)) {
            softly.assertThatThrownBy(() -> load(connection, "COPY t (k) FROM STDIN (ON_ERROR ignore)", "1\n2\n3\n"))
                    .hasMessageContaining("value too long");
        }
    }

    @Test
    void triggersThatNeedTheClusterFireForEachRowAndOnceForAll() throws Exception {
        twins.run("CREATE TABLE t (k int, n serial, seen bigint) DISTRIBUTED BY (k)");
        twins.run("""
                CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    IF TG_LEVEL = 'STATEMENT' THEN UPDATE t SET seen = seen + (SELECT sum(k) FROM came); RETURN NULL; END IF;
                    NEW.seen := (SELECT count(*) FROM t); RETURN CASE WHEN NEW.k <> 3 THEN NEW END; END $$""");
        twins.run("CREATE TRIGGER see BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION see()");
        twins.run("CREATE TRIGGER sum AFTER INSERT ON t REFERENCING NEW TABLE came EXECUTE FUNCTION see()");

        in("COPY t (k) FROM STDIN", "9\n3\n1\n7\n");
        in("COPY t FROM STDIN (FORMAT csv, DEFAULT '?') WHERE k > 1", "5,?,\n1,8,\n2,9,\n");
        in("COPY t (k) FROM STDIN", "9\nx\n");
    }

    @Test
    void randomDataIsReadAlike() throws Exception {
        twins.run("CREATE TABLE t (id serial, v text DEFAULT 'usual', k text DEFAULT 'none') DISTRIBUTED BY (k)");
        List<String> formats = List.of(
                "",
                "CSV HEADER",
                "(FORMAT csv, DELIMITER E'\\t', NULL 'x', QUOTE '''', ESCAPE '\\')",
                "(DELIMITER ',', DEFAULT 'x')",
                "(FORMAT csv, NULL 'x', FORCE_NULL *, FORCE_NOT_NULL (k))");
        List<String> pieces = List.of(
                ",",
                "\t",
                "\"",
                "'",
                "\\",
                "\\N",
                "x",
                "x",
                "\303\251",
                "\n",
                "\r\n",
                "\r",
                "\\x41",
                "\\101",
                "\\b",
                " ",
                "\"\"",
                "\\.");
        Random random = new Random(1);
        for (int i = 0; i < Integer.getInteger("copy.count", 100); i++) {
            String format = formats.get(i % formats.size());
            String delimiter = format.isEmpty() || format.contains("E'") ? "\t" : ",";
            Supplier<String> field = () -> random.ints(random.nextInt(3), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            String data = Stream.generate(() -> field.get() + delimiter + field.get())
                    .limit(1 + random.nextInt(3))
                    .collect(Collectors.joining(List.of("\n", "\r\n", "\r").get(i % 3), "", i % 4 == 0 ? "\n" : ""));
            same(format + " " + data, connection -> load(connection, "COPY t (v, k) FROM STDIN " + format, data));
        }
        same("rows", connection -> column(connection, "SELECT (v, k) FROM t ORDER BY id"));
        assertEachRowIsOnItsWorker("t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "DISTRIBUTED BY (k)",
                "DISTRIBUTED BY (n)",
                "DISTRIBUTED BY (m)",
                "DISTRIBUTED RANDOMLY",
                "DISTRIBUTED REPLICATED"
            })
    void whatGoesOutComesBackInEachFormat(String placement) throws Exception {
        twins.run("""
                CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
                CREATE DOMAIN small AS int CHECK (VALUE < 1000);
                CREATE TYPE pair AS (m mood, s small[]);
                CREATE TABLE t (k bigint, n numeric(6, 1), m mood, moods mood[], p pair, s small, v text, b bytea, at timestamptz) %s;
                CREATE TABLE source AS
                SELECT g::bigint, g / 4.0, m, ARRAY[m, NULL], (m, ARRAY[g])::pair, g::small, nullif(chr(g) || 'é,"\\.', 'Aé,"\\.'), int4send(g),
                    timestamptz '2026-01-01Z' + g * interval '1.5 s'
                FROM generate_series(1, 130) g, LATERAL (SELECT (enum_range(NULL::mood))[g %% 4]) e (m)
                """.formatted(placement).replace("source AS", "source (k, n, m, moods, p, s, v, b, at) AS"));
        for (String format : List.of("text", "csv", "binary")) {
            String rows = "SELECT t::text FROM t ORDER BY k, n";
            same(format, connection -> {
                String data = String.join("", save(connection, "COPY source TO STDOUT (FORMAT " + format + ")"));
                load(connection, "COPY t FROM STDIN (FORMAT " + format + ")", data);
                return column(connection, rows);
            });
            if (placement.contains("BY")) {
                String key = placement.replaceAll(".*\\((.*)\\)", "$1");
                for (String value : column(
                        twins.theirs,
                        "SELECT DISTINCT %1$s FROM t WHERE %1$s IS NOT NULL ORDER BY 1 LIMIT 6".formatted(key))) {
                    same(
                            value,
                            connection ->
                                    column(connection, "SELECT count(*) FROM t WHERE " + key + " = '" + value + "'"));
                }
            }
            // Users' types have other OIDs on the other side.
            out("COPY (SELECT %s FROM t ORDER BY k, n) TO STDOUT (FORMAT %s)"
                    .formatted(format.equals("binary") ? "k, n, m, s, v, b, at" : "*", format));
        }
    }

    @Test
    void brokenBinaryDataHasPostgresErrors() throws Exception {
        twins.run("CREATE TABLE t (id serial, v int, k date) DISTRIBUTED BY (k)");
        String row = "\0\2\0\0\0\4\0\0\0\7\0\0\0\4\0\0\1\1";
        String whole = BINARY_HEADER + row + row + "\377\377";
        for (int end : List.of(0, 5, 13, 17, 19, 20, 21, 23, 27, 33, 37, 44, whole.length())) {
            in("COPY t (v, k) FROM STDIN BINARY", whole.substring(0, end));
        }
        for (String data : List.of(
                whole + "x",
                BINARY_HEADER + row + "\0\3",
                BINARY_HEADER + row + row.replace("\4\0\0\1\1", "\2\1\1") + row,
                BINARY_HEADER + row + row.replace("\4\0\0\1\1", "\5\0\0\0\1\1") + row,
                BINARY_HEADER + row + row.replace("\0\0\1\1", "\177\177\1\1") + row,
                BINARY_HEADER + "\0\2\377\377\377\360",
                BINARY_HEADER.substring(0, 18) + "\2ab" + row,
                BINARY_HEADER.substring(0, 18) + "\2a",
                BINARY_HEADER.substring(0, 11) + "\0\1\0\0\0\0\0\0",
                BINARY_HEADER.substring(0, 11) + "\0\2\0\0\0\0\0\0")) {
            in("COPY t (v, k) FROM STDIN BINARY", data);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DISTRIBUTED BY (k)"})
    void anErrorFarIntoTheDataHasItsLine(String placement) throws Exception {
        twins.run("CREATE TABLE t (k int, v text, n int) " + placement);
        String rows = IntStream.range(0, 30_000)
                .mapToObj(k -> k + ",\"two\nlines\",1\n")
                .collect(Collectors.joining());
        in("COPY t FROM STDIN CSV", rows + "1,a,x\n2,b,y\n3,c,z\n" + rows);
        same(
                "skipping",
                connection -> load(
                        connection,
                        "COPY t FROM STDIN (FORMAT csv, ON_ERROR ignore)",
                        rows + "1,a,x\n" + rows + "y,b,2\n"));
    }

    /** Drivers do not look for an error while they send, so the sign is that the table's lock goes while they still do. */
    @ParameterizedTest
    @ValueSource(strings = {"", "DISTRIBUTED BY (k)"})
    void aBadRowFailsBeforeTheDataEnds(String placement) throws Exception {
        twins.run("CREATE TABLE t (k int, v text) " + placement);
        CopyIn copy = copies(twins.ours).copyIn("COPY t FROM STDIN");
        copy.writeToCopy("x\ty\n".getBytes(UTF_8), 0, 4);
        byte[] more = ("1\t" + "v".repeat(1000) + "\n").repeat(1000).getBytes(UTF_8);
        try (Connection other = twins.toHowdah()) {
            String locked = "";
            for (int megabytes = 0; megabytes < 200 && !locked.equals("[1]"); megabytes++) {
                copy.writeToCopy(more, 0, more.length);
                copy.flushCopy();
                locked = outcome(other, connection -> {
                            Twins.execute(connection, "ROLLBACK; BEGIN; LOCK t NOWAIT");
                            return column(connection, "SELECT 1");
                        })
                        .lines()
                        .findFirst()
                        .orElseThrow();
            }
            assertThat(locked).isEqualTo("[1]");
        }
        assertThatThrownBy(copy::endCopy).hasMessageContaining("line 1, column k");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DISTRIBUTED BY (k)"})
    void theClientsEncodingIsTheUsualOne(String placement) throws Exception {
        try (Connection ours = twins.toHowdah("&allowEncodingChanges=true");
                Connection theirs = twins.toPostgres("?allowEncodingChanges=true")) {
            twins.run("CREATE TABLE t (k text) " + placement);
            Twins.Work work = connection -> {
                Twins.execute(connection, "SET client_encoding = latin1");
                load(connection, "COPY t FROM STDIN CSV WHERE k <> 'b'", "\351\nb\n");
                return List.of(
                        save(connection, "COPY t TO STDOUT"),
                        save(connection, "COPY (SELECT k FROM t WHERE k = chr(233)) TO STDOUT (ENCODING utf8)"),
                        save(connection, "COPY BINARY t TO STDOUT"));
            };
            assertThat(work.on(ours)).isEqualTo(work.on(theirs));
        }
    }

    @Test
    void whatAWorkerWouldGetWrongIsRefused() throws Exception {
        twins.run("""
                CREATE TABLE t (k timestamptz, r regclass[]) DISTRIBUTED BY (k);
                CREATE SEQUENCE s""");
        Map.of(
                        "COPY t (k) FROM STDIN",
                        "now\n",
                        "COPY t FROM STDIN BINARY",
                        BINARY_HEADER,
                        "COPY t FROM STDIN WHERE nextval('s') > 0",
                        "")
                .forEach((sql, data) -> softly.assertThatThrownBy(() -> load(twins.ours, sql, data))
                        .hasFieldOrPropertyWithValue("SQLState", "0A000"));
    }

    private void assertEachRowIsOnItsWorker(String table) throws Exception {
        for (String key :
                column(twins.theirs, "SELECT DISTINCT quote_literal(k) FROM " + table + " WHERE k IS NOT NULL")) {
            same(key, connection -> column(connection, "SELECT count(*) FROM " + table + " WHERE k = " + key));
        }
    }

    /** Loads the data in a transaction, and compares the rows too. */
    private void in(String sql, String data) throws Exception {
        String table = sql.replaceFirst("COPY (?:BINARY )?(\\w+).*", "$1");
        same(sql + " <<< " + data.substring(0, Math.min(200, data.length())), connection -> {
            Twins.execute(connection, "BEGIN");
            try {
                long count = load(connection, sql, data);
                // A filter on the key has each row looked for on its own worker.
                List<String> rows = new ArrayList<>();
                for (String key :
                        column(connection, "SELECT DISTINCT quote_nullable(k) FROM " + table + " ORDER BY 1")) {
                    String filter = key.equals("NULL") ? "k IS NULL" : "k = " + key;
                    rows.addAll(
                            column(connection, "SELECT r::text FROM " + table + " r WHERE " + filter + " ORDER BY 1"));
                }
                return count + " " + rows;
            } finally {
                Twins.execute(connection, "ROLLBACK");
                Twins.execute(
                        connection,
                        "SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S' AND relnamespace = current_schema::regnamespace");
            }
        });
    }

    private void out(String sql) throws Exception {
        same(sql, connection -> save(connection, sql));
    }

    private void same(String what, Twins.Work work) throws Exception {
        softly.assertThat(outcome(twins.ours, work)).as("%s", what).isEqualTo(outcome(twins.theirs, work));
    }

    private static long load(Connection connection, String sql, String data) throws Exception {
        return copies(connection).copyIn(sql, new ByteArrayInputStream(data.getBytes(ISO_8859_1)));
    }

    /** Each message's data. */
    private static List<String> save(Connection connection, String sql) throws SQLException {
        CopyOut copy = copies(connection).copyOut(sql);
        List<String> messages = new ArrayList<>();
        for (byte[] data; (data = copy.readFromCopy()) != null; ) {
            messages.add(new String(data, ISO_8859_1));
        }
        assertThat(copy.getHandledRowCount()).isLessThanOrEqualTo(messages.size());
        return messages;
    }

    private static CopyManager copies(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }
}
