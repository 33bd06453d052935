package io.howdah.coordinator.schema.role;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.foreign.UserMappings;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Passwords;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the statements of {@link io.howdah.sql.statement.DdlKind#ROLE}, in the user's transaction. */
public final class RoleStatements {

    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;
    private final ClusterRoles roles;

    public RoleStatements(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.statement = statement;
        this.roles = new ClusterRoles(links);
    }

    public void run() {
        if (links.session().hasQueryToken()) {
            throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied to manage roles")
                    .withHint("Use the admin token, or a role with CREATEROLE.");
        }
        links.characteristics().requireWritable(Classifier.classify(statement).tag());
        transaction.schema().change();
        // Changes of roles take turns, since each rewrites rows that all share.
        links.asSystem(Server.CATALOG, "SELECT FROM howdah.schema_version FOR UPDATE");
        if (statement.is(0, "create")) {
            create();
        } else if (statement.is(0, "alter")) {
            alter();
        } else {
            Passwords.refuse(statement);
            if (statement.is(1, "owned")) {
                new Ownership(transaction, statement).ofAll();
            } else if (statement.is(0, "drop")) {
                drop();
            } else if (statement.is(0, "comment")) {
                roles.require(roles.named(statement, 3), statement.sql());
                roles.on(Server.CATALOG, statement.sql());
            } else {
                new RoleGrants(links, statement).run();
            }
        }
    }

    private void create() {
        String name = newName(2);
        RoleOptions options = new RoleOptions(statement, 3, name);
        String own = Quote.name(name);
        roles.requireAllowed("CREATE ROLE " + own + " " + String.join(" ", options.asked));
        roles.requireServersReady();
        if (statement.is(1, "user") && !options.has("login")) {
            options.attributes.add("login");
        }
        links.everywhereAsSystem(List.of(
                "CREATE ROLE " + own + " " + String.join(" ", options.attributes),
                "SELECT howdah.enlist(" + Quote.literal(name) + ")",
                ClusterRoles.KEEP));
        if (!links.session().isAdmin()) {
            String creator =
                    "GRANT " + own + " TO " + Quote.name(links.session().currentRole());
            links.everywhereAsSystem(List.of(creator + " WITH ADMIN TRUE, INHERIT FALSE, SET FALSE"));
            String selfGrant = Ascii.toLowerCase(links.session().settings().getOrDefault("createrole_self_grant", ""));
            if (!selfGrant.isBlank()) {
                options.grants.add(creator + " WITH INHERIT " + selfGrant.contains("inherit") + ", SET "
                        + selfGrant.contains("set"));
            }
        }
        options.kept.putIfAbsent("connection_limit", "-1");
        store(name, options.kept);
        options.grants.forEach(grant -> new RoleGrants(links, new Tokens(grant)).run());
    }

    private String newName(int at) {
        if (statement.isAny(at, "current_user", "current_role", "session_user")) {
            throw new SqlError(
                    SqlState.RESERVED_NAME,
                    Ascii.toUpperCase(statement.text(at)) + " cannot be used as a role name here");
        }
        String name = new Words(statement, at).name();
        if (name.startsWith("howdah_")) {
            throw new SqlError(SqlState.RESERVED_NAME, "role name \"" + name + "\" is reserved")
                    .withDetail("Role names starting with \"howdah_\" are Howdah's own.");
        }
        return name;
    }

    private void alter() {
        if (statement.is(2, "all")) {
            throw SqlError.unsupported(
                    "ALTER ROLE ALL is not supported",
                    "Give each role its settings, or set them on the catalog's PostgreSQL.");
        }
        String name = roles.named(statement, 2);
        String head = "ALTER ROLE " + Quote.name(name);
        int setting = statement.matches(3, "in", "database") ? 6 : 3;
        if (statement.is(1, "group") && statement.isAny(3, "add", "drop") && statement.is(4, "user")) {
            Passwords.refuse(statement);
            String change = statement.is(3, "add") ? "GRANT %s TO %s" : "REVOKE %s FROM %s";
            new RoleGrants(links, new Tokens(change.formatted(Quote.name(name), statement.text(5, statement.size()))))
                    .run();
        } else if (statement.isAny(setting, "set", "reset")) {
            Passwords.refuse(statement);
            if (links.session().isAdmin() && name.equals(links.session().loginRole())) {
                throw SqlError.unsupported(
                        "the tokens' role cannot have settings of its own", "Create a role, and give it the settings.");
            }
            roles.require(name, head + " RESET ALL");
            roles.requireAllowed(head + " RESET ALL");
            new RoleSettings(links, statement, setting).apply(name);
        } else if (statement.matches(3, "rename", "to")) {
            new Words(statement, 6).expectEnd();
            String rename = head + " RENAME TO " + Quote.name(newName(5));
            roles.require(name, rename);
            roles.requireAllowed(rename);
            roles.dropDeputies(List.of(name));
            links.everywhereAsSystem(List.of(rename, ClusterRoles.KEEP));
        } else {
            RoleOptions options = new RoleOptions(statement, 3, name);
            String asked = head + " " + String.join(" ", options.asked);
            roles.require(name, asked);
            roles.requireAllowed(asked);
            if (!options.attributes.isEmpty()) {
                links.everywhereAsSystem(List.of(head + " " + String.join(" ", options.attributes)));
            }
            store(name, options.kept);
        }
    }

    private void store(String name, Map<String, @Nullable String> values) {
        if (!values.isEmpty()) {
            String excluded =
                    values.keySet().stream().map(column -> "excluded." + column).collect(Collectors.joining(", "));
            String store = """
                    INSERT INTO howdah.login (role, %1$s)
                    SELECT oid, %1$s FROM pg_roles, jsonb_populate_record(NULL::howdah.login, jsonb_object($2::text[], $3::text[])) WHERE rolname = $1
                    ON CONFLICT (role) DO UPDATE SET (%1$s) = ROW(%2$s)
                    """.formatted(String.join(", ", values.keySet()), excluded);
            links.asSystem(Server.CATALOG, store, name, Quote.array(values.keySet()), Quote.array(values.values()));
        }
    }

    private void drop() {
        int first = Syntax.after(statement, 2, "if", "exists");
        List<String> names = roles.listed(statement, first, statement.size());
        List<String> ours = names.stream().filter(roles::exists).toList();
        roles.dropDeputies(ours);
        for (String name : names) {
            if (name.equals(links.session().currentRole()) && ours.contains(name)) {
                throw new SqlError(SqlState.OBJECT_IN_USE, "current user cannot be dropped");
            }
            if (!ours.contains(name)) {
                if (!links.query(Server.CATALOG, "SELECT FROM pg_catalog.pg_roles WHERE rolname = $1", name)
                        .isEmpty()) {
                    throw ClusterRoles.notOurs(name);
                }
                // PostgreSQL says that it is missing, unless IF EXISTS is given.
                roles.on(Server.CATALOG, statement.text(0, first) + " " + Quote.name(name));
            }
        }
        roles.requireAllowed(statement.sql());
        UserMappings.requireNone(links, ours);
        if (!ours.isEmpty()) {
            links.everywhereAsSystem(List.of("DROP ROLE " + Quote.names(ours)));
            links.asSystem(Server.CATALOG, "DELETE FROM howdah.login WHERE role NOT IN (SELECT oid FROM pg_roles)");
        }
    }
}
