package io.howdah.coordinator.schema.constraint;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the distributed tables whose AFTER triggers the coordinator fires, and keeps {@code howdah.stepped_write}. If one
 * needs the cluster then all for the same operation are fired so, which keeps their order.
 */
final class SteppedTriggers {
    /** No server knows how deep a stepped trigger is. */
    private static final String TRIGGERS = """
            SELECT root, tgfoid,
                ARRAY(SELECT refobjid FROM pg_depend
                      WHERE (classid, objid, refclassid) = (t.tableoid, t.oid, 'pg_proc'::regclass) AND refobjid <> tgfoid),
                array_remove(ARRAY[CASE WHEN tgtype & 4 <> 0 THEN 'INSERT' END, CASE WHEN tgtype & 8 <> 0 THEN 'DELETE' END,
                    CASE WHEN tgtype & 16 <> 0 OR pg_partition_root(tgrelid) IS NOT NULL THEN 'UPDATE' END], NULL),
                lanname = 'plpgsql' AND provolatile = 'v' AND NOT tgdeferrable AND (NOT prosecdef OR pg_get_userbyid(proowner) = current_user)
                    AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = tgrelid AND attgenerated = 'v')
                    AND NOT EXISTS (SELECT FROM pg_proc WHERE oid >= 16384 AND prosrc ~* 'pg_trigger_depth' AND pronamespace <> 'howdah'::regnamespace)
                    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgqual::text ~ (':funcid ' || 'pg_trigger_depth'::regproc::oid || ' ')),
                tgfoid IN (SELECT function FROM howdah.shard_local)
            FROM pg_trigger t JOIN pg_proc f ON f.oid = tgfoid JOIN pg_language l ON l.oid = prolang,
                LATERAL (SELECT root FROM howdah.placed_table WHERE relation = tgrelid AND colocation_group IS NOT NULL OFFSET 0) placed
            WHERE %s
            """.formatted(EventTriggers.AFTER_ROW);

    private static final String STORED = "SELECT relation::oid, operation FROM howdah.stepped_write WHERE own";
    private static final String STORE = """
            WITH wanted AS (
                SELECT relation::regclass, operation, own FROM unnest($1::oid[], $2::text[], $3::boolean[]) w (relation, operation, own)
            ), lifted AS (
                DELETE FROM howdah.stepped_write WHERE ctid IN (
                    SELECT ctid FROM howdah.stepped_write WHERE (relation, operation, own) NOT IN (TABLE wanted) FOR UPDATE SKIP LOCKED)
            )
            INSERT INTO howdah.stepped_write TABLE wanted EXCEPT TABLE howdah.stepped_write
            """;

    /**
     * @param conditions the functions of its WHEN clause
     * @param declared whether its function was declared shard-local
     */
    private record Trigger(
            long root,
            String function,
            List<String> conditions,
            List<String> operations,
            boolean steppable,
            boolean declared) {}

    private record Write(long root, String operation) {}

    private final Links links;
    private final RoutineFacts facts;
    private final List<ForeignKey> cascades;
    private final Map<Long, List<Trigger>> triggers;
    private final Set<Write> stepped = new HashSet<>();

    /** @param keys those that the workers enforce */
    SteppedTriggers(Links links, List<ForeignKey> keys) {
        this.links = links;
        this.facts = new RoutineFacts(links);
        this.cascades = keys.stream()
                .filter(key -> Restrictions.writesChild(key.onDelete()) || Restrictions.writesChild(key.onUpdate()))
                .toList();
        this.triggers = links.lookUp(Trigger.class, TRIGGERS).stream().collect(Collectors.groupingBy(Trigger::root));
        triggers.keySet()
                .forEach(root -> steppedOperations(root).forEach(operation -> stepped.add(new Write(root, operation))));
    }

    /** Whether a table's AFTER trigger for these operations is stepped. */
    boolean includes(long root, List<String> operations) {
        return operations.stream().anyMatch(operation -> stepped.contains(new Write(root, operation)));
    }

