package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.transaction.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What some code may get at when it runs on a worker. It errs on the side of too much.
 *
 * @param tables the distributed tables that it may use, by OID, with their names
 * @param dynamic whether it runs SQL that is not in its text, and so may use any table
 * @param catalogOnly something that it does which has its effect only on the catalog
 */
record Reach(Map<Long, String> tables, boolean dynamic, Optional<String> catalogOnly) {
    static final Reach NOTHING = new Reach(Map.of(), false, Optional.empty());

    /** Of the shard-local functions that a statement can call. Those for triggers are known by running in one. */
    static Reach ofDeclared(Transaction transaction) {
        List<String> functions = transaction.query(Server.CATALOG, """
                        SELECT oid FROM howdah.shard_local JOIN pg_catalog.pg_proc ON oid = function
                        WHERE prorettype <> 'trigger'::regtype
                        """).stream()
                .map(row -> row.text(0))
                .toList();
        return new ReachFinder(transaction, false).from(functions, List.of());
    }

    boolean includes(Table table) {
        return dynamic || tables.containsKey(table.oid()) || (table.partition() && !tables.isEmpty());
    }

    /** Why a worker cannot run the code, to follow its name in a message. */
    Optional<String> hazard() {
        return catalogOnly
                .map(what -> "uses " + what)
                .or(() -> tables.values().stream()
                        .sorted()
                        .findFirst()
                        .map(table -> "may use distributed table \"" + table + "\""))
                .or(() -> dynamic ? Optional.of("runs dynamic SQL") : Optional.empty());
    }

    String remedy() {
        return catalogOnly.isPresent()
                ? "It would run on a worker. Do that in a statement of its own."
                : "It would see one worker's rows. If it touches only rows with the same distribution key, put that in"
                        + " a function and call declare_shard_local() on it.";
    }
}
