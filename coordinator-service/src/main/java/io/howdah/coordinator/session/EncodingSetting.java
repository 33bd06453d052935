package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.ClientEncoding;
import java.util.Map;

/**
 * A session's {@code client_encoding}. Every server speaks UTF-8 to Howdah, so the catalog holds it under another name,
 * where it follows transactions and RESET as any setting does.
 */
final class EncodingSetting {
    static final String STORED_AS = "howdah.client_encoding";

    private EncodingSetting() {}

    static ClientEncoding in(Map<String, String> settings) {
        String name = settings.get(STORED_AS);
        return name == null ? ClientEncoding.UTF8 : ClientEncoding.named(name).orElse(ClientEncoding.UTF8);
    }

    /** PostgreSQL's own name for what the client calls it. */
    static String checked(String given, Links links) {
        String name = given.equalsIgnoreCase("UTF8")
                ? "UTF8"
                : links.inspect(() -> links.query(
                                Server.CATALOG,
                                "SELECT pg_catalog.pg_encoding_to_char(pg_catalog.pg_char_to_encoding($1))",
                                given))
                        .getFirst()
                        .text(0);
        if (name.isEmpty()) {
            throw new SqlError(
                    SqlState.INVALID_PARAMETER_VALUE,
                    "invalid value for parameter \"client_encoding\": \"" + given + "\"");
        }
        if (ClientEncoding.named(name).isEmpty()) {
            throw SqlError.unsupported(
                    "client_encoding " + name + " is not supported", "Use UTF8, and convert the text in the client.");
        }
        return name;
    }
}