    /** None, unless all of their triggers can be stepped. */
    private Set<String> steppedOperations(long root) {
        Set<String> operations = new HashSet<>();
        of(root).stream().filter(this::needsCluster).forEach(trigger -> operations.addAll(trigger.operations));
        List<Trigger> all;
        do {
            all = of(root).stream()
                    .filter(trigger -> !Collections.disjoint(trigger.operations, operations))
                    .toList();
        } while (operations.addAll(
                all.stream().flatMap(trigger -> trigger.operations.stream()).toList()));
        return all.stream().allMatch(this::canBeStepped) ? operations : Set.of();
    }

    private boolean canBeStepped(Trigger trigger) {
        return trigger.steppable
                && facts.reachOnWorker(trigger.conditions, List.of()).hazard().isEmpty()
                && !meetsCascade(trigger);
    }

    private List<Trigger> of(long root) {
        return triggers.getOrDefault(root, List.of());
    }

    private boolean needsCluster(Trigger trigger) {
        Reach reach = facts.reachOnWorker(List.of(trigger.function), List.of());
        return reach.hazard().isPresent() || (!trigger.declared && facts.needsCatalogRows(reach));
    }

    /** PostgreSQL fires it between one row's cascade and the next row's. Here all cascades, and their native triggers, come first. */
    private boolean meetsCascade(Trigger trigger) {
        if (trigger.operations.equals(List.of("INSERT"))) {
            return false;
        }
        Reach reach = facts.reach(List.of(trigger.function), List.of());
        return cascadesAfter(trigger.root).stream()
                .anyMatch(child -> reach.dynamic()
                        || reach.roots().contains(child)
                        || (!of(child).isEmpty()
                                && of(child).stream().noneMatch(this::needsCluster)
                                && !facts.reach(Lists.transform(of(child), Trigger::function), List.of())
                                        .written()
                                        .isEmpty()));
    }

    /** The tables that a cascade may reach only after this one's triggers: those below it, and those far below a table above it. */
    private Set<Long> cascadesAfter(long root) {
        Set<Long> later = new HashSet<>();
        cascades.stream()
                .filter(key -> below(key.parent().root()).contains(root))
                .forEach(key -> later.addAll(below(key.child().root())));
        later.removeIf(table -> table == root || below(table).contains(root));
        later.addAll(below(root));
        return later;
    }

    private Set<Long> below(long root) {
        Set<Long> reached = new HashSet<>();
        for (Deque<Long> pending = new ArrayDeque<>(List.of(root)); !pending.isEmpty(); ) {
            long parent = pending.remove();
            cascades.stream()
                    .filter(key -> key.parent().root() == parent)
                    .map(key -> key.child().root())
                    .filter(reached::add)
                    .forEach(pending::add);
        }
        return reached;
    }

    /** Also gives the workers the triggers that go with it. */
    void store() {
        Set<Write> writes = new HashSet<>(stepped);
        for (ForeignKey key : cascades) {
            if (key.parent().kind() == ForeignKey.Kind.SHARDED
                    && below(key.parent().root()).stream()
                            .anyMatch(child -> includes(child, List.of("UPDATE", "DELETE")))) {
                writes.addAll(List.of(
                        new Write(key.parent().root(), "UPDATE"),
                        new Write(key.parent().root(), "DELETE")));
            }
        }
        Set<Write> before = Set.copyOf(links.lookUp(Write.class, STORED));
        List<Write> all = List.copyOf(writes);
        links.asSystem(
                Server.CATALOG,
                STORE,
                array(Lists.transform(all, Write::root)),
                array(Lists.transform(all, Write::operation)),
                array(Lists.transform(all, stepped::contains)));
        List<Long> changed = Sets.symmetricDifference(before, stepped).stream()
                .map(Write::root)
                .toList();
        List<Table> tables = changed.isEmpty()
                ? List.of()
                : new Tables(links)
                        .where(
                                "coalesce(pg_partition_root(c.oid), c.oid) = ANY ($1::oid[]) AND c.relkind IN ('r', 'p')",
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
