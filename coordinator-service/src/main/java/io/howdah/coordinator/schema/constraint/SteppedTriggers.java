package io.howdah.coordinator.schema.constraint;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the triggers that need the cluster, and keeps {@code howdah.stepped_write}. */
final class SteppedTriggers {
    private static final String STORED = "SELECT relation::oid, operation FROM howdah.stepped_write";
    private static final String STORE = """
            WITH wanted AS (
                SELECT relation::regclass, operation, reason FROM unnest($1::oid[], $2::text[], $3::text[]) w (relation, operation, reason)
            ), lifted AS (
                DELETE FROM howdah.stepped_write WHERE ctid IN (
                    SELECT ctid FROM howdah.stepped_write WHERE (relation, operation, reason) NOT IN (TABLE wanted) FOR UPDATE SKIP LOCKED)
            )
            INSERT INTO howdah.stepped_write TABLE wanted EXCEPT TABLE howdah.stepped_write
            """;

    private record Write(long root, String operation) {}

    private final Links links;
    private final RoutineFacts facts;
    private final Map<Write, String> reasons = new LinkedHashMap<>();

    SteppedTriggers(Links links, RoutineFacts facts) {
        this.links = links;
        this.facts = facts;
        List<StoredTrigger> triggers = StoredTrigger.all(links);
        triggers.forEach(trigger -> ownNeed(trigger).ifPresent(need -> add(trigger, need)));
        for (int before = 0; reasons.size() > before; ) {
            before = reasons.size();
            triggers.stream()
                    .filter(this::writesSteppedTable)
                    .forEach(trigger -> add(trigger, "writes a table whose triggers need the cluster"));
        }
    }

    private void add(StoredTrigger trigger, String need) {
        trigger.statements()
                .forEach(operation -> reasons.putIfAbsent(
                        new Write(trigger.root(), operation.name()), trigger.describe() + " " + need));
    }

    private Optional<String> ownNeed(StoredTrigger trigger) {
        List<String> functions =
                Lists.asList(trigger.function(), trigger.conditions().toArray(String[]::new));
        if (!trigger.isOnWorkers()) {
            // Dynamic SQL in a table's trigger is left to the catalog, where it is fast, and where a seal stops it.
            Reach reach = facts.reach(functions, List.of());
            return reach.tables().values().stream()
                    .sorted()
                    .findFirst()
                    .map(table -> "may use distributed table \"" + table + "\"")
                    .or(() -> Optional.of("may change the schema, or use any table")
                            .filter(need -> reach.traits().contains(Reach.Trait.DEFINES)
                                    || (trigger.kind() == 'v' && reach.dynamic() && facts.needsCluster(reach))));
        }
        if (trigger.spansStatement()) {
            return Optional.of("must see the whole statement");
        }
        Reach reach = facts.reachOnWorker(functions, List.of());
        return reach.hazard()
                .or(() -> Optional.of("may use a sequence or a local table, or write a reference table")
                        .filter(need -> !trigger.declared() && facts.needsCatalogRows(reach)))
                .or(() -> Optional.of("may set the distribution key").filter(need -> setsKey(trigger)));
    }

    /** A guard stops one that does it in a way which this does not see. */
    private static boolean setsKey(StoredTrigger trigger) {
        String key = trigger.key();
        if (key == null || trigger.isAfter() || !trigger.language().equals("plpgsql")) {
            return false;
        }
        Tokens code = new Tokens(trigger.body());
        return IntStream.range(0, code.size()).filter(i -> code.is(i, "new")).anyMatch(i -> {
            boolean isKey = code.is(i + 1, ".")
                    && code.isName(i + 2)
                    && code.name(i + 2).equals(key);
            int end = isKey ? i + 3 : i + 1;
            boolean assigned = code.isAny(i - 1, ";", "begin", "then", "else", "loop") && code.isAny(end, ":=", "=");
            return !code.is(end, ".") && (assigned || code.isAny(i - 1, "into", "strict"));
        });
    }

    private boolean writesSteppedTable(StoredTrigger trigger) {
        Set<Long> written = facts.reach(List.of(trigger.function()), List.of()).written();
        return reasons.keySet().stream().anyMatch(write -> written.contains(write.root));
    }

    /** Also gives the workers the guards that go with it. */
    void store() {
        Set<Write> before = Set.copyOf(links.lookUp(Write.class, STORED));
        List<Write> all = List.copyOf(reasons.keySet());
        links.asSystem(
                Server.CATALOG,
                STORE,
                array(Lists.transform(all, Write::root)),
                array(Lists.transform(all, Write::operation)),
                array(reasons.values()));
        List<Long> changed = Sets.symmetricDifference(before, reasons.keySet()).stream()
                .map(Write::root)
                .toList();
        List<Table> tables = changed.isEmpty()
                ? List.of()
                : new Tables(links)
                        .where(
                                "coalesce(pg_partition_root(c.oid), c.oid) = ANY ($1::oid[]) AND p.colocation_group IS NOT NULL",
                                array(changed));
        if (!tables.isEmpty()) {
            // The catalog comes first, as for any DDL.
            links.execute(
                    Server.CATALOG,
                    "LOCK " + String.join(", ", Lists.transform(tables, Table::name)) + " IN SHARE ROW EXCLUSIVE MODE");
            new Guards(links, tables).restore();
        }
    }

    private static String array(Collection<?> values) {
        return Quote.array(values.stream().map(Object::toString).toList());
    }
}
