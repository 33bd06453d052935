package io.howdah.coordinator.segment;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.SegmentLogin;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** How workers reach foreign servers. A password stays encrypted on its way there. */
public final class Logins {
    private static final Map<String, String> DEFAULT_OPTIONS =
            Map.of("port", "5432", "sslmode", "prefer", "connect_timeout", "10", "read_timeout", "300");

    /** As in PostgreSQL, a mapping for the user comes before one for PUBLIC. */
    private static final String READ = """
            SELECT DISTINCT ON (s.name) s.name, m.options ->> 'user', m.options ->> 'password',
                ARRAY(SELECT pg_catalog.unnest(ARRAY[key, value]) FROM pg_catalog.jsonb_each_text(s.options))
            FROM howdah.foreign_server s LEFT JOIN howdah.user_mappings($1) m ON m.server = s.name
            WHERE s.name = ANY ($2::text[])
            ORDER BY s.name, m.is_public
            """;

    private Logins() {}

    /** The logins of those of the servers that exist. One may lack its host or its user. */
    public static Map<String, SegmentLogin> read(Transaction transaction, Collection<String> servers) {
        Map<String, SegmentLogin> logins = new HashMap<>();
        for (Row row :
                transaction.query(Server.CATALOG, READ, transaction.cluster().key(), Quote.array(servers))) {
            SegmentLogin.Builder login = SegmentLogin.newBuilder()
                    .setServer(row.text(0))
                    .setUser(Objects.requireNonNullElse(row.nullable(1), ""))
                    .setEncryptedPassword(Objects.requireNonNullElse(row.nullable(2), ""))
                    .putAllOptions(DEFAULT_OPTIONS);
            List<String> options = row.list(3);
            for (int i = 0; i < options.size(); i += 2) {
                login.putOptions(options.get(i), options.get(i + 1));
            }
            logins.put(login.getServer(), login.build());
        }
        return logins;
    }

    static void requireComplete(SegmentLogin login) {
        String server = login.getServer();
        if (!login.containsOptions("host")) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "server \"" + server + "\" has no host")
                    .withHint("Give it one with ALTER SERVER ... OPTIONS (ADD host '...').")
                    .on(server);
        }
        if (login.getUser().isEmpty()) {
            throw new SqlError(SqlState.UNDEFINED_OBJECT, "user mapping not found for server \"" + server + "\"")
                    .withHint("Create one with the options user and password.")
                    .on(server);
        }
    }
}
