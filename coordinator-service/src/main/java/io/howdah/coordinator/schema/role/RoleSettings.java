package io.howdah.coordinator.schema.role;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.Map;

/** ALTER ROLE with SET or RESET. Howdah keeps the values, and starts the role's sessions with them. */
final class RoleSettings {
    private static final String CHANGE =
            "UPDATE howdah.login SET settings = %s WHERE role = (SELECT oid FROM pg_roles WHERE rolname = $1)";

    private static final String SPELLING =
            "SELECT coalesce((SELECT name FROM pg_catalog.pg_settings WHERE pg_catalog.lower(name) = $1), $1), pg_catalog.current_setting($1, true)";

    private static final Map<String, String> KEYWORDS =
            Map.of("time", "timezone", "schema", "search_path", "xml", "xmloption");

    private final Links links;
    private final Tokens statement;
    private final int verb;

    /** @param verb where SET or RESET stands */
    RoleSettings(Links links, Tokens statement, int verb) {
        this.links = links;
        this.statement = statement;
        this.verb = verb;
    }

    void apply(String role) {
        if (statement.is(verb - 2, "database")
                && !statement.name(verb - 1).equals(RoleGrants.database(links, Server.CATALOG))) {
            throw new SqlError("3D000", "database \"" + statement.name(verb - 1) + "\" does not exist");
        }
        if (statement.matches(verb, "reset", "all")) {
            links.asSystem(Server.CATALOG, CHANGE.formatted("'{}'"), role);
            return;
        }
        String name = name();
        boolean resets = statement.is(verb, "reset") || statement.is(statement.size() - 1, "default");
        boolean asItIs = resets || statement.matches(statement.size() - 2, "from", "current");
        Row setting = links.inspect(() -> {
            if (!asItIs) {
                links.execute(Server.CATALOG, "SET LOCAL " + statement.text(verb + 1, statement.size()));
            }
            return links.query(Server.CATALOG, SPELLING, name).getFirst();
        });
        String value = resets ? null : setting.nullable(1);
        if (value == null) {
            links.asSystem(Server.CATALOG, CHANGE.formatted("settings - $2"), role, setting.text(0));
            return;
        }
        SessionState.requireExactText(Map.of(setting.text(0), value));
        links.asSystem(
                Server.CATALOG,
                CHANGE.formatted("settings || jsonb_build_object($2, $3)"),
                role,
                setting.text(0),
                value);
    }

    private String name() {
        String written = Ascii.toLowerCase(Syntax.name(statement, verb + 1).replace("\"", ""));
        if (written.matches(
                "howdah[.].*|client_encoding|names|session(_authorization)?|transaction(_(?!timeout).*)?")) {
            throw SqlError.unsupported(
                    "a role cannot have its own value of \"" + written + "\"", "Use SET in each session.");
        }
        return KEYWORDS.getOrDefault(written, written);
    }
}
