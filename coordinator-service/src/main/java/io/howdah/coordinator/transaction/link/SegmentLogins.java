package io.howdah.coordinator.transaction.link;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How workers reach foreign servers. A password stays encrypted on its way there. */
public final class SegmentLogins {
    private static final Map<String, String> DEFAULT_OPTIONS = Map.of(
            "port", "5432",
            "sslmode", "prefer",
            "application_name", "howdah",
            "connect_timeout", "10",
            "read_timeout", "300",
            "idle_timeout", "60");

    private static final Set<String> CONNECTION_OPTIONS =
            Sets.union(DEFAULT_OPTIONS.keySet(), Set.of("host", "dbname"));

    /** As in PostgreSQL, a mapping for the user comes before one for PUBLIC. */
    private static final String READ = """
            SELECT DISTINCT ON (s.name) s.name, coalesce(m.role, 0), m.options ->> 'user', m.options ->> 'password',
                ARRAY(SELECT pg_catalog.unnest(ARRAY[key, value]) FROM pg_catalog.jsonb_each_text(s.options))
            FROM howdah.foreign_server s LEFT JOIN howdah.user_mappings($1) m
                ON m.server = s.name AND (m.role = 0 OR pg_catalog.pg_get_userbyid(m.role) = $3)
            WHERE s.name = ANY ($2::text[])
            ORDER BY s.name, m.role DESC
            """;

    /**
     * A text that it lacks is empty.
     *
     * @param role the one that it was read for
     * @param mapping tells a server's user mappings apart
     */
    public record Login(
            String server,
            String role,
            long mapping,
            String user,
            String encryptedPassword,
            Map<String, String> options) {}

    private record Stored(
            String server,
            long mapping,
            @Nullable String user,
            @Nullable String password,
            List<String> options) {}

    private SegmentLogins() {}

    /** A role's logins to those of the servers that exist. One may lack its host or its user. */
    public static Map<String, Login> read(Links links, String role, Collection<String> servers) {
        Map<String, Login> logins = new HashMap<>();
        for (Stored row :
                links.lookUp(Stored.class, READ, links.cluster().token("mappings"), Quote.array(servers), role)) {
            Map<String, String> all = new HashMap<>(DEFAULT_OPTIONS);
            List<String> options = row.options;
            for (int i = 0; i < options.size(); i += 2) {
                all.put(options.get(i), options.get(i + 1));
            }
            if (!isTrue(all.getOrDefault("keep_connections", "on"))) {
                all.put("idle_timeout", "0");
            }
            // The others may change without a transaction losing its connection.
            all.keySet().retainAll(CONNECTION_OPTIONS);
            logins.put(
                    row.server,
                    new Login(
                            row.server,
                            role,
                            row.mapping,
                            Strings.nullToEmpty(row.user),
                            Strings.nullToEmpty(row.password),
                            all));
        }
        return logins;
    }

    /** For the value of a Boolean option. */
    public static boolean isTrue(String value) {
        return value.matches("(?i)true|on");
    }

    static void requireComplete(Login login) {
        String server = login.server;
        if (!login.options.containsKey("host")) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "server \"" + server + "\" has no host")
                    .withHint("Give it one with ALTER SERVER ... OPTIONS (ADD host '...').")
                    .on(server);
        }
        if (login.user.isEmpty()) {
            throw new SqlError(
                            SqlState.UNDEFINED_OBJECT,
                            "user mapping not found for user \"" + login.role + "\", server \"" + server + "\"")
                    .withHint("Create one for that role or for PUBLIC, with the options user and password.")
                    .on(server);
        }
    }
}
