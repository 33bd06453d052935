package io.howdah.coordinator.routine;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.sql.tree.Relation.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of the users' triggers that is not disabled, as the catalog has it.
 *
 * @param root that of its table's partition tree
 * @param kind its table's, as in {@code pg_class}
 * @param placement its table's; null if that is local
 * @param type as in {@code pg_trigger}, like {@code enabled}
 * @param conditions the functions of its WHEN clause
 * @param borrowsRights whether its function runs as a role that Howdah cannot act as
 * @param declared whether its function was declared shard-local
 * @param key its table's distribution column
 * @param group its table's colocation group, or 0
 * @param readsDepth whether its WHEN clause calls {@code pg_trigger_depth()}
 */
public record StoredTrigger(
        long oid,
        String name,
        long table,
        String tableName,
        long root,
        char kind,
        @Nullable String placement,
        boolean partitioned,
        int type,
        char enabled,
        String function,
        String functionName,
        String language,
        char volatility,
        String body,
        boolean borrowsRights,
        boolean declared,
        List<String> conditions,
        boolean deferrable,
        boolean initiallyDeferred,
        @Nullable String oldTable,
        @Nullable String newTable,
        @Nullable String key,
        long rowType,
        int group,
        boolean readsDepth) {
    private static final String SELECT = """
            SELECT t.oid, tgname, tgrelid, c.relname, coalesce(pg_partition_root(tgrelid)::oid, tgrelid), c.relkind, p.kind,
                c.relispartition OR c.relkind = 'p', tgtype, tgenabled, tgfoid, proname, lanname, provolatile, prosrc,
                prosecdef AND howdah.actor(proowner) = '', tgfoid IN (SELECT function FROM howdah.shard_local),
                array_remove(ARRAY(SELECT %s FROM pg_depend WHERE (classid, objid) = (t.tableoid, t.oid) AND refobjid <> tgfoid), NULL),
                tgdeferrable, tginitdeferred, tgoldtable, tgnewtable, p.key_name, c.reltype, coalesce(p.colocation_group, 0),
                tgqual::text ~ (':funcid ' || 'pg_trigger_depth'::regproc::oid || ' ')
            FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid JOIN pg_proc f ON f.oid = tgfoid JOIN pg_language l ON l.oid = prolang
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = tgrelid OFFSET 0) p ON true
            WHERE NOT tgisinternal AND tgenabled <> 'D' AND NOT starts_with(tgname, 'howdah_') AND %%s
            ORDER BY tgname COLLATE "C", tgrelid
            """.formatted(ReachFinder.FUNCTION_USED);

    /** On all tables and views but temporary ones. */
    public static List<StoredTrigger> all(Links links) {
        return links.lookUp(StoredTrigger.class, SELECT.formatted("c.relpersistence <> 't'"));
    }

    /** On a table and its partitions, in the order in which they fire. */
    public static List<StoredTrigger> under(Links links, long root) {
        return NeutralQuery.lookUp(
                links,
                StoredTrigger.class,
                SELECT.formatted("coalesce(pg_partition_root(tgrelid)::oid, tgrelid) = $1::oid"),
                Long.toString(root));
    }

    public boolean isForRows() {
        return (type & 1) != 0;
    }

    public boolean isAfter() {
        return (type & 66) == 0;
    }

    public boolean isInstead() {
        return (type & 64) != 0;
    }

    public boolean isOnWorkers() {
        return "hashed".equals(placement) || "random".equals(placement);
    }

    /** Whether it must see all that a statement does. */
    public boolean spansStatement() {
        return !isForRows() || oldTable != null || newTable != null;
    }

    public boolean firesOn(Operation operation) {
        int bit = switch (operation) {
            case INSERT -> 4;
            case DELETE -> 8;
            case UPDATE -> 16;
            case TRUNCATE -> 32;
            default -> 0;
        };
        return (type & bit) != 0;
    }

    /** Those of the statements that may fire it. An update that moves a row between partitions deletes and inserts it. */
    public List<Operation> statements() {
        boolean onMove = partitioned && isForRows();
        return Stream.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE)
                .filter(operation -> firesOn(operation) || (onMove && operation == Operation.UPDATE))
                .toList();
    }

    /** Whether it is one of PostgreSQL's own, which compute a new row and use no table. */
    public boolean isCompiledFilter() {
        return language.matches("c|internal")
                && isForRows()
                && !isAfter()
                && !firesOn(Operation.DELETE)
                && functionName.matches(
                        "tsvector_update_trigger(_column)?|suppress_redundant_updates_trigger|moddatetime|insert_username|autoinc");
    }

    public String describe() {
        return "trigger \"%s\" of \"%s\"".formatted(name, tableName);
    }
}
