package io.howdah.node.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlState;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.postgresql.core.PGStream;
import org.postgresql.core.SocketFactoryFactory;
import org.postgresql.core.Tuple;
import org.postgresql.core.v3.ConnectionFactoryImpl;
import org.postgresql.jdbc.SslMode;
import org.postgresql.util.HostSpec;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * The settings that a plain client of the users' role gets from this server, where they differ from the {@link
 * PinnedSettings}. The driver always sends its own TimeZone and DateStyle, and no query can see what those replaced.
 * So this logs in without them.
 */
public final class ServerDefaults {
    private static final int PROTOCOL_3 = 3 << 16;
    private static final int TIMEOUT_MILLIS = 10_000;

    /** Changes when the defaults may have. */
    private static final String STAMP = """
            SELECT concat(pg_conf_load_time() > $1::timestamptz OR NULL, pg_postmaster_start_time(),
                    (SELECT array_agg(s ORDER BY s::text) FROM pg_db_role_setting s)),
                now(), (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid())
            """;

    private static final String SETTINGS = """
            SELECT name, pg_catalog.current_setting(name, true) FROM (
                SELECT pg_catalog.unnest(%s::pg_catalog.text[]) UNION SELECT 'TimeZone' UNION
                SELECT pg_catalog.split_part(setting, '=', 1) FROM pg_catalog.pg_db_role_setting, pg_catalog.unnest(setconfig) setting
                WHERE setting OPERATOR(pg_catalog.~) '^(?!howdah[.])[^=]+[.][^=]+=') wanted (name)
            """.formatted(Quote.literal(Quote.array(PinnedSettings.UNTIL_SET.keySet())));

    private final ConnectionPool system;
    private final Login login;
    private String stamp = "";
    private String readAt = "-infinity";
    private volatile Map<String, String> values = Map.of();

    public ServerDefaults(ConnectionPool system, Login users) {
        this.system = system;
        this.login = users;
    }

    /** As they were last read. */
    public Map<String, String> values() {
        return values;
    }

    /** Reads them, unless they cannot have changed. */
    public synchronized void refresh() {
        try (Backend backend = system.borrow()) {
            Row server = backend.rows(STAMP, readAt).getFirst();
            if (!server.text(0).equals(stamp)) {
                values = PostgresErrors.call(() -> read(backend.host(), server.flag(2)));
                stamp = server.text(0).replaceFirst("^t", "");
                readAt = server.text(1);
            }
        }
    }

    private Map<String, String> read(HostSpec host, boolean tls) throws SQLException {
        Properties properties = login.with(Map.of());
        SslMode mode = SslMode.of(properties);
        mode = !tls ? SslMode.DISABLE : mode.requireEncryption() ? mode : SslMode.REQUIRE;
        try (PGStream plain =
                        new PGStream(SocketFactoryFactory.getSocketFactory(properties), host, TIMEOUT_MILLIS, 8192);
                PGStream stream = (PGStream) driver("enableSSL", plain, mode, properties, TIMEOUT_MILLIS)) {
            stream.setNetworkTimeout(TIMEOUT_MILLIS);
            String user = Objects.requireNonNull(PGProperty.USER.getOrDefault(properties));
            byte[] startup = String.join(
                            "\0",
                            "user",
                            user,
                            "database",
                            PGProperty.PG_DBNAME.getOrDefault(properties),
                            "client_encoding",
                            "UTF8",
                            "options",
                            login.options(),
                            "\0")
                    .getBytes(UTF_8);
            stream.sendInteger4(8 + startup.length);
            stream.sendInteger4(PROTOCOL_3);
            stream.send(startup);
            stream.flush();
            driver("doAuthentication", stream, host.getHost(), user, properties);
            rows(stream);
            byte[] query = (SETTINGS + "\0").getBytes(UTF_8);
            stream.sendChar('Q');
            stream.sendInteger4(4 + query.length);
            stream.send(query);
            stream.flush();
            Map<String, String> found = rows(stream);
            stream.send(new byte[] {'X', 0, 0, 0, 4});
            stream.flush();
            // The driver reads dates only in ISO's form.
            found.computeIfPresent("DateStyle", (name, style) -> style.replaceFirst("^\\w+", "ISO"));
            found.entrySet().removeAll(PinnedSettings.UNTIL_SET.entrySet());
            return Map.copyOf(found);
        } catch (IOException e) {
            throw new SQLException("could not read the server's default settings", SqlState.CONNECTION_FAILURE, e);
        }
    }

    /** Reads names and values until the server is ready for a query. */
    private static Map<String, String> rows(PGStream stream) throws IOException, SQLException {
        Map<String, String> rows = new HashMap<>();
        for (int type = 0; type != 'Z'; ) {
            type = stream.receiveChar();
            if (type == 'D') {
                Tuple row = stream.receiveTupleV3();
                byte[] value = row.get(1);
                if (value != null) {
                    rows.put(new String(Objects.requireNonNull(row.get(0)), UTF_8), new String(value, UTF_8));
                }
            } else if (type == 'E') {
                throw new PSQLException(new ServerErrorMessage(stream.receiveString(stream.receiveInteger4() - 4)));
            } else {
                stream.skip(stream.receiveInteger4() - 4);
            }
        }
        return rows;
    }

    /** Takes one of the driver's own steps of a login. */
    private static Object driver(String step, Object... arguments) throws IOException, SQLException {
        try {
            Method method = Arrays.stream(ConnectionFactoryImpl.class.getDeclaredMethods())
                    .filter(declared -> declared.getName().equals(step))
                    .findFirst()
                    .orElseThrow(NoSuchMethodException::new);
            method.setAccessible(true);
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof SQLException refusal) {
                throw refusal;
            }
            throw new IOException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of the PostgreSQL driver is not supported", e);
        }
    }
}
