package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.role.Ownership;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Foreign tables and their segments, as one transaction sees and changes them. */
public final class ForeignTables {
    private static final String LIST = """
            SELECT n.nspname, c.relname, t.server,
                ARRAY(SELECT server FROM howdah.foreign_source s WHERE s.relation = t.relation ORDER BY server)
            FROM howdah.foreign_table t JOIN pg_catalog.pg_class c ON c.oid = t.relation
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            ORDER BY 1, 2
            """;

    private static final String RECORD = """
            INSERT INTO howdah.foreign_table
            SELECT c.oid, $2, $3::jsonb, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1::oid
            """;

    private static final String DECLARE_COLUMNS = """
            INSERT INTO howdah.foreign_column
            SELECT attrelid, attnum, attname, '{}' FROM pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped
            ON CONFLICT (relation, number) DO UPDATE SET name = excluded.name
            """;

    private final Transaction transaction;
    private final ForeignMetadata metadata;

    /** @param segments the servers that it reads */
    public record Definition(String schema, String name, String server, List<String> segments) {}

    /** @param type as SQL spells it */
    public record Column(String name, String type, OptionList options) {}

    /** @param added false for the table's own server, which it reads while it has no segment */
    public record Segment(String server, String schemaName, String tableName, boolean added) {}

    public ForeignTables(Transaction transaction) {
        this.transaction = transaction;
        this.metadata = new ForeignMetadata(transaction);
    }

    public List<Definition> list() {
        return Row.as(Definition.class, metadata.read(LIST));
    }

    public List<Segment> segments(Table table) {
        return Row.as(
                Segment.class,
                metadata.read(
                        "SELECT server, schema_name, table_name, added FROM howdah.foreign_source WHERE relation = $1::oid ORDER BY server",
                        table.id()));
    }

    /** @param name as SQL spells it, with or without a schema */
    public Table require(String name) {
        Table table = new Tables(transaction.links()).require(name);
        if (!table.isForeign()) {
            throw new SqlError(SqlState.WRONG_OBJECT_TYPE, "\"" + table.label() + "\" is not a foreign table");
        }
        return table;
    }

    /**
     * @param shell the CREATE TABLE for its columns
     * @return the table, unless IF NOT EXISTS found one
     */
    Optional<Table> create(Tokens shell, String server, OptionList options) {
        metadata.beginChange("CREATE FOREIGN TABLE");
        ForeignServers.require(metadata, server);
        String checked = ForeignMetadata.json(options.applyTo(Map.of(), OptionRules.TABLE));
        Optional<Table> created = ForeignShells.create(transaction, shell);
        created.ifPresent(table -> {
            metadata.write(RECORD, table.id(), server, checked);
            metadata.write(DECLARE_COLUMNS, table.id());
        });
        return created;
    }

    public void create(String schema, String name, List<Column> columns, String server, OptionList options) {
        StringJoiner definitions =
                new StringJoiner(", ", "CREATE TABLE " + checked(schema) + "." + checked(name) + " (", ")");
        for (Column column : columns) {
            definitions.add(checked(column.name()) + " " + typeName(column.type()));
        }
        Table table =
                create(new Tokens(definitions.toString()), server, options).orElseThrow();
        columns.stream()
                .filter(column -> !column.options().equals(OptionList.NONE))
                .forEach(column -> alterColumn(table, column.name(), column.options()));
    }

    /** PostgreSQL reads the type by itself and prints it back, so that nothing else can come in with it. */
    String typeName(String given) {
        return metadata.read(
                        "SELECT pg_catalog.format_type($1::text::pg_catalog.regtype, pg_catalog.to_regtypemod($1))",
                        given)
                .getFirst()
                .text(0);
    }

    /** Gives each column its present name as its {@code column_name}, so that renaming it does not change what is read. */
    void pinColumnNames(Table table) {
        metadata.write(
                "UPDATE howdah.foreign_column SET options = jsonb_build_object('column_name', name) WHERE relation = $1::oid",
                table.id());
    }

    private static String checked(String name) {
        return Quote.name(OptionRules.requireName(name));
    }

    void alter(Table table, OptionList options) {
        metadata.beginChange("ALTER FOREIGN TABLE");
        Map<String, String> present = metadata.options(
                        "SELECT options FROM howdah.foreign_table WHERE relation = $1::oid", table.id())
                .orElse(Map.of());
        metadata.write(
                "UPDATE howdah.foreign_table SET options = $2::jsonb WHERE relation = $1::oid",
                table.id(),
                ForeignMetadata.json(options.applyTo(present, OptionRules.TABLE)));
    }

    /** @param shell an ALTER TABLE */
    void alterShell(Table table, Tokens shell) {
        metadata.beginChange("ALTER FOREIGN TABLE");
        Ownership.around(transaction, shell, () -> {
            ForeignShells.change(transaction, shell);
            return metadata.write(DECLARE_COLUMNS, table.id());
        });
    }

    void alterColumn(Table table, String column, OptionList options) {
        metadata.beginChange("ALTER FOREIGN TABLE");
        Row found = metadata.read("""
                SELECT attnum, options FROM pg_catalog.pg_attribute
                JOIN howdah.foreign_column ON (relation::oid, number) = (attrelid, attnum)
                WHERE attrelid = $1::oid AND attname = $2::name
                """, table.id(), column).stream()
                .findFirst()
                .orElseThrow(() -> new SqlError(
                        SqlState.UNDEFINED_COLUMN,
                        "column \"" + column + "\" of relation \"" + table.label() + "\" does not exist"));
        metadata.write(
                "UPDATE howdah.foreign_column SET options = $3::jsonb WHERE relation = $1::oid AND number = $2::smallint",
                table.id(),
                found.text(0),
                ForeignMetadata.json(options.applyTo(ForeignMetadata.parse(found.text(1)), OptionRules.COLUMN)));
    }

    public void addSegment(Table table, String server, OptionList options) {
        metadata.beginChange("ADD FOREIGN SEGMENT");
        ForeignServers.require(metadata, server);
        String checked = ForeignMetadata.json(options.applyTo(Map.of(), OptionRules.SEGMENT));
        if (!metadata.write(
                "INSERT INTO howdah.foreign_segment VALUES ($1::oid, $2, $3::jsonb) ON CONFLICT DO NOTHING",
                table.id(),
                server,
                checked)) {
            throw new SqlError(
                            SqlState.DUPLICATE_OBJECT,
                            "foreign table \"" + table.label() + "\" already has a segment on server \"" + server
                                    + "\"")
                    .withHint("To read a second table of one database, define a second server for it.");
        }
    }

    public void dropSegment(Table table, String server) {
        metadata.beginChange("DROP FOREIGN SEGMENT");
        if (!metadata.write(
                "DELETE FROM howdah.foreign_segment WHERE relation = $1::oid AND server = $2", table.id(), server)) {
            throw new SqlError(
                    SqlState.UNDEFINED_OBJECT,
                    "foreign table \"" + table.label() + "\" has no segment on server \"" + server + "\"");
        }
    }
}
