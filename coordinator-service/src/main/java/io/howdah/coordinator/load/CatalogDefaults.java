package io.howdah.coordinator.load;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.load.read.Column;
import io.howdah.coordinator.load.read.Rows;
import io.howdah.coordinator.transaction.Links;
import io.howdah.coordinator.transaction.Op;
import io.howdah.model.RowReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fills in the defaults that no worker may evaluate: sequences, the transaction's time, and the key. */
final class CatalogDefaults {
    private final Links links;
    private final Target target;

    CatalogDefaults(Links links, Target target) {
        this.links = links;
        this.target = target;
    }

    /** The columns that cannot be left out of a worker's COPY. */
    List<Column> required() {
        return target.columns().stream()
                .filter(target.catalogDefaults()::containsKey)
                .toList();
    }

    Rows fill(Rows rows, List<Column> columns) {
        Map<Integer, RowReader> values = evaluate(rows, columns);
        if (values.isEmpty()) {
            return rows;
        }
        Rows filled = new Rows(rows.isFull() ? rows : null);
        for (RowReader row = rows.reader(); row.next(); ) {
            for (int field = 0; field < columns.size(); field++) {
                RowReader value = Rows.isDefault(row, field) ? values.get(field) : null;
                if (value != null && value.next()) {
                    filled.addField(value, 0);
                } else {
                    filled.addField(row, field);
                }
            }
            filled.endRow(rows.line(filled.count()));
        }
        return filled;
    }

    /** For each field that needs any, a value for each row that does. */
    private Map<Integer, RowReader> evaluate(Rows rows, List<Column> columns) {
        if (!rows.hasDefaults() || target.catalogDefaults().isEmpty()) {
            return Map.of();
        }
        int[] wanted = new int[columns.size()];
        for (RowReader row = rows.reader(); row.next(); ) {
            for (int field = 0; field < wanted.length; field++) {
                wanted[field] += Rows.isDefault(row, field) ? 1 : 0;
            }
        }
        Map<Integer, RowReader> values = new HashMap<>();
        for (int field = 0; field < wanted.length; field++) {
            String expression = target.catalogDefaults().get(columns.get(field));
            if (expression != null && wanted[field] > 0) {
                values.put(field, evaluate(expression, wanted[field]));
            }
        }
        return values;
    }

    private RowReader evaluate(String expression, int count) {

        String sql = "SELECT " + expression + " FROM pg_catalog.generate_series(1, " + count + ")";
        return links.call(Server.CATALOG, List.of(Op.query(sql))).batch().reader();
    }
}
