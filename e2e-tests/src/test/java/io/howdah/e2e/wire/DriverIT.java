package io.howdah.e2e.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.TestCluster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Does the same with pgjdbc on the cluster and on plain PostgreSQL, and compares what it sees. */
class DriverIT {
    private static final String TYPES = """
            k, k > 1, k::int2, -k::int8, k / 3::float4, k * 1e300::float8, k / 7.00, 'é' || k, 'a'::char(3), '\\x00ff'::bytea,
            date '1044-03-15' + k, 'infinity'::date, timestamp '2026-01-01 01:02:03.5', timestamptz '1900-01-01 00:00+00',
            time '12:00', interval '1 mon 2 s', md5(k::text)::uuid, '{"a": 1}'::jsonb, ARRAY[k, NULL], point(k, 2), NULL::int""";

    private interface Work {
        void run(Connection connection, Consumer<Object> see) throws Exception;
    }

    @ParameterizedTest
    @ValueSource(strings = {"prepareThreshold=0", "prepareThreshold=-1", "prepareThreshold=1&defaultRowFetchSize=2"})
    void valuesAndDescriptionsAreAlikeInTextAndBinary(String options) throws Exception {
        compare(options, (connection, see) -> {
            for (boolean alone : List.of(true, false)) {
                connection.setAutoCommit(alone);
                try (PreparedStatement query =
                        connection.prepareStatement("SELECT v, " + TYPES + " FROM t WHERE k <= ? ORDER BY 2")) {
                    for (int most : List.of(5, 0, 4)) {
                        query.setInt(1, most);
                        see.accept(rows(query.executeQuery()));
                    }
                    see.accept(query.getMetaData().getPrecision(1));
                    see.accept(query.getMetaData().getTableName(1));
                }
            }
            try (PreparedStatement echo = connection.prepareStatement("SELECT ?::text FROM t WHERE k = 1")) {
                for (Object value : List.of(
                        7L,
                        -0.1f,
                        1e-300,
                        new BigDecimal("-12.3400"),
                        "it's",
                        new byte[] {0, -1},
                        new UUID(1, -2),
                        LocalDate.of(1, 2, 3),
                        new int[] {1, 2},
                        true)) {
                    echo.setObject(1, value);
                    see.accept(rows(echo.executeQuery()));
                }
            }
            connection.commit();
        });
    }

