package io.howdah.sql.tree;

import io.howdah.sql.tree.Relation.Operation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL does when a statement has written a table. Each table goes by the OID of its partition root. */
public interface AfterEvents {
    /**
     * What some code uses.
     *
     * @param any whether it may be any table
     * @param readsDrawn whether it calls currval or lastval
     */
    record Tables(Set<Long> roots, Set<Long> written, boolean any, boolean readsDrawn) {
        public static final Tables NONE = new Tables(Set.of(), Set.of(), false, false);

        public boolean contains(long root) {
            return any || roots.contains(root);
        }
    }

    /**
     * @param after the tables that its AFTER triggers may use, unless they are deferred
     * @param any those that any of its triggers may
     */
    record Triggers(Map<Operation, Tables> after, Tables any) {}

    /**
     * What decides whether, and how, the coordinator takes over a table's triggers.
     *
     * @param names those of its triggers
     * @param reasons why it must, for each operation
     * @param beforeRow the operations with a BEFORE or INSTEAD OF trigger for each row
     * @param readsDepth whether a trigger calls {@code pg_trigger_depth()}
     * @param obstacles why it cannot
     * @param policiesDiffer whether row-level security may let a row be written and not read, or the reverse
     * @param deletesMore whether it may let a row be deleted and not updated
     * @param uniqueColumns those that a foreign key could refer to
     * @param spanning the operations that may meet a key which spans servers
     */
    record Stepping(
            List<String> names,
            Map<Operation, String> reasons,
            Set<Operation> beforeRow,
            Set<Operation> beforeStatement,
            boolean readsDepth,
            Map<Operation, String> obstacles,
            boolean policiesDiffer,
            boolean deletesMore,
            Set<String> uniqueColumns,
            Map<Operation, Spanning> spanning,
            boolean hasGlobalIndex) {}

    /** @param columns an UPDATE meets the key only if it assigns to one of these */
    record Spanning(String reason, Set<String> columns) {}

    record Checks(List<Check> all) {}

    /**
     * A foreign key that a table's new rows must meet.
     *
     * @param spans whether no worker enforces it
     * @param nearby null unless the statement that inserts a row may lock a parent with the same distribution key
     */
    record Check(
            long key,
            boolean spans,
            boolean deferrable,
            @Nullable Parent nearby) {}

    record Parent(String schema, String name, List<Pair> columns) {}

    /** @param comparison a format for the parent's value and the child's */
    record Pair(String parent, String child, String comparison) {}

    record Keys(List<Key> all) {}

    /**
     * An enforced foreign key. Its actions are as in {@code pg_constraint}.
     *
     * @param late whether its parent is a reference table and its child distributed, so that it acts last in any case
     * @param childKey whether the child's distribution column is among its columns
     * @param clearsKey whether that is among those which ON DELETE may set
     */
    record Key(
            String name,
            End child,
            End parent,
            char onDelete,
            char onUpdate,
            boolean late,
            boolean childKey,
            boolean clearsKey) {}

    record End(long root, List<String> columns) {}
}
