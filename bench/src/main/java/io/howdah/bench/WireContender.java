package io.howdah.bench;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;

/**
 * A database that is reached by PostgreSQL's protocol.
 *
 * @param url a JDBC URL
 * @param login the {@code user} and the {@code password}, where the URL or {@code ~/.pgpass} does not have them
 */
record WireContender(String name, Engine engine, String url, Map<String, String> login, String schema)
        implements Contender {
    WireContender in(String otherSchema) {
        return new WireContender(name, engine, url, login, otherSchema);
    }

    /** The settings of each connection, as PGOPTIONS has them. */
    String options() {
        return "-c search_path=" + schema + ",public"
                + (engine == Engine.CITUS ? " -c citus.enable_repartition_joins=on" : "");
    }

    @Override
    public JdbcClient connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(login);
        properties.setProperty("options", options());
        properties.setProperty("stringtype", "unspecified");
        return new JdbcClient(DriverManager.getConnection(url, properties));
    }
}
