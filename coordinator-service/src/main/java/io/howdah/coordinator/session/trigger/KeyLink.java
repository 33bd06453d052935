package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.sql.tree.Relation.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key, as one of its two tables sees it.
 *
 * @param onChild whether that is the referring one
 * @param child as it stands in a FROM clause, like {@code parent}
 * @param childFiltered whether policies apply to its owner, like {@code parentFiltered}
 * @param operators formats that compare a parent's value with a child's
 * @param cleared the columns that ON DELETE sets
 * @param onUpdate as in {@code pg_constraint}, like {@code onDelete}
 */
record KeyLink(
        String oid,
        String triggerName,
        boolean onChild,
        String name,
        long schema,
        boolean isDeferrable,
        boolean initiallyDeferred,
        boolean matchFull,
        char onUpdate,
        char onDelete,
        long childOid,
        String child,
        String childName,
        boolean childFiltered,
        String childOwner,
        List<String> childColumns,
        List<String> childTypes,
        long parentOid,
        String parent,
        String parentName,
        boolean parentFiltered,
        String parentOwner,
        List<String> parentColumns,
        List<String> parentTypes,
        List<String> operators,
        List<String> childOperators,
        List<String> parentOperators,
        List<String> cleared)
        implements AfterAction {
    private static final String END = """
            %1$s.oid, CASE WHEN %1$s.relkind = 'p' THEN '' ELSE 'ONLY ' END || %1$s.oid::regclass::text,
            CASE WHEN %3$s THEN (SELECT relname FROM pg_class WHERE oid = $1::oid) ELSE %1$s.relname END,
            howdah.is_filtered(%1$s.oid, pg_get_userbyid(%1$s.relowner)), howdah.actor(%1$s.relowner),
            ARRAY(SELECT attname FROM unnest(%2$s) WITH ORDINALITY k (attnum, n) JOIN pg_attribute USING (attnum)
                  WHERE attrelid = %1$s.oid ORDER BY n),
            ARRAY(SELECT format_type(pg_basetype(atttypid), -1) FROM unnest(%2$s) WITH ORDINALITY k (attnum, n)
                  JOIN pg_attribute USING (attnum) WHERE attrelid = %1$s.oid ORDER BY n)""";

    private static final String OPERATORS =
            "ARRAY(SELECT howdah.comparison(operator) FROM unnest(%s) WITH ORDINALITY k (operator, n) ORDER BY n)";

    private static final String AROUND = """
            WITH own AS (SELECT $1::oid AS oid UNION SELECT relid FROM pg_partition_ancestors($1::oid))
            SELECT k.oid, concat('RI_ConstraintTrigger_', CASE WHEN on_child THEN 'c_' ELSE 'a_' END, k.oid), on_child, conname,
                connamespace, condeferrable, condeferred, confmatchtype = 'f', confupdtype, confdeltype, %s, %s, %s, %s, %s,
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (coalesce(confdelsetcols, conkey)))
            FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_class p ON p.oid = confrelid,
                (VALUES (true), (false)) side (on_child)
            WHERE contype = 'f' AND conenforced AND conparentid = 0
              AND CASE WHEN on_child THEN conrelid ELSE confrelid END IN (TABLE own)
            """.formatted(
                    END.formatted("c", "conkey", "on_child"),
                    END.formatted("p", "confkey", "NOT on_child"),
                    OPERATORS.formatted("conpfeqop"),
                    OPERATORS.formatted("conffeqop"),
                    OPERATORS.formatted("conppeqop"));

    /** Those of a table, and of the partitioned tables above it. */
    static List<KeyLink> around(Links links, long table) {
        return NeutralQuery.lookUp(links, KeyLink.class, AROUND, Long.toString(table));
    }

    char action(Operation onParent) {
        return onParent == Operation.DELETE ? onDelete : onUpdate;
    }

    /** Those of the table that sees it. */
    List<String> ownColumns() {
        return onChild ? childColumns : parentColumns;
    }

    @Override
    public @Nullable Deferrable deferrable(Operation operation) {
        return isDeferrable && (onChild || action(operation) == 'a')
                ? new Deferrable(schema, name, initiallyDeferred)
                : null;
    }
}
