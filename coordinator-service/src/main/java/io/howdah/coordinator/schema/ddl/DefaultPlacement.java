package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.placement.Distribution;
import io.howdah.coordinator.schema.placement.Distribution.ByKey;
import io.howdah.coordinator.schema.placement.KeyColumns;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.OptionalInt;

/** Where {@code howdah.default_placement} puts a new table that has no DISTRIBUTED clause. */
record DefaultPlacement(String value) {
    /** Asks the catalog, which also knows the coordinator's own default. */
    static DefaultPlacement of(Links links) {
        String name = HowdahSetting.DEFAULT_PLACEMENT.sqlName();
        String value = links.query(Server.CATALOG, "SELECT pg_catalog.lower(pg_catalog.current_setting($1))", name)
                .getFirst()
                .text(0);
        HowdahSetting.DEFAULT_PLACEMENT.require(value);
        return new DefaultPlacement(value);
    }

    boolean isLocal() {
        return value.equals("local");
    }

    void apply(Transaction transaction, Table table) {
        if (table.temporary() || table.partition()) {
            return;
        }
        Distribution distribution = switch (value) {
            case "reference" -> new Distribution.Replicated();
            case "random" -> new Distribution.Randomly();
            default ->
                KeyColumns.candidates(transaction.links(), table).stream()
                        .findFirst()
                        .<Distribution>map(key -> new ByKey(key, ByKey.DEFAULT, OptionalInt.empty()))
                        .orElseGet(Distribution.Randomly::new);
        };
        try {
            new Placer(transaction).distribute(table, distribution);
        } catch (SqlError e) {
            throw e.is(SqlState.FEATURE_NOT_SUPPORTED)
                    ? e.withDetail("The table is not local, because howdah.default_placement is " + value + ".")
                    : e;
        }
    }
}
