package io.howdah.coordinator.schema.constraint;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.SpanningWrites.Write;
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
import org.jspecify.annotations.Nullable;

/** Finds the triggers that need the cluster, and keeps their writes and the {@link SpanningWrites} in {@code howdah.stepped_write}. */
final class SteppedTriggers {
    private static final String STORED = "SELECT relation::oid, operation, columns::text FROM howdah.stepped_write";

    private static final String STORE = """
            WITH wanted AS (
                SELECT relation::regclass, operation, reason, columns::text[]
                FROM unnest($1::oid[], $2::text[], $3::text[], $4::text[]) w (relation, operation, reason, columns)
            ), lifted AS (
                DELETE FROM howdah.stepped_write WHERE ctid IN (
                    SELECT ctid FROM howdah.stepped_write s WHERE s::text NOT IN (SELECT w::text FROM wanted w) FOR UPDATE SKIP LOCKED)
            )
            INSERT INTO howdah.stepped_write TABLE wanted EXCEPT TABLE howdah.stepped_write
            """;

    /** What a guard is made from. */
    private record Guarded(
            long root, String operation, @Nullable String columns) {}

    private final Links links;
    private final RoutineFacts facts;
    private final Map<Write, SpanningWrites.Cause> spanning;
    private final Map<Write, String> reasons = new LinkedHashMap<>();

    SteppedTriggers(Links links, RoutineFacts facts, List<ForeignKey> keys) {
        this.links = links;
        this.facts = facts;
        List<StoredTrigger> triggers = StoredTrigger.all(links);
        this.spanning = new SpanningWrites(links, keys, triggers).all();
        triggers.forEach(trigger -> ownNeed(trigger).ifPresent(need -> add(trigger, need)));
        for (int before = spanning.isEmpty() ? 0 : -1; reasons.size() > before; ) {
            before = reasons.size();
            triggers.stream()
                    .filter(this::writesSteppedTable)
                    .forEach(trigger -> add(trigger, "writes a table whose triggers or keys need the cluster"));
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
                .or(() -> Optional.of("may set the distribution key").filter(need -> sets(trigger, trigger.key())));
    }

    /** Whether it assigns to a column of NEW. A guard stops one that does it in a way which this does not see. */
    static boolean sets(StoredTrigger trigger, @Nullable String key) {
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
        return Sets.union(reasons.keySet(), spanning.keySet()).stream()
                .anyMatch(write -> written.contains(write.root()));
    }

    /** Also gives the servers the guards that go with it. */
    void store() {
        Set<Guarded> before = Set.copyOf(links.lookUp(Guarded.class, STORED));
        Map<Guarded, String> all = new LinkedHashMap<>();
        reasons.forEach((write, reason) -> all.put(new Guarded(write.root(), write.operation(), null), reason));
        spanning.forEach((write, cause) ->
                all.put(new Guarded(write.root(), write.operation(), Quote.array(cause.columns())), cause.reason()));
        links.asSystem(
                Server.CATALOG,
                STORE,
                array(all.keySet().stream().map(Guarded::root).toList()),
                array(all.keySet().stream().map(Guarded::operation).toList()),
                array(all.values()),
                Quote.array(all.keySet().stream().map(Guarded::columns).toList()));
        List<Long> changed = Sets.symmetricDifference(before, Set.copyOf(links.lookUp(Guarded.class, STORED))).stream()
                .map(Guarded::root)
                .toList();
        List<Table> tables = changed.isEmpty()
                ? List.of()
                : new Tables(links)
                        .where(
                                "coalesce(pg_partition_root(c.oid), c.oid) = ANY ($1::oid[]) AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't'",
                                array(changed));
        if (!tables.isEmpty()) {
            // The catalog comes first, as for any DDL.
            links.call(
                    Server.CATALOG,
                    List.of(links.lock("LOCK " + String.join(", ", Lists.transform(tables, Table::name))
                            + " IN SHARE ROW EXCLUSIVE MODE")));
            new Guards(links, tables).restore();
        }
    }

    private static String array(Collection<?> values) {
        return Quote.array(values.stream().map(Object::toString).toList());
    }
}
