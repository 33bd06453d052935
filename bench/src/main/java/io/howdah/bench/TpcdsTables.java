package io.howdah.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.bench.Contender.Client;
import io.howdah.cli.tpch.TpchTable;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables of TPC-DS, the Transaction Processing Performance Council's benchmark, as Trino's generator defines and fills them.
 * The facts are distributed by item, and the dimensions are reference tables.
 */
final class TpcdsTables {
    /** Each fact's primary key, with its item first. A dimension's is its first column. */
    private static final Map<Table, List<String>> FACTS = Map.of(
            Table.STORE_SALES, List.of("ss_item_sk", "ss_ticket_number"),
            Table.STORE_RETURNS, List.of("sr_item_sk", "sr_ticket_number"),
            Table.CATALOG_SALES, List.of("cs_item_sk", "cs_order_number"),
            Table.CATALOG_RETURNS, List.of("cr_item_sk", "cr_order_number"),
            Table.WEB_SALES, List.of("ws_item_sk", "ws_order_number"),
            Table.WEB_RETURNS, List.of("wr_item_sk", "wr_order_number"),
            Table.INVENTORY, List.of("inv_item_sk", "inv_date_sk", "inv_warehouse_sk"));

    private static final List<Table> ALL = Table.getBaseTables().stream()
            .filter(table -> table != Table.DBGEN_VERSION)
            .toList();

    private final Path files;

    /** Writes the rows to this folder. */
    TpcdsTables(Path files, double scale) throws IOException {
        this.files = files;
        for (Table table : ALL) {
            try (Writer out = Files.newBufferedWriter(file(table), UTF_8)) {
                Session session = Session.getDefaultSession().withScale(scale).withTable(table);
                for (List<List<String>> rows : Results.constructResults(table, session)) {
                    for (List<String> row : rows.subList(0, Math.min(1, rows.size()))) {
                        out.write(row.stream()
                                .map(TpcdsTables::field)
                                .collect(Collectors.joining(TpchTable.DELIMITER, "", "\n")));
                    }
                }
            }
        }
    }

    private static String field(@Nullable String value) {
        return Objects.requireNonNullElse(value, "");
    }

    private Path file(Table table) {
        return files.resolve(table.getName() + ".csv");
    }

    void load(Client client, boolean distributes) throws IOException, SQLException {
        for (Table table : ALL) {
            String name = table.getName();
            List<String> key = FACTS.getOrDefault(table, List.of(table.getColumns()[0].getName()));
            client.run(Arrays.stream(table.getColumns())
                    .map(TpcdsTables::definition)
                    .collect(Collectors.joining(", ", "CREATE TABLE " + name + " (", ")")));
            if (distributes) {
                client.run(
                        FACTS.containsKey(table)
                                ? "SELECT create_distributed_table('" + name + "', '" + key.getFirst() + "')"
                                : "SELECT create_reference_table('" + name + "')");
            }
            client.load(name, file(table));
            client.run("ALTER TABLE " + name + " ADD PRIMARY KEY (" + String.join(", ", key) + ")");
            client.run("VACUUM ANALYZE " + name);
        }
    }

    private static String definition(Column column) {
        ColumnType type = column.getType();
        int size = type.getPrecision().orElse(0);
        return column.getName() + " "
                + switch (type.getBase()) {
                    case INTEGER, IDENTIFIER -> "integer";
                    case DATE -> "date";
                    case TIME -> "time";
                    case DECIMAL -> "numeric(" + size + ", " + type.getScale().orElse(0) + ")";
                    case VARCHAR -> "varchar(" + size + ")";
                    case CHAR -> "char(" + size + ")";
                };
    }
}
