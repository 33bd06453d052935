package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Foreign servers, as one transaction sees and changes them. */
public final class ForeignServers {
    static final String DEPENDENT_OBJECTS = "2BP01";

    private static final String DEPENDENTS = """
            SELECT 'user mapping for ' || CASE role WHEN 0 THEN 'public' ELSE pg_catalog.pg_get_userbyid(role) END
            FROM howdah.user_mappings($2) WHERE server = $1
            UNION ALL SELECT 'foreign table ' || relation::text FROM howdah.foreign_table WHERE server = $1
            UNION ALL SELECT 'segment of foreign table ' || relation::text FROM howdah.foreign_segment WHERE server = $1
            """;

    private static final String LIST = """
            SELECT DISTINCT ON (s.name) s.name, s.options, m.options ->> 'user'
            FROM howdah.foreign_server s LEFT JOIN howdah.user_mappings($1) m
                ON m.server = s.name AND (m.role = 0 OR pg_catalog.pg_get_userbyid(m.role) = howdah.tokens_role())
            ORDER BY s.name, m.role DESC
            """;

    private final Transaction transaction;
    private final Links links;
    private final ForeignMetadata metadata;

    /** @param user whom the two tokens log in as there; null if they have no user mapping */
    public record Definition(
            String name,
            Map<String, String> options,
            @Nullable String user) {}

    public ForeignServers(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.metadata = new ForeignMetadata(transaction);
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
        SegmentLink.retire(links, name);
        metadata.write(
                "UPDATE howdah.foreign_server SET options = $2::jsonb WHERE name = $1",
                name,
                ForeignMetadata.json(options.applyTo(require(metadata, name), OptionRules.SERVER)));
    }

    void rename(String name, String newName) {
        metadata.beginChange("ALTER SERVER");
        require(metadata, name);
        requireFree(newName);
        SegmentLink.retire(links, name);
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
        SegmentLink.retire(links, name);
        metadata.write("DELETE FROM howdah.foreign_server WHERE name = $1", name);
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
