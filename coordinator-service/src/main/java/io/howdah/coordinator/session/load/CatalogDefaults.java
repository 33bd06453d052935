package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.session.load.read.LoadColumn;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.RowReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fills in the defaults that no worker may evaluate: sequences, the transaction's time, and the key. */
final class CatalogDefaults {
    private final Links links;
    private final LoadTarget target;

    CatalogDefaults(Links links, LoadTarget target) {
        this.links = links;
        this.target = target;
    }

    /** The columns that cannot be left out of a worker's COPY. */
    List<LoadColumn> required() {
        return target.columns().stream()
                .filter(target.catalogDefaults()::containsKey)
                .toList();
    }

    LoadBatch fill(LoadBatch rows, List<LoadColumn> columns) {
        Map<Integer, RowReader> values = evaluate(rows, columns);
        if (values.isEmpty()) {
            return rows;
        }
        LoadBatch filled = new LoadBatch(rows.isFull() ? rows : null);
        for (RowReader row = rows.reader(); row.next(); ) {
            for (int field = 0; field < columns.size(); field++) {
                RowReader value = LoadBatch.isDefault(row, field) ? values.get(field) : null;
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
    private Map<Integer, RowReader> evaluate(LoadBatch rows, List<LoadColumn> columns) {
        if (!rows.hasDefaults() || target.catalogDefaults().isEmpty()) {
            return Map.of();
        }
        int[] wanted = new int[columns.size()];
        for (RowReader row = rows.reader(); row.next(); ) {
            for (int field = 0; field < wanted.length; field++) {
                wanted[field] += LoadBatch.isDefault(row, field) ? 1 : 0;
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
