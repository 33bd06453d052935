package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.schema.constraint.ForeignKeys;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.GlobalKey;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads what the planner needs to know of a table's foreign keys and global indexes. */
final class KeyReader {
    private static final String KEYS = """
            SELECT DISTINCT conname, child, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)),
                parent, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
                confdeltype, confupdtype, (c.colocation_group IS NOT NULL AND p.kind = 'reference') IS TRUE,
                (c.key_column = ANY (conkey)) IS TRUE, (c.key_column = ANY (coalesce(confdelsetcols, conkey))) IS TRUE
            FROM pg_constraint
            CROSS JOIN LATERAL (VALUES (coalesce(pg_partition_root(conrelid)::oid, conrelid),
                coalesce(pg_partition_root(confrelid)::oid, confrelid))) ends (child, parent)
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = conrelid OFFSET 0) c ON true
            LEFT JOIN howdah.placement p ON p.relation = parent
            WHERE contype = 'f' AND conenforced AND $1::oid IN (child, parent)
            """;

    /** A lock that comes early would show with a deferred key, and a policy must not run for a check. */
    private static final String NEARBY = """
            SELECT k.oid, ROW(nspname, relname, ARRAY(
                SELECT ROW((SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (confrelid, parent)),
                    (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (conrelid, child)), howdah.comparison(operator))
                FROM unnest(confkey, conkey, conpfeqop) pair (parent, child, operator)))
            FROM pg_constraint k JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace n ON n.oid = relnamespace,
                LATERAL (SELECT * FROM howdah.placed_table WHERE relation = conrelid OFFSET 0) own,
                LATERAL (SELECT * FROM howdah.placed_table WHERE relation = confrelid OFFSET 0) other
            WHERE contype = 'f' AND conrelid = $1::oid AND NOT condeferrable AND NOT conperiod AND NOT howdah.row_security_active(p.oid)
              AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(p.oid, 'SELECT') AND has_any_column_privilege(p.oid, 'UPDATE')
              AND own.kind = 'hashed' AND other.kind = 'hashed' AND own.colocation_group = other.colocation_group
            """;

    private KeyReader() {}

    static AfterEvents.Keys foreignKeys(Links links, long root) {
        record Key(
                String name,
                long child,
                List<String> referring,
                long parent,
                List<String> referred,
                char onDelete,
                char onUpdate,
                boolean toReference,
                boolean hasKey,
                boolean clearsKey) {}
        return new AfterEvents.Keys(NeutralQuery.lookUp(links, Key.class, KEYS, Long.toString(root)).stream()
                .map(key -> new AfterEvents.Key(
                        key.name,
                        new AfterEvents.End(key.child, key.referring),
                        new AfterEvents.End(key.parent, key.referred),
                        key.onDelete,
                        key.onUpdate,
                        key.toReference,
                        key.hasKey,
                        key.clearsKey))
                .toList());
    }

    static AfterEvents.Checks checks(Links links, long root) {
        record Nearby(long key, AfterEvents.Parent parent) {}
        Map<Long, AfterEvents.Parent> nearby =
                NeutralQuery.lookUp(links, Nearby.class, NEARBY, Long.toString(root)).stream()
                        .collect(Collectors.toMap(Nearby::key, Nearby::parent));
        return new AfterEvents.Checks(
                ForeignKeys.around(links, new Tables(links).tree(new Tables(links).require(root))).stream()
                        .filter(key -> key.child().root() == root)
                        .map(key ->
                                new AfterEvents.Check(key.oid(), key.spans(), key.deferrable(), nearby.get(key.oid())))
                        .toList());
    }

    /** Where each part is hashed, the type's own equality is the index's. */
    static GlobalKey.All globalKeys(Links links, long table) {
        return new GlobalKey.All(GlobalIndex.of(links, table).stream()
                .filter(index -> index.isBuilt()
                        && index.home() != null
                        && index.parts().stream().allMatch(GlobalIndex.Part::hashed))
                .map(index -> new GlobalKey(
                        index.name(),
                        RelationReader.read(links, GlobalIndex.SCHEMA, index.claims(), ""),
                        links.as(
                                new Tables(links).require(table).owner(),
                                () -> Canonical.of(
                                        links,
                                        "SELECT %s FROM %s WHERE %s"
                                                .formatted(
                                                        index.list((part, column) -> part.expression(), ", "),
                                                        Quote.name(index.schemaName(), index.tableName()),
                                                        index.predicate()))),
                        index.parts().stream().map(GlobalIndex.Part::keyType).toList()))
                .toList());
    }
}
