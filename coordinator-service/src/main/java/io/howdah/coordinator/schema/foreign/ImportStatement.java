package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.coordinator.transaction.link.SegmentLogins;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** IMPORT FOREIGN SCHEMA. It creates a foreign table for each table and view that one server has in a schema. */
final class ImportStatement {
    private static final String INVALID_SCHEMA_NAME = "3F000";
    private static final String FDW_SCHEMA_NOT_FOUND = "HV00Q";

    private final Links links;
    private final Tokens tokens;
    private final Words words;
    private final ForeignMetadata metadata;
    private final ForeignTables tables;

    /** A table without columns has one row, with no name. */
    private record Found(
            String table,
            @Nullable String name,
            @Nullable String type,
            boolean notNull,
            @Nullable String collationSchema,
            @Nullable String collation) {}

    ImportStatement(Transaction transaction, Tokens tokens) {
        this.links = transaction.links();
        this.tokens = tokens;
        this.words = new Words(tokens, 0);
        this.metadata = new ForeignMetadata(transaction);
        this.tables = new ForeignTables(transaction);
    }

    void run() {
        words.expect("import", "foreign", "schema");
        String remote = words.name();
        String wanted = wanted();
        words.expect("from", "server");
        String server = words.name();
        words.expect("into");
        String schema = words.name();
        OptionList given = OptionList.parse(tokens, words, false);
        words.expectEnd();

        links.characteristics().requireWritable("IMPORT FOREIGN SCHEMA");
        ForeignServers.require(metadata, server);
        if (metadata.read("SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1", schema)
                .isEmpty()) {
            throw new SqlError(INVALID_SCHEMA_NAME, "schema \"" + schema + "\" does not exist");
        }
        Map<String, String> options = given.applyTo(Map.of(), OptionRules.IMPORT);
        read(server, remote, wanted).stream()
                .collect(Collectors.groupingBy(Found::table, LinkedHashMap::new, Collectors.toList()))
                .forEach((name, columns) -> {
                    try {
                        Table table = tables.create(
                                        shell(Quote.name(schema, name), columns, options),
                                        server,
                                        OptionList.NONE
                                                .and("schema_name", remote)
                                                .and("table_name", name))
                                .orElseThrow();
                        tables.pinColumnNames(table);
                    } catch (SqlError e) {
                        throw e.withPosition(0).withContext("importing foreign table \"" + name + "\"");
                    }
                });
    }

    /** As in postgres_fdw, a partition is imported only by name, since its parent has its rows. */
    private String wanted() {
        boolean only = words.accept("limit", "to");
        List<String> names = new ArrayList<>();
        if (only || words.accept("except")) {
            words.expect("(");
            do {
                words.accept("only");
                String name = words.name();
                // PostgreSQL ignores a schema here.
                names.add(words.accept(".") ? words.name() : name);
                words.accept("*");
            } while (words.accept(","));
            words.expect(")");
        }
        String named = "relname = ANY (" + Quote.literal(Quote.array(names)) + "::name[])";
        return only ? named : "NOT relispartition AND NOT " + named;
    }

    private List<Found> read(String server, String remote, String wanted) {
        String columns = """
                SELECT relname, attname, format_type(atttypid, atttypmod), coalesce(attnotnull, false), cn.nspname, collname
                FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
                LEFT JOIN pg_collation co ON co.oid = attcollation AND collprovider <> 'd'
                LEFT JOIN pg_namespace cn ON cn.oid = collnamespace
                WHERE n.nspname = %s AND relkind IN ('r', 'v', 'f', 'm', 'p') AND %s
                ORDER BY relname, attnum""".formatted(Quote.literal(remote), wanted);
        SegmentLogins.Login login =
                Objects.requireNonNull(SegmentLogins.read(links, links.session().currentRole(), List.of(server))
                        .get(server));
        try (SegmentLink link = SegmentLink.alone(
                links, SegmentLink.workersFor(links, List.of(server)).getFirst(), login, List.of())) {
            if (link.rows("SELECT 1 FROM pg_namespace WHERE nspname = " + Quote.literal(remote))
                    .isEmpty()) {
                throw new SqlError(
                        FDW_SCHEMA_NOT_FOUND,
                        "schema \"" + remote + "\" is not present on foreign server \"" + server + "\"");
            }
            return Row.as(Found.class, link.rows(columns));
        }
    }

    private Tokens shell(String name, List<Found> columns, Map<String, String> options) {
        boolean collates = SegmentLogins.isTrue(options.getOrDefault("import_collate", "on"));
        boolean notNull = SegmentLogins.isTrue(options.getOrDefault("import_not_null", "on"));
        StringJoiner definitions = new StringJoiner(", ", "CREATE TABLE " + name + " (", ")");
        for (Found column : columns) {
            if (column.name != null && column.type != null) {
                definitions.add(Quote.name(column.name) + " " + tables.typeName(column.type)
                        + (collates && column.collationSchema != null && column.collation != null
                                ? " COLLATE " + Quote.name(column.collationSchema, column.collation)
                                : "")
                        + (notNull && column.notNull ? " NOT NULL" : ""));
            }
        }
        return new Tokens(definitions.toString());
    }
}
