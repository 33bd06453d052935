package io.howdah.worker.foreign;

import io.howdah.model.PasswordCipher;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.PostgresErrors;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentLogin;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.postgresql.core.BaseConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A login to a segment. One thread at a time uses it, and any may abort it. */
final class SegmentConnection {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentConnection.class);
    private static final int OLDEST_VERSION = 13;
    private static final String UNABLE_TO_CONNECT = "08001";
    private static final int MOST_PROBES = 64;

    /** They make Howdah's SQL, and the text that comes back, mean the same on any server. */
    private static final Map<String, String> FIXED_SETTINGS = Map.of(
            "search_path", "pg_catalog",
            "standard_conforming_strings", "on",
            "transform_null_equals", "off",
            "quote_all_identifiers", "off",
            "array_nulls", "on",
            "extra_float_digits", "3",
            "lc_monetary", "C",
            "cursor_tuple_fraction", "1");

    final SegmentLogin login;
    final Backend backend;
    final long openedAt;

    private final BaseConnection connection;

    /** A server's process keeps the zones and collations that it has loaded, so these last as long as it does. */
    private final Map<List<Object>, Reply> probes = new HashMap<>();

    private SegmentConnection(SegmentLogin login, BaseConnection connection, long openedAt) {
        this.login = login;
        this.connection = connection;
        this.backend = new Backend(connection, Backend::hangUp);
        this.openedAt = openedAt;
    }

    /** Each option sets one property through its own setter, so that no value can reach another. */
    static SegmentConnection open(SegmentLogin login, PasswordCipher passwords) {
        int connectTimeout = seconds(login, "connect_timeout");
        PGSimpleDataSource source = new PGSimpleDataSource();
        String host = login.getOptionsOrThrow("host");
        source.setServerNames(new String[] {host.contains(":") ? "[" + host + "]" : host});
        source.setPortNumbers(new int[] {Integer.parseInt(login.getOptionsOrThrow("port"))});
        source.setDatabaseName(login.getOptionsOrDefault("dbname", login.getUser()));
        source.setSslMode(login.getOptionsOrThrow("sslmode"));
        source.setConnectTimeout(connectTimeout);
        source.setSocketTimeout(connectTimeout);
        source.setTcpKeepAlive(true);
        source.setApplicationName(login.getOptionsOrThrow("application_name"));
        source.setAssumeMinServerVersion(Integer.toString(OLDEST_VERSION));
        source.setGssEncMode("disable");
        // Given no password at all, the driver would look for one in the worker's own files.
        String password = login.getEncryptedPassword().isEmpty() ? "" : passwords.decrypt(login.getEncryptedPassword());
        try {
            long now = System.nanoTime();
            return new SegmentConnection(
                    login, source.getConnection(login.getUser(), password).unwrap(BaseConnection.class), now);
        } catch (SQLException e) {
            throw new SqlError(UNABLE_TO_CONNECT, "could not connect")
                    .withDetail(
                            timedOut(e)
                                    ? "It did not answer within its connect_timeout of " + connectTimeout + " s."
                                    : String.valueOf(e.getMessage()));
        }
    }

    static int seconds(SegmentLogin login, String option) {
        return Integer.parseInt(login.getOptionsOrThrow(option));
    }

    static List<String> setting(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(each -> "SET LOCAL " + Quote.name(each.getKey()) + " = " + Quote.literal(each.getValue()))
                .toList();
    }

    /** Starts a transaction with a savepoint and no snapshot. That waits for nothing, so a dead link shows as soon as at a login. */
    void begin() {
        if (connection.getQueryExecutor().getServerVersionNum() < OLDEST_VERSION * 10_000) {
            throw SqlError.unsupported(
                    "its PostgreSQL is too old", "A segment needs version " + OLDEST_VERSION + " or later.");
        }
        List<String> statements = new ArrayList<>(List.of("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
        statements.addAll(setting(FIXED_SETTINGS));
        statements.add("SAVEPOINT step");
        limitWaits("connect_timeout");
        backend.execute(statements);
        limitWaits("read_timeout");
    }

    /** Ends the transaction, and undoes what a view's functions may have left in the session, such as advisory locks. */
    void reset() {
        limitWaits("connect_timeout");
        backend.execute("ROLLBACK", "DISCARD ALL");
        backend.takeNotices();
    }

    private void limitWaits(String option) {
        PostgresErrors.run(() -> connection.setNetworkTimeout(Runnable::run, seconds(login, option) * 1000));
    }

    Reply probe(String sql, Map<String, String> settings, Supplier<Reply> ask) {
        if (probes.size() > MOST_PROBES) {
            probes.clear();
        }
        return probes.computeIfAbsent(List.of(sql, settings), question -> ask.get());
    }

    boolean hasEncoding() {
        return !"SQL_ASCII".equals(connection.getParameterStatus("server_encoding"));
    }

    SqlError explained(SqlError error) {
        return timedOut(error)
                ? new SqlError(SqlState.QUERY_CANCELED, "it sent nothing for " + seconds(login, "read_timeout") + " s")
                        .withHint("If it needs longer, raise the server's read_timeout.")
                : error;
    }

    private static boolean timedOut(Exception exception) {
        return exception.getCause() instanceof SocketTimeoutException;
    }

    /** Ends it while it may be at work. A server that is sorting or waiting does not notice that its client has gone. */
    void abort() {
        backend.hangUp();
        try {
            connection.getQueryExecutor().sendQueryCancel();
        } catch (SQLException e) {
            LOG.debug("A segment did not take a cancel", e);
        }
    }

    /** Ends it while it is idle. */
    void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("A connection to a segment did not close cleanly", e);
        }
        backend.hangUp();
    }
}
