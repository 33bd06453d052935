package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Relation.Operation;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what decides whether, and how, the coordinator takes over a table's triggers. */
final class SteppingReader {
    /** With triggers off, PostgreSQL does not check a deferrable constraint. */
    private static final String TABLE = """
            WITH member AS (SELECT $1::oid AS oid UNION SELECT relid FROM pg_partition_tree($1::oid)),
            policy AS (
                SELECT polrelid, polcmd, polpermissive, polqual::text, polwithcheck::text FROM pg_policy
                WHERE polrelid IN (TABLE member) AND NOT starts_with(polname, 'howdah_') AND howdah.row_security_active(polrelid)
                  AND EXISTS (SELECT FROM unnest(polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END))
            SELECT ARRAY(SELECT unnest(ARRAY[operation, reason]) FROM howdah.stepped_write WHERE relation = $1::oid AND columns IS NULL),
                (SELECT min(conname) FROM pg_constraint WHERE conrelid IN (TABLE member) AND condeferrable AND contype IN ('p', 'u', 'x')
                 AND conindid NOT IN (SELECT index FROM howdah.global_index WHERE relation = conrelid)
                 AND (SELECT relkind FROM pg_class WHERE oid = conrelid) = 'r'),
                coalesce(
                    (SELECT 'temporal foreign key "' || min(conname) || '"' FROM pg_constraint
                     WHERE contype = 'f' AND conperiod AND (conrelid IN (TABLE member) OR confrelid IN (TABLE member))),
                    (SELECT 'rule "' || min(rulename) || '"' FROM pg_rewrite WHERE ev_class = $1::oid AND ev_type <> '1'),
                    (SELECT 'a table that inherits from it' FROM pg_inherits JOIN pg_class c ON c.oid = inhparent
                     WHERE inhparent = $1::oid AND relkind = 'r' LIMIT 1)),
                EXISTS (SELECT FROM policy WHERE polcmd <> '*' OR polqual IS DISTINCT FROM coalesce(polwithcheck, polqual)),
                EXISTS (
                    SELECT FROM policy p WHERE polcmd = CASE WHEN polpermissive THEN 'd' ELSE 'w' END::"char" AND NOT EXISTS (
                        SELECT FROM policy WHERE (polrelid, polpermissive, polqual) = (p.polrelid, p.polpermissive, p.polqual)
                          AND polcmd NOT IN (p.polcmd, 'r'))),
                ARRAY(SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[:indnkeyatts - 1])
                      WHERE indrelid IN (TABLE member) AND indisunique),
                EXISTS (SELECT FROM member, LATERAL (SELECT FROM howdah.global_index WHERE relation = member.oid OFFSET 0) g)
            """;

    private static final String SPANNING =
            "SELECT operation, reason, columns FROM howdah.stepped_write WHERE relation = $1::oid AND columns IS NOT NULL";

    /** @param reasons each after its operation */
    private record Stored(
            List<String> reasons,
            @Nullable String deferrable,
            @Nullable String obstacle,
            boolean policiesDiffer,
            boolean deletesMore,
            List<String> uniqueColumns,
            boolean hasGlobalIndex) {}

    private record Spanning(String operation, String reason, List<String> columns) {}

    private SteppingReader() {}

    static AfterEvents.Stepping read(Links links, long root) {
        Stored table = NeutralQuery.lookUp(links, Stored.class, TABLE, Long.toString(root))
                .getFirst();
        Map<Operation, String> reasons = new EnumMap<>(Operation.class);
        for (int i = 0; i < table.reasons.size(); i += 2) {
            reasons.put(Operation.valueOf(table.reasons.get(i)), table.reasons.get(i + 1));
        }
        Map<Operation, AfterEvents.Spanning> spanning = new EnumMap<>(Operation.class);
        for (Spanning row : links.lookUp(Spanning.class, SPANNING, Long.toString(root))) {
            spanning.put(
                    Operation.valueOf(row.operation), new AfterEvents.Spanning(row.reason, Set.copyOf(row.columns)));
        }
        Map<Operation, String> obstacles = new EnumMap<>(Operation.class);
        for (Operation operation : List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE)) {
            if (table.obstacle != null) {
                obstacles.put(operation, table.obstacle);
            } else if (table.deferrable != null && operation != Operation.DELETE) {
                obstacles.put(operation, "deferrable constraint \"" + table.deferrable + "\"");
            }
        }
        RoutineFacts facts = new RoutineFacts(links);
        Set<Operation> beforeRow = EnumSet.noneOf(Operation.class);
        Set<Operation> beforeStatement = EnumSet.noneOf(Operation.class);
        boolean readsDepth = false;
        List<StoredTrigger> triggers = StoredTrigger.under(links, root);
        for (StoredTrigger trigger : triggers) {
            Reach reach = facts.reach(List.of(trigger.function()), List.of());
            readsDepth |= trigger.readsDepth() || reach.traits().contains(Reach.Trait.READS_DEPTH);
            if (!trigger.isAfter()) {
                (trigger.isForRows() ? beforeRow : beforeStatement).addAll(trigger.statements());
            }
            obstacle(trigger, reach)
                    .ifPresent(fault -> trigger.statements()
                            .forEach(operation ->
                                    obstacles.putIfAbsent(operation, "trigger \"" + trigger.name() + "\" " + fault)));
        }
        return new AfterEvents.Stepping(
                triggers.stream().map(StoredTrigger::name).distinct().toList(),
                reasons,
                beforeRow,
                beforeStatement,
                readsDepth,
                obstacles,
                table.policiesDiffer,
                table.deletesMore,
                Set.copyOf(table.uniqueColumns),
                spanning,
                table.hasGlobalIndex);
    }

    private static Optional<String> obstacle(StoredTrigger trigger, Reach reach) {
        if (trigger.enabled() != 'O') {
            return Optional.of("enabled for replicas");
        }
        if (!trigger.language().equals("plpgsql")) {
            return Optional.of("in another language than PL/pgSQL").filter(fault -> !trigger.isCompiledFilter());
        }
        if (trigger.borrowsRights()) {
            return Optional.of("with another role's rights");
        }
        return Optional.of("with a function that reads tables and is not VOLATILE")
                .filter(fault -> trigger.volatility() != 'v'
                        && (reach.dynamic() || !reach.roots().isEmpty()));
    }
}
