package io.howdah.coordinator.schema.constraint;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.placement.RowSecurity;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Fills {@code howdah.restriction}: what no statement may do to a table, because a worker would get it wrong. These
 * are refused when they are tried and not when they are defined, since a later statement may lift them, as
 * {@code declare_shard_local} does.
 */
public final class Restrictions {
    /** Ends the name of an operation that is refused only to the roles that the table's policies apply to. */
    public static final String IF_FILTERED = " IF FILTERED";

    /** The users' code that workers run for a table, when they run it, and the functions and relations that it uses. */
    private static final String HOOKS = """
            WITH hook (relation, class, object, what, name, operations) AS (
                SELECT tgrelid, tableoid, oid, 'trigger', tgname, ARRAY[
                    CASE WHEN tgtype & 4 <> 0 THEN 'INSERT' END, CASE WHEN tgtype & 8 <> 0 THEN 'DELETE' END,
                    CASE WHEN tgtype & 16 <> 0 OR pg_partition_root(tgrelid) IS NOT NULL THEN 'UPDATE' END]
                FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D' AND NOT starts_with(tgname, 'howdah_')
                UNION ALL
                SELECT polrelid, tableoid, oid, 'policy', polname, CASE polcmd
                    WHEN 'a' THEN '{INSERT}' WHEN 'w' THEN '{UPDATE}' WHEN 'd' THEN '{DELETE}'
                    ELSE '{SELECT,INSERT,UPDATE,DELETE}'::text[] END
                FROM pg_policy WHERE NOT starts_with(polname, 'howdah_')
                UNION ALL
                SELECT coalesce(refs.objid, conrelid), c.tableoid, c.oid, 'constraint', conname, '{INSERT,UPDATE}'
                FROM pg_constraint c LEFT JOIN LATERAL (
                    SELECT objid FROM pg_depend
                    WHERE (refclassid, refobjid, classid) = ('pg_type'::regclass, contypid, 'pg_class'::regclass) OFFSET 0) refs ON true
                WHERE contype = 'c' AND conenforced
                UNION ALL
                SELECT adrelid, tableoid, oid, 'generated column', attname, '{INSERT,UPDATE}' FROM pg_attrdef, LATERAL (
                    SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (adrelid, adnum) AND attgenerated <> '' OFFSET 0) a
            )
            SELECT root, hook.relation, (SELECT relname FROM pg_class WHERE oid = root), what, name,
                array_remove(operations, NULL), functions, relations
            FROM hook, LATERAL (
                SELECT array_agg(%s) FILTER (WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)) AS functions,
                    array_agg(refobjid) FILTER (WHERE refclassid = 'pg_class'::regclass AND refobjid <> relation) AS relations
                FROM pg_depend WHERE (classid, objid) = (class, object) AND deptype = 'n') used,
                LATERAL (
                    SELECT root FROM howdah.placed_table p
                    WHERE p.relation = hook.relation AND coalesce(functions, relations) IS NOT NULL
                      AND (kind <> 'reference' OR what = 'policy') OFFSET 0) placed
            ORDER BY what, name, hook.relation
            """.formatted(RoutineFacts.FUNCTION_USED);

    /** Rows move with triggers off, and PostgreSQL checks a deferrable constraint in one. */
    private static final String IMMOVABLE = """
            SELECT root, CASE WHEN condeferrable THEN 'deferrable' ELSE 'NOT VALID' END || ' constraint "' || conname || '"'
            FROM pg_constraint,
                LATERAL (SELECT root FROM howdah.placed_table WHERE relation = conrelid AND kind = 'hashed' OFFSET 0) placed
            WHERE conenforced AND (condeferrable OR contype IN ('c', 'n') AND NOT convalidated)
            ORDER BY conname
            """;

    /** A restriction on a partitioned table holds for each of its partitions. */
    private static final String STORE = """
            WITH wanted AS (
                SELECT coalesce(p.relation, r.root)::regclass AS relation, operation, message, hint
                FROM unnest($1::oid[], $2::text[], $3::text[], $4::text[]) r (root, operation, message, hint)
                LEFT JOIN howdah.placed_table p USING (root)
            ), lifted AS (
                DELETE FROM howdah.restriction WHERE ctid IN (
                    SELECT ctid FROM howdah.restriction r WHERE NOT EXISTS (
                        SELECT FROM wanted w
                        WHERE (w.relation, w.operation, w.message, w.hint) = (r.relation, r.operation, r.message, r.hint))
                    FOR UPDATE SKIP LOCKED)
            )
            INSERT INTO howdah.restriction TABLE wanted EXCEPT TABLE howdah.restriction
            """;

    private record Hook(
            long root,
            long table,
            String label,
            String what,
            String name,
            List<String> operations,
            List<String> functions,
            List<String> relations) {}

    private record Target(long root, String operation) {}

    private record Reason(String message, String hint) {}

    private final Transaction transaction;
    private final Links links;
    private final Map<Target, Reason> found = new LinkedHashMap<>();

    public Restrictions(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
    }

    public void refresh() {
        List<ForeignKey> keys = ForeignKeys.all(links);
        RoutineFacts facts = new RoutineFacts(links);
        new SteppedTriggers(links, facts, keys).store();
        findHooks(keys.stream().filter(ForeignKey::colocated).toList(), facts);
        followActions(keys);
        findKeyUpdates(keys);
        findForeign();
        links.asSystem(
                Server.CATALOG,
                STORE,
                column(entry -> Long.toString(entry.getKey().root)),
                column(entry -> entry.getKey().operation),
                column(entry -> entry.getValue().message),
                column(entry -> entry.getValue().hint));
    }

