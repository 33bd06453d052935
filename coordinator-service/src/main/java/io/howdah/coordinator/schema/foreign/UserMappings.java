package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.model.PasswordCipher;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Each role's login to each foreign server, as one transaction sees and changes them. They hold a role by its OID. */
public final class UserMappings {
    /** No role can have this name. */
    public static final String PUBLIC = "public";

    private static final String ROLE = """
            SELECT oid FROM pg_catalog.pg_roles
            WHERE rolname = $1::name AND (rolname = howdah.tokens_role() OR oid IN (SELECT oid FROM howdah.cluster_role))
            UNION ALL SELECT 0 WHERE $1::name = 'public'
            """;

    private static final String OF_ROLES = """
            SELECT rolname, server FROM howdah.user_mappings($1) JOIN pg_catalog.pg_roles r ON r.oid = role
            WHERE rolname = ANY ($2::name[]) ORDER BY 1, 2
            """;

    private final Links links;
    private final ForeignMetadata metadata;
    private final PasswordCipher passwords;

    /** @param role a role's name, or {@link #PUBLIC} */
    public record Mapping(String server, String role) {}

    public UserMappings(Transaction transaction, PasswordCipher passwords) {
        this.links = transaction.links();
        this.metadata = new ForeignMetadata(transaction);
        this.passwords = passwords;
    }

    /** For DROP ROLE. */
    public static void requireNone(Links links, Collection<String> roles) {
        List<Row> held = links.query(Server.CATALOG, OF_ROLES, links.cluster().token("mappings"), Quote.array(roles));
        if (!held.isEmpty()) {
            String role = held.getFirst().text(0);
            throw new SqlError(
                            ForeignServers.DEPENDENT_OBJECTS,
                            "role \"" + role + "\" cannot be dropped because some objects depend on it")
                    .withDetail(held.stream()
                            .filter(row -> row.text(0).equals(role))
                            .map(row -> "owner of user mapping for " + role + " on server " + row.text(1))
                            .collect(Collectors.joining("\n")));
        }
    }

    /** For DROP OWNED. As in PostgreSQL, REASSIGN OWNED leaves mappings alone. */
    public static void dropOwned(Links links, Collection<String> roles) {
        links.query(Server.CATALOG, OF_ROLES, links.cluster().token("mappings"), Quote.array(roles))
                .forEach(held -> SegmentLink.retire(links, held.text(1)));
        links.asSystem(
                Server.CATALOG,
                "DELETE FROM howdah.user_mapping WHERE role IN (SELECT oid FROM pg_roles WHERE rolname = ANY ($1::name[]))",
                Quote.array(roles));
    }

    public void create(Mapping mapping, OptionList options, boolean ifNotExists) {
        beginChange("CREATE USER MAPPING");
        String role = requireRole(mapping);
        ForeignServers.require(metadata, mapping.server());
        if (find(mapping, role).isEmpty()) {
            store(mapping, role, Map.of(), options);
        } else if (!ifNotExists) {
            throw error(SqlState.DUPLICATE_OBJECT, mapping, "already exists");
        }
    }

    void alter(Mapping mapping, OptionList options) {
        beginChange("ALTER USER MAPPING");
        String role = requireRole(mapping);
        store(mapping, role, require(mapping, role), options);
        SegmentLink.retire(links, mapping.server());
    }

    public void drop(Mapping mapping, boolean ifExists) {
        beginChange("DROP USER MAPPING");
        if (!ifExists) {
            require(mapping, requireRole(mapping));
        }
        role(mapping)
                .ifPresent(role -> metadata.write(
                        "DELETE FROM howdah.user_mapping WHERE server = $1 AND role = $2::oid",
                        mapping.server(),
                        role));
        SegmentLink.retire(links, mapping.server());
    }

    private void beginChange(String command) {
        metadata.beginChange(command);
        // DROP ROLE takes this lock too, so no mapping outlives its role.
        metadata.write("SELECT FROM howdah.schema_version FOR UPDATE");
    }

    private Optional<String> role(Mapping mapping) {
        return metadata.read(ROLE, mapping.role()).stream().findFirst().map(row -> row.text(0));
    }

    private String requireRole(Mapping mapping) {
        return role(mapping)
                .orElseThrow(
                        () -> new SqlError(SqlState.UNDEFINED_OBJECT, "role \"" + mapping.role() + "\" does not exist")
                                .withHint("Name a role that was created through Howdah, CURRENT_USER or PUBLIC."));
    }

    private void store(Mapping mapping, String role, Map<String, String> present, OptionList options) {
        metadata.write(
                """
                INSERT INTO howdah.user_mapping VALUES ($1, $2::oid, $3::jsonb)
                ON CONFLICT (server, role) DO UPDATE SET options = excluded.options
                """,
                mapping.server(),
                role,
                ForeignMetadata.json(
                        options.mapping("password", passwords::encrypt).applyTo(present, OptionRules.USER_MAPPING)));
    }

    private Optional<Map<String, String>> find(Mapping mapping, String role) {
        return metadata.options(
                "SELECT options FROM howdah.user_mappings($1) WHERE server = $2 AND role = $3",
                links.cluster().token("mappings"),
                mapping.server(),
                role);
    }

    private Map<String, String> require(Mapping mapping, String role) {
        ForeignServers.require(metadata, mapping.server());
        return find(mapping, role).orElseThrow(() -> error(SqlState.UNDEFINED_OBJECT, mapping, "does not exist"));
    }

    private static SqlError error(String state, Mapping mapping, String fault) {
        return new SqlError(
                state,
                "user mapping for \"" + mapping.role() + "\" " + fault + " for server \"" + mapping.server() + "\"");
    }
}
