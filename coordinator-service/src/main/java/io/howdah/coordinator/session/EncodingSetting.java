package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.ClientEncoding;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import java.util.List;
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

    /** Has calls of set_config() and current_setting() that spell the name use the session's value. */
    static DataStatement inCalls(DataStatement statement, SessionState session) {
        Tokens tokens = statement.tokens();
        if (!tokens.sql().contains("client_encoding")) {
            return statement;
        }
        session.watch(List.of(STORED_AS));
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            boolean sets = tokens.matches(i, "set_config", "(", "'client_encoding'", ",");
            if (sets || tokens.matches(i, "current_setting", "(", "'client_encoding'", ")")) {
                sql.append(tokens.sql(), copied, tokens.start(tokens.is(i - 1, ".") ? i - 2 : i))
                        .append("howdah." + tokens.name(i) + "(")
                        .append(Quote.literal(
                                sets
                                        ? Quote.array(ClientEncoding.names())
                                        : in(session.settings()).name()));
                copied = tokens.end(i + 2);
            }
        }
        return copied == 0
                ? statement
                : new DataStatement(new Tokens(sql + tokens.sql().substring(copied)));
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
