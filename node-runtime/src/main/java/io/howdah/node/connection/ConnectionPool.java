package io.howdah.node.connection;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** The connections of one role to one server. */
public final class ConnectionPool implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private final Login login;
    private final HikariDataSource source;
    private final Map<BaseConnection, Backend.Memory> memories = new ConcurrentHashMap<>();
    private volatile @Nullable String proof;

    /** Each of {@code defaults} is a setting's value at the start of a session, and after RESET. */
    public ConnectionPool(String name, Login login, int size, Map<String, String> defaults) {
        this.login = login;
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setJdbcUrl(login.url());
        config.setDataSourceProperties(login.with(PinnedSettings.and(defaults)));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(2);
        config.setIdleTimeout(Duration.ofMinutes(1).toMillis());
        // Short, so that a server that is down is noticed. A full pool is waited for in borrow().
        config.setConnectionTimeout(Duration.ofSeconds(1).toMillis());
        config.setValidationTimeout(Duration.ofSeconds(1).toMillis());
        source = new HikariDataSource(config);
    }

    public DataSource dataSource() {
        return source;
    }

    public Backend borrow() {
        Instant deadline = Instant.now().plus(LONGEST_WAIT);
        while (true) {
            try {
                Connection pooled = source.getConnection();
                BaseConnection connection = pooled.unwrap(BaseConnection.class);
                if (!memories.containsKey(connection)) {
                    requireOwnDatabase(pooled);
                    memories.keySet().removeIf(old -> old.getQueryExecutor().isClosed());
                }
                return new Backend(this, pooled, connection, memories.computeIfAbsent(connection, Backend.Memory::new));
            } catch (SQLException e) {
                if (e.getCause() instanceof SQLException) {
                    requireServer();
                }
                if (source.isClosed() || Instant.now().isAfter(deadline)) {
                    throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "no connection to PostgreSQL came free")
                            .withHint("Try again, or raise the limit on connections.");
                }
            }
        }
    }

    /** From now on, a connection is of use only if this query finds a row on it. */
    public void requireOfNewConnections(String query) {
        proof = query;
    }

    private void requireOwnDatabase(Connection pooled) {
        String query = proof;
        if (query == null) {
            return;
        }
        SqlError refusal = new SqlError(
                        SqlState.CONNECTION_FAILURE, "the database is not the one that joined the cluster")
                .withHint("Check howdah.postgres.url, or restore the database and restart its service.");
        try (Statement statement = pooled.createStatement();
                ResultSet found = statement.executeQuery(query)) {
            if (found.next()) {
                return;
            }
        } catch (SQLException e) {
            SqlError error = PostgresErrors.translate(e);
            refusal = error.is(SqlState.UNDEFINED_TABLE) ? refusal : error;
        }
        evict(pooled);
        throw refusal;
    }

    /** The pool reports its last failure for seconds after the server is back, while it waits to try again. */
    private void requireServer() {
        Properties properties = login.with(Map.of());
        properties.put("loginTimeout", "10");
        PostgresErrors.run(
                () -> DriverManager.getConnection(login.url(), properties).close());
    }

    public void bindTo(MeterRegistry registry, String name) {
        HikariPoolMXBean pool = source.getHikariPoolMXBean();
        Map.<String, Supplier<Number>>of(
                        "howdah.pool.active", pool::getActiveConnections,
                        "howdah.pool.idle", pool::getIdleConnections,
                        "howdah.pool.waiting", pool::getThreadsAwaitingConnection,
                        "howdah.pool.limit", source::getMaximumPoolSize)
                .forEach((gauge, value) ->
                        Gauge.builder(gauge, value).tag("pool", name).register(registry));
    }

    void evict(Connection pooled) {
        source.evictConnection(pooled);
    }

    /** One dead connection usually means that the server restarted, and that the rest are dead too. */
    void evictAll() {
        source.getHikariPoolMXBean().softEvictConnections();
    }

    @Override
    public void close() {
        source.close();
    }
}
