package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.PasswordCipher;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Foreign servers and their user mappings, as one transaction sees and changes them. */
public final class ForeignServers {
    private static final String DEPENDENT_OBJECTS = "2BP01";

    private static final String DEPENDENTS = """
            SELECT 'user mapping' FROM howdah.user_mappings($2) WHERE server = $1
            UNION ALL SELECT 'foreign table ' || relation::text FROM howdah.foreign_table WHERE server = $1
            UNION ALL SELECT 'segment of foreign table ' || relation::text FROM howdah.foreign_segment WHERE server = $1
            """;

    private static final String LIST = """
            SELECT DISTINCT ON (s.name) s.name, s.options, m.options ->> 'user'
            FROM howdah.foreign_server s LEFT JOIN howdah.user_mappings($1) m ON m.server = s.name
            ORDER BY s.name, m.is_public
            """;

    private final Transaction transaction;
    private final Links links;
    private final ForeignMetadata metadata;
    private final PasswordCipher passwords;

    /** @param user who is logged in there; null if it has no user mapping */
    public record Definition(
            String name,
            Map<String, String> options,
            @Nullable String user) {}

    /** A user mapping: for PUBLIC, or for the one role that users' SQL runs as. */
    public record Mapping(String server, boolean isPublic) {}

    public ForeignServers(Transaction transaction, PasswordCipher passwords) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.metadata = new ForeignMetadata(transaction);
        this.passwords = passwords;
    }

    public List<Definition> list() {
        record Stored(String name, String options, @Nullable String user) {}
        return Row.as(Stored.class, metadata.read(LIST, links.cluster().token("mappings"))).stream()
                .map(row -> new Definition(row.name, ForeignMetadata.parse(row.options), row.user))
                .toList();
    }

    public void create(String name, OptionList options, boolean ifNotExists) {
        metadata.beginChange("CREATE SERVER");
        if (!ifNotExists || find(metadata, name).isEmpty()) {
            requireFree(name);
            metadata.write(
                    "INSERT INTO howdah.foreign_server VALUES ($1, $2::jsonb)",
                    name,
                    ForeignMetadata.json(options.applyTo(Map.of(), OptionRules.SERVER)));
        }
    }

    void alter(String name, OptionList options) {
        metadata.beginChange("ALTER SERVER");
        metadata.write(
                "UPDATE howdah.foreign_server SET options = $2::jsonb WHERE name = $1",
                name,
                ForeignMetadata.json(options.applyTo(require(metadata, name), OptionRules.SERVER)));
    }

    void rename(String name, String newName) {
        metadata.beginChange("ALTER SERVER");
        require(metadata, name);
        requireFree(newName);
        metadata.write("UPDATE howdah.foreign_server SET name = $2 WHERE name = $1", name, newName);
    }

    /** With CASCADE, the tables that were created on it are dropped, and others lose its segment. */
    public void drop(String name, boolean ifExists, boolean cascade) {
        metadata.beginChange("DROP SERVER");
        if (ifExists && find(metadata, name).isEmpty()) {
            return;
        }
        require(metadata, name);
        List<Row> dependents = metadata.read(DEPENDENTS, name, links.cluster().token("mappings"));
        if (!cascade && !dependents.isEmpty()) {
            throw new SqlError(DEPENDENT_OBJECTS, "cannot drop server " + name + " because other objects depend on it")
                    .withDetail(dependents.stream()
                            .map(row -> row.text(0) + " depends on server " + name)
                            .collect(Collectors.joining("\n")))
                    .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
        }
        List<Table> tables =
                new Tables(links).where("c.oid IN (SELECT relation FROM howdah.foreign_table WHERE server = $1)", name);
        if (!tables.isEmpty()) {
            ForeignShells.change(
                    transaction,
                    new Tokens(tables.stream()
                            .map(Table::name)
                            .collect(Collectors.joining(", ", "DROP TABLE ", " CASCADE"))));
        }
        metadata.write("DELETE FROM howdah.foreign_server WHERE name = $1", name);
    }

    public void createMapping(Mapping mapping, OptionList options, boolean ifNotExists) {
        metadata.beginChange("CREATE USER MAPPING");
        require(metadata, mapping.server());
        if (find(mapping).isEmpty()) {
            store(mapping, Map.of(), options);
        } else if (!ifNotExists) {
            throw new SqlError(
                    SqlState.DUPLICATE_OBJECT, "user mapping already exists for server \"" + mapping.server() + "\"");
        }
    }

    void alterMapping(Mapping mapping, OptionList options) {
        metadata.beginChange("ALTER USER MAPPING");
        store(mapping, require(mapping), options);
    }

    public void dropMapping(Mapping mapping, boolean ifExists) {
        metadata.beginChange("DROP USER MAPPING");
        if (!ifExists) {
            require(mapping);
        }
        metadata.write(
                "DELETE FROM howdah.user_mapping WHERE server = $1 AND is_public = $2::boolean",
                mapping.server(),
                Boolean.toString(mapping.isPublic()));
    }

    private void store(Mapping mapping, Map<String, String> present, OptionList options) {
        metadata.write(
                """
                INSERT INTO howdah.user_mapping VALUES ($1, $2::boolean, $3::jsonb)
                ON CONFLICT (server, is_public) DO UPDATE SET options = excluded.options
                """,
                mapping.server(),
                Boolean.toString(mapping.isPublic()),
                ForeignMetadata.json(
                        options.mapping("password", passwords::encrypt).applyTo(present, OptionRules.USER_MAPPING)));
    }

    private Optional<Map<String, String>> find(Mapping mapping) {
        return metadata.options(
                "SELECT options FROM howdah.user_mappings($1) WHERE server = $2 AND is_public = $3",
                links.cluster().token("mappings"),
                mapping.server(),
                Boolean.toString(mapping.isPublic()));
    }

    private Map<String, String> require(Mapping mapping) {
        require(metadata, mapping.server());
        return find(mapping)
                .orElseThrow(() -> new SqlError(
                        SqlState.UNDEFINED_OBJECT,
                        "user mapping does not exist for server \"" + mapping.server() + "\""));
    }

    private void requireFree(String name) {
        if (find(metadata, OptionRules.requireName(name)).isPresent()) {
            throw new SqlError(SqlState.DUPLICATE_OBJECT, "server \"" + name + "\" already exists");
        }
    }

    private static Optional<Map<String, String>> find(ForeignMetadata metadata, String name) {
        return metadata.options("SELECT options FROM howdah.foreign_server WHERE name = $1", name);
    }

    static Map<String, String> require(ForeignMetadata metadata, String name) {
        return find(metadata, name)
                .orElseThrow(() -> new SqlError(SqlState.UNDEFINED_OBJECT, "server \"" + name + "\" does not exist"));
    }
}