    @Test
    void aBatchIsOneTransactionAndAnErrorSkipsItsRest() throws Exception {
        compare("", (connection, see) -> {
            for (int first : List.of(100, -5)) {
                try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, 'new')")) {
                    for (int k = first; k < first + 10; k++) {
                        insert.setInt(1, k);
                        insert.addBatch();
                    }
                    see.accept(attempt(() -> Arrays.toString(insert.executeBatch())));
                }
            }
            see.accept(run(connection, "SELECT k FROM t ORDER BY k"));
        });
    }

    @Test
    void portalsAreReadInPartsSideBySide() throws Exception {
        compare("defaultRowFetchSize=3", (connection, see) -> {
            connection.setAutoCommit(false);
            ResultSet read = connection.createStatement().executeQuery("SELECT k, v FROM t ORDER BY k");
            ResultSet written = connection.createStatement().executeQuery("UPDATE t SET v = 'changed' RETURNING v");
            ResultSet local = connection.createStatement().executeQuery("SELECT generate_series(1, 10)");
            see.accept(run(connection, "SELECT DISTINCT v FROM t"));
            see.accept(rows(read));
            local.close();
            see.accept(rows(written));
            connection.commit();
            connection.setAutoCommit(true);
            Statement limited = connection.createStatement();
            limited.setMaxRows(2);
            see.accept(rows(limited.executeQuery("SELECT k FROM t ORDER BY k")));
            see.accept(rows(limited.executeQuery("DELETE FROM t RETURNING v")));
            see.accept(run(connection, "SELECT count(*) FROM t"));
        });
    }

    @Test
    void statisticsCountWhatTheDriverSent() throws Exception {
        String table = "counted_" + UUID.randomUUID().toString().replace("-", "");
        try (Twins twins = new Twins();
                Connection connection = twins.toHowdah("&defaultRowFetchSize=2")) {
            Twins.execute(connection, "CREATE TABLE " + table + " (k text) DISTRIBUTED BY (k)");
            Twins.execute(connection, "INSERT INTO " + table + " SELECT generate_series(1, 5)");
            connection.setAutoCommit(false);
            for (int call = 0; call < 2; call++) {
                Twins.column(connection, "SELECT k FROM " + table);
            }
            connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY " + table + " TO STDOUT", OutputStream.nullOutputStream());

            assertThat(Twins.column(twins.ours, """
                            SELECT concat_ws(' ', calls, rows, statement) FROM howdah.stat_statements
                            WHERE statement ~ '%s' AND statement !~ '^(CREATE|INSERT)'
                            """.formatted(table)))
                    .containsExactlyInAnyOrder("2 10 SELECT k FROM " + table, "1 5 COPY " + table + " TO STDOUT");
        }
    }

    @Test
    void countsNoticesAndErrorsAreAlike() throws Exception {
        compare(
                "options=-c%20my.tenant=7",
                (connection, see) -> {
                    for (String sql : List.of(
                            "",
                            "COMMIT",
                            "DROP TABLE IF EXISTS absent",
                            "ALTER TABLE t ADD IF NOT EXISTS v text",
                            "DO 'BEGIN RAISE WARNING ''one''; END'",
                            "CREATE INDEX CONCURRENTLY ON t (v)",
                            "VACUUM t",
                            "UPDATE t SET v = 'x' WHERE k < 4",
                            "SELECT FROM t",
                            "  SELECT nothing FROM t",
                            "INSERT INTO t VALUES (1)",
                            "CREATE TABLE u AS SELECT * FROM t",
                            "CREATE FUNCTION says() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'row %', NEW.k; RETURN NEW; END$$",
                            "CREATE TRIGGER says BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION says()",
                            "UPDATE t SET v = 'y' WHERE k = 7",
                            "UPDATE t SET v = 'z' WHERE v = 'y'",
                            "DROP FUNCTION says CASCADE",
                            "SET my.tenant = 8",
                            "RESET my.tenant",
                            "SELECT current_setting('my.tenant') FROM t WHERE k = 1",
                            "BEGIN",
                            "BEGIN",
                            "SELECT 1 / 0",
                            "SELECT 1",
                            "COMMIT",
                            "SET application_name = 'changed'")) {
                        see.accept(sql + ": " + run(connection, sql));
                    }
                    see.accept(connection.unwrap(PGConnection.class).getParameterStatus("application_name"));
                });
    }

    @Test
    void numbersAreAlikeInBinary() throws Exception {
        compare("prepareThreshold=-1", (connection, see) -> {
            SplittableRandom random = new SplittableRandom(1);
            try (PreparedStatement echo =
                    connection.prepareStatement("SELECT ?::numeric, ?::numeric::text FROM t WHERE k = 1")) {
                for (int i = 0; i < 200; i++) {
                    long digits =
                            random.nextLong(-1000, 1000) * (long) Math.pow(10, random.nextInt(15)) / (1 + i % 3 * 3);
                    BigDecimal number = BigDecimal.valueOf(i % 20 == 0 ? 0 : digits, random.nextInt(-9, 25));
                    echo.setBigDecimal(1, number);
                    echo.setBigDecimal(2, number);
                    see.accept(rows(echo.executeQuery()));
                }
            }
        });
    }

    @Test
    void errorsKeepEveryField() throws Exception {
        compare("", (connection, see) -> {
            run(connection, "CREATE DOMAIN small AS int CHECK (VALUE < 5)");
            for (String sql : List.of(
                    "INSERT INTO t VALUES (1)",
                    "SELECT k::small FROM t WHERE k = 7",
                    "DO 'BEGIN PERFORM nothing; END'")) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute(sql);
                    see.accept("no error");
                } catch (PSQLException e) {
                    ServerErrorMessage sent = e.getServerErrorMessage();
                    see.accept(Arrays.asList(
                            sent.getSchema() != null,
                            sent.getDatatype(),
                            sent.getInternalQuery(),
                            sent.getInternalPosition(),
                            sent.getRoutine()));
                }
            }
        });
    }

    @Test
    void parametersKeepTheirTypesInDdl() throws Exception {
        compare("", (connection, see) -> {
            try (PreparedStatement create =
                    connection.prepareStatement("CREATE TABLE u AS SELECT ? < ? AS less, ? AS half")) {
                create.setInt(1, 9);
                create.setInt(2, 10);
                create.setDouble(3, 0.5);
                see.accept(create.executeUpdate());
            }
            see.accept(run(connection, "TABLE u"));
        });
    }

    @Test
    void aCallableStatementLeavesOutItsOutParameters() throws Exception {
        compare("", (connection, see) -> {
            run(
                    connection,
                    "CREATE FUNCTION around(OUT below int, n int, OUT above int) LANGUAGE sql AS 'SELECT n - 1, n + 1'");
            try (CallableStatement call = connection.prepareCall("{call around(?, ?, ?)}")) {
                call.registerOutParameter(1, Types.INTEGER);
                call.registerOutParameter(3, Types.INTEGER);
                for (int n = 0; n < 7; n++) {
                    call.setInt(2, n);
                    call.execute();
                    see.accept(List.of(call.getInt(1), call.getInt(3)));
                }
            }
        });
    }

    @Test
    void aRowLimitStopsAQueryOnLocalTables() throws Exception {
        compare("", (connection, see) -> {
            run(connection, "CREATE SEQUENCE s");
            Statement limited = connection.createStatement();
            limited.setMaxRows(1);
            see.accept(rows(limited.executeQuery("SELECT nextval('s') / (3 - g) FROM generate_series(1, 5) g")));
            see.accept(run(connection, "SELECT nextval('s')"));
        });
    }

    @Test
    void aPortalEndsWithItsSavepoint() throws Exception {
        compare("defaultRowFetchSize=3", (connection, see) -> {
            connection.setAutoCommit(false);
            ResultSet before = connection.createStatement().executeQuery("SELECT k FROM t ORDER BY k");
            run(connection, "SAVEPOINT a");
            ResultSet inside = connection.createStatement().executeQuery("UPDATE t SET v = 'undone' RETURNING v");
            run(connection, "ROLLBACK TO a");
            see.accept(rows(before));
            see.accept(attempt(() -> rows(inside)));
        });
    }

    @Test
    void aPreparedStatementFollowsAChangeOfItsResult() throws Exception {
        compare("prepareThreshold=1", (connection, see) -> {
            try (PreparedStatement query = connection.prepareStatement("SELECT * FROM t WHERE k = 1")) {
                for (String change : List.of(
                        "SELECT",
                        "ALTER TABLE t ADD w int DEFAULT 4",
                        "ALTER TABLE t RENAME w TO x",
                        "DEALLOCATE ALL",
                        "SELECT")) {
                    run(connection, change);
                    see.accept(rows(query.executeQuery()));
                }
            }
        });
    }

    @Test
    void copyReadsAndWritesAsPostgresDoes() throws Exception {
        List<String> formats = List.of(
                "",
                "CSV HEADER",
                "(FORMAT csv, DELIMITER E'\\t', NULL 'x', QUOTE '''', ESCAPE '\\')",
                "(DELIMITER ',', HEADER)",
                "(FORMAT csv, FORCE_NULL (v), FORCE_NOT_NULL (k))",
                "(FORMAT csv, FORCE_QUOTE *)",
                "(QUOTE 'q')");
        String[] pieces = {
            ",", "\t", "\"", "'", "\\", "\\N", "x", "é", "\n", "\r\n", "\\x41", "\\101", "\\b", " ", "\"\""
        };
        compare("", (connection, see) -> {
            CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
            Random random = new Random(1);
            for (int k = 100; k < 450; k++) {
                String format = formats.get(k % formats.size());
                String data = (format.contains("HEADER") ? "k,v\n" : "")
                        + k
                        + (format.isEmpty() || format.contains("E'") ? "\t" : ",")
                        + random.ints(random.nextInt(4), 0, pieces.length)
                                .mapToObj(i -> pieces[i])
                                .collect(Collectors.joining())
                        + (random.nextBoolean() ? "\n" : "");
                Object loaded = attempt(() ->
                        copies.copyIn("COPY t FROM STDIN " + format, new ByteArrayInputStream(data.getBytes(UTF_8))));
                // Of two faults in one file, PostgreSQL may meet the other first.
                see.accept(format + " " + data + ": " + loaded.toString().replaceFirst("^22P0[24]", "bad data"));
            }
            for (String format : formats) {
                ByteArrayOutputStream out = new ByteArrayOutputStream();
                see.accept(attempt(() -> copies.copyOut("COPY (SELECT * FROM t ORDER BY k) TO STDOUT " + format, out)));
                see.accept(out.toString(UTF_8));
            }
            see.accept(copies.copyOut("COPY t (v) TO STDOUT", OutputStream.nullOutputStream()));
        });
    }

    @Test
    void aCancelStopsTheStatementAndNotTheConnection() throws Exception {
        compare("", (connection, see) -> {
            Statement slow = connection.createStatement();
            slow.setQueryTimeout(1);
            see.accept(attempt(() -> slow.execute("SELECT pg_sleep(100) FROM t")));
            see.accept(run(connection, "SELECT count(*) FROM t"));
        });
    }

    @Test
    void eachUserNeedsItsOwnToken() throws Exception {
        TestCluster cluster = TestCluster.shared();
        String token = cluster.spec().secrets().queryToken();
        for (String user : List.of("admin", "postgres")) {
            assertThat(attempt(() -> DriverManager.getConnection(cluster.jdbcUrl(), user, token)))
                    .isEqualTo("28P01");
        }
        assertThat(attempt(() -> DriverManager.getConnection(cluster.jdbcUrl() + "2", "query", token)))
                .isEqualTo("3D000");
        try (Connection connection =
                DriverManager.getConnection(cluster.jdbcUrl() + "?protocolVersion=3.2", "query", token)) {
            assertThat(run(connection, "DROP SERVER s").toString()).startsWith("42501");
        }
    }

    @Test
    void garbageGetsAnErrorAndAClosedSocket() throws Exception {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), TestCluster.shared().spec().pgPort())) {
            socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("E")
                    .contains("FATAL", "08P01");
        }
    }

    private static void compare(String options, Work work) throws Exception {
        try (Twins twins = new Twins();
                Connection ours = twins.toHowdah("&" + options);
                Connection theirs = twins.toPostgres("?" + options)) {
            assertThat(seen(ours, " DISTRIBUTED BY (k)", work))
                    .isNotEmpty()
                    .containsExactlyElementsOf(seen(theirs, "", work));
        }
    }

    private static List<Object> seen(Connection connection, String placement, Work work) throws Exception {
        assertThat(run(connection, "CREATE TABLE t (k int PRIMARY KEY, v varchar(30))" + placement))
                .isEqualTo(List.of(0));
        connection.createStatement().execute("INSERT INTO t SELECT g, 'v' || g FROM generate_series(1, 20) g");
        List<Object> seen = new ArrayList<>();
        work.run(connection, seen::add);
        return seen;
    }

    private static Object run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            List<Object> said = new ArrayList<>();
            said.add(statement.execute(sql) ? rows(statement.getResultSet()) : statement.getUpdateCount());
            for (SQLWarning each = statement.getWarnings(); each != null; each = each.getNextWarning()) {
                said.add(each.getSQLState() + " " + each.getMessage());
            }
            return said;
        } catch (SQLException e) {
            return e.getSQLState() + " " + e.getMessage();
        }
    }

    /** The result, or else the SQLSTATE. */
    private static Object attempt(Callable<Object> work) throws Exception {
        try {
            return work.call();
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    private static List<String> rows(ResultSet result) throws SQLException {
        List<String> values = new ArrayList<>();
        while (result.next()) {
            values.add("row");
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                Object value = result.getObject(i);
                values.add(result.getMetaData().getColumnLabel(i) + " "
                        + result.getMetaData().getColumnTypeName(i) + " "
                        + (value instanceof byte[] bytes ? Arrays.toString(bytes) : value));
            }
        }
        return values;
    }
}
