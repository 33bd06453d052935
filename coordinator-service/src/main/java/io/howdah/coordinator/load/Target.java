package io.howdah.coordinator.load;

import io.howdah.coordinator.catalog.ResultTypes;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.load.read.Column;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The table of a load.
 *
 * @param sql its name as SQL spells it
 * @param catalogDefaults for each column whose default only the catalog may evaluate, the expression
 */
record Target(
        String sql,
        Placement placement,
        List<Column> columns,
        Map<Column, String> types,
        Map<Column, String> catalogDefaults) {
    static Target open(Transaction transaction, String name) {
        String sql = transaction
                .query(Server.CATALOG, "SELECT $1::regclass", name)
                .getFirst()
                .text(0);
        if (!transaction
                .query(Server.CATALOG, "SELECT FROM howdah.placement WHERE relation = $1::regclass", sql)
                .isEmpty()) {
            throw SqlError.unsupported("only a local table can be loaded", "Load it, then distribute it.");
        }
        List<Row> rows = transaction.query(Server.CATALOG, """
                SELECT attname, atttypid, NOT attnotnull, atthasdef OR attidentity <> '', attgenerated <> ''
                FROM pg_catalog.pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
                """, sql);
        Map<Integer, ResultTypes.Type> types = ResultTypes.lookUp(
                transaction, rows.stream().map(row -> (int) row.number(1)).toList());
        List<Column> columns = rows.stream()
                .map(row -> new Column(
                        row.text(0),
                        Objects.requireNonNull(types.get((int) row.number(1))).shape(),
                        row.flag(2),
                        row.flag(3),
                        row.flag(4)))
                .toList();
        return new Target(sql, new Placement.Local(), columns, Map.of(), Map.of());
    }

    boolean keyHasModifier() {
        return false;
    }

    void finish() {}
}
