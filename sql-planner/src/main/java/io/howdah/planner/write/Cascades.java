package io.howdah.planner.write;

import io.howdah.planner.Catalog;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that one write may change, by itself and through foreign keys.
 *
 * @param actions the foreign keys that act, each with the change of its parent
 */
record Cascades(Set<Change> changes, List<Action> actions) {
    /** @param columns those that an update sets */
    record Change(long root, Operation operation, Set<String> columns) {
        boolean alters(AfterEvents.End end, Operation orElse) {
            return end.root() == root
                    && (operation == orElse
                            || (operation == Operation.UPDATE && !Collections.disjoint(columns, end.columns())));
        }
    }

    record Action(AfterEvents.Key key, Change onParent) {
        /** As in {@code pg_constraint}. */
        char kind() {
            return onParent.operation == Operation.DELETE ? key.onDelete() : key.onUpdate();
        }

        boolean writesChild() {
            return onParent.alters(key.parent(), Operation.DELETE) && "cnd".indexOf(kind()) >= 0;
        }

        /** Whether it may give a child another distribution key, other than by following a parent that moves too. */
        boolean movesChild() {
            return onParent.operation == Operation.DELETE
                    ? kind() != 'c' && key.clearsKey()
                    : key.childKey() && (kind() != 'c' || key.late());
        }

        Change onChild() {
            return kind() == 'c' && onParent.operation == Operation.DELETE
                    ? new Change(key.child().root(), Operation.DELETE, Set.of())
                    : new Change(
                            key.child().root(),
                            Operation.UPDATE,
                            Set.copyOf(key.child().columns()));
        }
    }

    static List<Change> own(Write write) {
        return write.operations().stream()
                .map(operation -> new Change(write.target().relation().root(), operation, write.updatedColumns()))
                .toList();
    }

    static Cascades of(Write write, Catalog catalog) {
        Set<Change> changes = new LinkedHashSet<>(own(write));
        List<Action> actions = new ArrayList<>();
        Deque<Change> pending = new ArrayDeque<>(changes);
        pending.removeIf(change -> change.operation == Operation.INSERT);
        while (!pending.isEmpty()) {
            Change change = pending.remove();
            for (AfterEvents.Key key : catalog.foreignKeys(change.root).all()) {
                Action action = new Action(key, change);
                if (action.writesChild() && actions.add(action) && changes.add(action.onChild())) {
                    pending.add(action.onChild());
                }
            }
        }
        return new Cascades(changes, actions);
    }

    /** The tables that code may write, by itself or by what its writes set off. */
    static Set<Long> reached(AfterEvents.Tables used, Catalog catalog) {
        Set<Long> reached = new HashSet<>(used.written());
        Deque<Long> pending = new ArrayDeque<>(reached);
        while (!pending.isEmpty()) {
            long root = pending.remove();
            Stream<Long> children = catalog.foreignKeys(root).all().stream()
                    .filter(key -> key.parent().root() == root
                            && ("cnd".indexOf(key.onDelete()) >= 0 || "cnd".indexOf(key.onUpdate()) >= 0))
                    .map(key -> key.child().root());
            Stream.concat(children, catalog.triggers(root).any().written().stream())
                    .filter(reached::add)
                    .forEach(pending::add);
        }
        return reached;
    }
}