    /** Lets Howdah's own statements at a table, until the next {@link #refresh}. */
    public void lift(Table table) {
        links.asSystem(Server.CATALOG, """
                WITH unstepped AS (DELETE FROM howdah.stepped_write WHERE relation = $1::oid)
                DELETE FROM howdah.restriction WHERE relation = $1::oid
                """, table.id());
    }

    private void findHooks(List<ForeignKey> colocated, RoutineFacts facts) {
        for (Hook hook : links.lookUp(Hook.class, HOOKS)) {

            Reach reach = facts.reachOnWorker(hook.functions, hook.relations);
            reach.hazard()
                    .filter(hazard -> !hook.what.equals("trigger"))
                    .map(hazard -> "%s \"%s\" of \"%s\" %s".formatted(hook.what, hook.name, hook.label, hazard))
                    .ifPresent(message -> hook.operations.forEach(operation -> add(
                            hook.root,
                            hook.what.equals("policy") && !policiesApply(hook.table)
                                    ? operation + IF_FILTERED
                                    : operation,
                            new Reason(message, reach.remedy()))));
            if (hook.operations.contains("UPDATE") && reach.hazard().isEmpty()) {
                // It would run on the row's old worker, and look there for the rows of the new key.
                Reach local = facts.reach(hook.functions, hook.relations);
                if (local.dynamic() || !local.tables().isEmpty()) {
                    Reason reason = forKey("shard-local %s \"%s\"".formatted(hook.what, hook.name));
                    cascadingTo(hook.root, colocated).forEach(start -> add(start, "UPDATE KEY", reason));
                }
            }
        }
    }

    private boolean policiesApply(long table) {
        try {
            return transaction.attempt(() ->
                    RowSecurity.of(links, new Tables(links).require(table)).applies());
        } catch (SqlError e) {
            // Another transaction is renaming or dropping the table, and refreshes its restrictions.
            links.cancellation().check();
            return true;
        }
    }

    /** A foreign key's action writes the child, so what is refused there is refused where the action starts. */
    private void followActions(List<ForeignKey> keys) {
        int before;
        do {
            before = found.size();
            for (ForeignKey key : keys) {
                if (ForeignKey.writesChild(key.onDelete())) {
                    inherit(key, key.onDelete() == 'c' ? "DELETE" : "UPDATE", "DELETE");
                }
                if (ForeignKey.writesChild(key.onUpdate())) {
                    inherit(key, "UPDATE", "UPDATE");
                }
            }
        } while (found.size() > before);
    }

    private void inherit(ForeignKey key, String onChild, String onParent) {
        Reason reason = found.get(new Target(key.child().root(), onChild));
        if (reason != null) {
            add(key.parent().root(), onParent, reason);
        }
    }

    /** A key is updated on the row's old worker, along with all that cascades from it, and then those rows move. */
    private void findKeyUpdates(List<ForeignKey> keys) {
        List<ForeignKey> colocated = keys.stream().filter(ForeignKey::colocated).toList();
        for (Row constraint : links.fixedQuery(Server.CATALOG, IMMOVABLE)) {
            for (long start : cascadingTo(constraint.number(0), colocated)) {
                add(start, "UPDATE KEY", forKey(constraint.text(1)));
            }
        }
        for (ForeignKey key : colocated) {
            Reason reason = forKey("foreign key \"" + key.name() + "\"");
            add(key.child().root(), "UPDATE KEY", reason);
            // The child's new parent is on this worker only if the same cascade changed it.
            Set<Long> starts = cascadingTo(key.child().root(), colocated);
            starts.removeAll(cascadingTo(key.parent().root(), colocated));
            starts.forEach(start -> add(start, "UPDATE KEY", reason));
        }
    }

    /** The table, and those whose key updates cascade to it. */
    private static Set<Long> cascadingTo(long table, List<ForeignKey> keys) {
        Set<Long> tables = new HashSet<>(Set.of(table));
        int before;
        do {
            before = tables.size();
            for (ForeignKey key : keys) {
                if (ForeignKey.writesChild(key.onUpdate())
                        && tables.contains(key.child().root())) {
                    tables.add(key.parent().root());
                }
            }
        } while (tables.size() > before);
        return tables;
    }

    private void findForeign() {
        for (Table table :
                new Tables(links).where("c.oid IN (SELECT relation FROM howdah.placement WHERE kind = 'foreign')")) {
            Reason reason = new Reason(
                    "cannot write to foreign table \"" + table.label() + "\"", "Write to its segments directly.");
            List.of("INSERT", "UPDATE", "DELETE").forEach(operation -> add(table.oid(), operation, reason));
        }
    }

    /** Such an update is no error: the coordinator then fires its triggers and foreign keys. */
    private static Reason forKey(String what) {
        return new Reason(what + " must act where a row's new distribution key belongs", "");
    }

    private void add(long root, String operation, Reason reason) {
        found.putIfAbsent(new Target(root, operation), reason);
    }

    private String column(Function<Map.Entry<Target, Reason>, String> value) {
        return Quote.array(found.entrySet().stream().map(value).toList());
    }
}
