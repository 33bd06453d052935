package io.howdah.coordinator.catalog;

import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.ReachFinder;
import io.howdah.coordinator.sql.AfterEvents;
import io.howdah.coordinator.sql.Relation.Operation;
import io.howdah.coordinator.sql.Routine;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Row;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads a table's {@link AfterEvents}. */
final class AfterEventReader {
    private static final String KEYS = """
            SELECT DISTINCT conname, child, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
                parent, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
                confdeltype, confupdtype, (c.colocation_group IS NOT NULL AND p.kind = 'reference') IS TRUE,
                (c.key_column = ANY (conkey)) IS TRUE
            FROM pg_constraint
            CROSS JOIN LATERAL (VALUES (coalesce(pg_partition_root(conrelid)::oid, conrelid),
                coalesce(pg_partition_root(confrelid)::oid, confrelid))) ends (child, parent)
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = conrelid OFFSET 0) c ON true
            LEFT JOIN howdah.placement p ON p.relation = parent
            WHERE contype = 'f' AND conenforced AND $1::oid IN (child, parent)
            """;

    private static final String TRIGGERS = """
            SELECT DISTINCT tgfoid, tgtype & 66 = 0 AND NOT tginitdeferred, tgtype & 4 <> 0, tgtype & 8 <> 0, tgtype & 16 <> 0
            FROM pg_trigger
            WHERE NOT tgisinternal AND tgenabled <> 'D' AND NOT starts_with(tgname, 'howdah_')
              AND coalesce(pg_partition_root(tgrelid)::oid, tgrelid) = $1::oid
            """;

    private static final String VOLATILE = """
            SELECT array_agg(p.oid) FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
            WHERE proname = $2::name AND nspname = $1::name AND provolatile = 'v'
            """;

    private AfterEventReader() {}

    static AfterEvents.Keys keys(Transaction transaction, long root) {
        return new AfterEvents.Keys(Canonical.lookUp(transaction, List.of(), KEYS, Long.toString(root)).stream()
                .map(row -> new AfterEvents.Key(
                        row.text(0),
                        new AfterEvents.End(row.number(1), row.list(2)),
                        new AfterEvents.End(row.number(3), row.list(4)),
                        row.text(5).charAt(0),
                        row.text(6).charAt(0),
                        row.flag(7),
                        row.flag(8)))
                .toList());
    }

    static AfterEvents.Triggers triggers(Transaction transaction, long root) {
        List<Row> triggers = Canonical.lookUp(transaction, List.of(), TRIGGERS, Long.toString(root));
        ReachFinder finder = new ReachFinder(transaction, false);
        Function<Predicate<Row>, AfterEvents.Tables> usedBy = which -> tables(finder.from(
                triggers.stream().filter(which).map(row -> row.text(0)).toList(), List.of()));
        return new AfterEvents.Triggers(
                Map.of(
                        Operation.INSERT, usedBy.apply(row -> row.flag(1) && row.flag(2)),
                        Operation.DELETE, usedBy.apply(row -> row.flag(1) && row.flag(3)),
                        Operation.UPDATE, usedBy.apply(row -> row.flag(1) && row.flag(4))),
                usedBy.apply(row -> true));
    }

    static AfterEvents.Tables usedByVolatile(Transaction transaction, Routine routine) {
        Tokens name = new Tokens(routine.sql());
        if (name.size() < 3) {
            return AfterEvents.Tables.NONE;
        }
        List<String> functions = Canonical.lookUp(transaction, List.of(), VOLATILE, name.name(0), name.name(2))
                .getFirst()
                .list(0);
        return tables(new ReachFinder(transaction, false).from(functions, List.of()));
    }

    private static AfterEvents.Tables tables(Reach reach) {
        return new AfterEvents.Tables(
                reach.roots(),
                reach.written(),
                reach.dynamic(),
                reach.traits().contains(Reach.Trait.READS_DRAWN_VALUE));
    }
}
