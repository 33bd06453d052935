package io.howdah.worker.foreign;

import io.howdah.model.PasswordCipher;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.PostgresErrors;
import io.howdah.node.connection.StreamedRows;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentLogin;
import io.howdah.rpc.SegmentStart;
import io.howdah.rpc.SegmentTable;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One read-only transaction on a segment. One thread uses it, and any may close it. */
final class SegmentConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentConnection.class);
    private static final int OLDEST_VERSION = 13;
    private static final String UNABLE_TO_CONNECT = "08001";

    /** They make Howdah's SQL, and the text that comes back, mean the same on any server. */
    private static final Map<String, String> FIXED_SETTINGS = Map.of(
            "search_path", "pg_catalog",
            "standard_conforming_strings", "on",
            "transform_null_equals", "off",
            "quote_all_identifiers", "off",
            "array_nulls", "on",
            "extra_float_digits", "3",
            "lc_monetary", "C");

    private final BaseConnection connection;
    private final int readTimeout;

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Backend backend;
    private @Nullable StreamedRows rows;
    private volatile boolean busy;

    private SegmentConnection(BaseConnection connection, int readTimeout) {
        this.connection = connection;
        this.readTimeout = readTimeout;
    }

    /** Each option sets one property through its own setter, so that no value can reach another. */
    static SegmentConnection open(SegmentLogin login, PasswordCipher passwords) {
        int connectTimeout = Integer.parseInt(login.getOptionsOrThrow("connect_timeout"));
        PGSimpleDataSource source = new PGSimpleDataSource();
        String host = login.getOptionsOrThrow("host");
        source.setServerNames(new String[] {host.contains(":") ? "[" + host + "]" : host});
        source.setPortNumbers(new int[] {Integer.parseInt(login.getOptionsOrThrow("port"))});
        source.setDatabaseName(login.getOptionsOrDefault("dbname", login.getUser()));
        source.setSslMode(login.getOptionsOrThrow("sslmode"));
        source.setConnectTimeout(connectTimeout);
        source.setSocketTimeout(connectTimeout);
        source.setTcpKeepAlive(true);
        source.setApplicationName("howdah");
        source.setAssumeMinServerVersion(Integer.toString(OLDEST_VERSION));
        source.setGssEncMode("disable");
        // Given no password at all, the driver would look for one in the worker's own files.
        String password = login.getEncryptedPassword().isEmpty() ? "" : passwords.decrypt(login.getEncryptedPassword());
        try {
            return new SegmentConnection(
                    source.getConnection(login.getUser(), password).unwrap(BaseConnection.class),
                    Integer.parseInt(login.getOptionsOrThrow("read_timeout")));
        } catch (SQLException e) {
            throw new SqlError(UNABLE_TO_CONNECT, "could not connect")
                    .withDetail(
                            timedOut(e)
                                    ? "It did not answer within its connect_timeout of " + connectTimeout + " s."
                                    : String.valueOf(e.getMessage()));
        }
    }

    /** Locks the tables, takes the snapshot, and checks the tables' columns. */
    void begin(SegmentStart start) {
        if (connection.getQueryExecutor().getServerVersionNum() < OLDEST_VERSION * 10_000) {
            throw SqlError.unsupported(
                    "its PostgreSQL is too old", "A segment needs version " + OLDEST_VERSION + " or later.");
        }
        StringJoiner statements = new StringJoiner("; ").add("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        for (Map<String, String> settings :
                List.of(FIXED_SETTINGS, start.getSettings().getValuesMap())) {
            settings.forEach(
                    (name, value) -> statements.add("SET LOCAL " + Quote.name(name) + " = " + Quote.literal(value)));
        }
        busy = true;
        try (Statement statement = connection.createStatement()) {
            connection.setNetworkTimeout(Runnable::run, readTimeout * 1000);
            statement.setEscapeProcessing(false);
            statement.execute(statements.toString());
            for (SegmentTable table : start.getTablesList()) {
                lock(statement, table);
            }
            for (SegmentTable table : start.getTablesList()) {
                ColumnCheck.run(connection, table);
            }
            busy = false;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** To a snapshot that is older than a TRUNCATE or a rewrite, a table looks empty. LOCK takes no snapshot. */
    private static void lock(Statement statement, SegmentTable table) throws SQLException {
        try {
            statement.execute("SAVEPOINT locking; LOCK " + table.getName() + " IN ACCESS SHARE MODE");
        } catch (SQLException e) {
            // LOCK refuses a materialized view, and a login that may read only some columns.
            if (!SqlState.WRONG_OBJECT_TYPE.equals(e.getSQLState())
                    && !SqlState.INSUFFICIENT_PRIVILEGE.equals(e.getSQLState())) {
                throw e;
            }
            statement.execute("ROLLBACK TO locking");
        }
    }

    void query(String sql, boolean countsCharacters, ArrivedRows.Limit limit) {
        if (countsCharacters && "SQL_ASCII".equals(connection.getParameterStatus("server_encoding"))) {
            throw SqlError.unsupported(
                    "its encoding is SQL_ASCII, so it would count bytes where the query counts characters",
                    "Read the table in a subquery that ends in OFFSET 0, and apply the function outside it.");
        }
        busy = true;
        Backend taken = backend == null ? new Backend(connection, Backend::hangUp) : backend;
        backend = taken;
        rows = new StreamedRows(taken, StreamedRows.copyOf(sql), limit);
    }

    Reply fetch(int batchBytes) {
        try {
            Objects.requireNonNull(rows).await(batchBytes);
        } catch (SqlError e) {
            throw timedOut(e) ? silent() : e;
        }
        busy = rows.isRunning();
        return rows.take();
    }

    private SqlError failure(SQLException exception) {
        return timedOut(exception) ? silent() : PostgresErrors.translate(exception);
    }

    private SqlError silent() {
        return new SqlError(SqlState.QUERY_CANCELED, "it sent nothing for " + readTimeout + " s")
                .withHint("If it needs longer, raise the server's read_timeout.");
    }

    private static boolean timedOut(Exception exception) {
        return exception.getCause() instanceof SocketTimeoutException;
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            if (busy) {
                // A server that is sorting or waiting does not notice that its client has gone.
                connection.getQueryExecutor().abort();
                connection.getQueryExecutor().sendQueryCancel();
            }
            connection.close();
        } catch (SQLException e) {
            LOG.debug("A connection to a segment did not close cleanly", e);
        }
    }
}
