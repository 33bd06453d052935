package io.howdah.coordinator.session.trigger;

import com.google.common.collect.Lists;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.RecordText;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table, a partition or a view, with its own triggers. Rows are text.
 *
 * @param actions its AFTER triggers and foreign keys, in the order in which they fire
 * @param findPartition a query for the name of the partition that the row {@code $1} belongs in; empty if no trigger or key needs that
 */
record TableTriggers(
        Shape shape,
        List<UserTrigger> triggers,
        List<AfterAction> actions,
        List<GlobalIndex> indexes,
        String findPartition) {
    private static final String SHAPE = """
            SELECT c.oid, pg_catalog.format('%I.%I', nspname, relname), nspname, relname, reltype, typarray, root.oid, root.name,
                relkind = 'p', a.names, a.generated, howdah.is_filtered(c.oid, pg_catalog.pg_get_userbyid(c.relowner)), howdah.actor(c.relowner),
                EXISTS (SELECT FROM howdah.stepped_write WHERE relation = root.oid AND columns IS NOT NULL)
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            JOIN pg_catalog.pg_type t ON t.oid = reltype,
                LATERAL (SELECT r.oid, r.relname FROM pg_catalog.pg_class r
                         WHERE r.oid = coalesce(pg_catalog.pg_partition_root(c.oid), c.oid)) root (oid, name),
                LATERAL (SELECT pg_catalog.array_agg(attname ORDER BY attnum), pg_catalog.array_agg(attgenerated::text ORDER BY attnum)
                         FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a (names, generated)
            WHERE c.oid = pg_catalog.to_regclass($1)
            """;

    private static final String PARTITIONS = """
            SELECT format('SELECT CASE WHEN false THEN NULL %s END FROM pg_catalog.unnest(ARRAY[$1::%s])',
                string_agg(format('WHEN %s THEN %L', coalesce(pg_get_partition_constraintdef(relid), 'true'), relid), ' '), $1::oid::regclass)
            FROM pg_partition_tree($1::oid) WHERE isleaf
            """;

    /**
     * @param generated for each column, as in {@code pg_attribute}
     * @param filtered whether policies apply to its owner
     * @param spans whether a write to it may meet a key that spans servers
     */
    record Shape(
            long oid,
            String sql,
            String schema,
            String name,
            long rowType,
            long arrayType,
            long root,
            String rootName,
            boolean partitioned,
            List<String> columns,
            List<String> generated,
            boolean filtered,
            String owner,
            boolean spans) {}

    static TableTriggers read(Links links, String name) {
        // The table may stand behind a view, in a schema that the role cannot use.
        String finder =
                name.matches("(?s)\"(?!pg_temp).*\"[.]\".*") ? links.session().tokensRole() : "";
        Shape shape = links.as(finder, () -> links.lookUp(Shape.class, SHAPE, name)).stream()
                .findFirst()
                .orElseThrow(() -> new SqlError(SqlState.UNDEFINED_TABLE, "relation " + name + " does not exist"));
        List<StoredTrigger> inTree = StoredTrigger.under(links, shape.root);
        List<UserTrigger> triggers = inTree.stream()
                .filter(trigger -> trigger.table() == shape.oid)
                .map(trigger -> UserTrigger.of(links, trigger))
                .toList();
        List<AfterAction> actions = new ArrayList<>(KeyLink.around(links, shape.oid));
        triggers.stream().filter(trigger -> trigger.stored().isAfter()).forEach(actions::add);
        List<GlobalIndex> indexes = shape.spans ? GlobalIndex.of(links, shape.oid) : List.of();
        indexes.stream().filter(GlobalIndex::deferrable).map(DeferrableKey::new).forEach(actions::add);
        actions.sort(Comparator.comparing(AfterAction::triggerName));
        boolean routes = shape.partitioned
                && (shape.spans || inTree.stream().anyMatch(trigger -> trigger.isForRows() && !trigger.isAfter()));
        return new TableTriggers(
                shape,
                triggers,
                List.copyOf(actions),
                indexes,
                routes
                        ? NeutralQuery.row(links, PARTITIONS, Long.toString(shape.oid))
                                .text(0)
                        : "");
    }

    /** Null if there is none, or if nothing needs to know. */
    @Nullable
    TableTriggers partitionFor(String row, SessionTriggers session) {
        if (findPartition.isEmpty()) {
            return shape.partitioned ? null : this;
        }
        String name = session.evaluate(findPartition, List.of(row));
        return name == null ? null : session.table(name);
    }

    /** BEFORE or INSTEAD OF. */
    List<UserTrigger> before(Operation operation, boolean forRows, Set<String> updated) {
        return triggers.stream()
                .filter(trigger -> !trigger.stored().isAfter()
                        && trigger.stored().isForRows() == forRows
                        && trigger.firesOn(operation, updated))
                .toList();
    }

    /** A row of another table of the same partition tree, whose columns may be in another order. */
    String from(TableTriggers other, String row) {
        return other.shape.columns.equals(shape.columns) ? row : RecordText.of(other.values(row, shape.columns));
    }

    List<@Nullable String> values(String row, List<String> columns) {
        List<@Nullable String> fields = RecordText.fields(row);
        return new ArrayList<>(Lists.transform(columns, column -> fields.get(shape.columns.indexOf(column))));
    }

    /** A trigger sees no virtual column, and before the write no stored one either. */
    String withoutGenerated(String row, boolean stored) {
        if (!shape.generated.contains("v") && !(stored && shape.generated.contains("s"))) {
            return row;
        }
        List<@Nullable String> fields = RecordText.fields(row);
        for (int i = 0; i < fields.size(); i++) {
            String kind = shape.generated.get(i);
            if (kind.equals("v") || (stored && kind.equals("s"))) {
                fields.set(i, null);
            }
        }
        return RecordText.of(fields);
    }
}
