package io.howdah.planner.write;

import io.howdah.planner.Catalog;
import io.howdah.planner.write.Cascades.Change;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Write;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds where it would show that each write of a WITH is a statement of its own. PostgreSQL fires cascades, checks and AFTER
 * triggers once all of them are done.
 */
final class WriteOrder {
    private final Catalog catalog;

    WriteOrder(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Something that would act too early. */
    Optional<String> early(List<Write> writes) {
        return IntStream.range(0, writes.size())
                .boxed()
                .flatMap(i ->
                        writes.subList(i + 1, writes.size()).stream().flatMap(later -> early(writes.get(i), later)))
                .findFirst();
    }

    private Stream<String> early(Write first, Write later) {
        Cascades cascades = Cascades.of(first, catalog);
        Relation table = later.target().relation();
        Stream<AfterEvents.Key> acting = cascades.actions().stream()
                .map(Cascades.Action::key)
                .filter(key -> !key.late() && key.child().root() == table.root());
        Stream<AfterEvents.Key> checking = cascades.changes().stream()
                .flatMap(change -> catalog.foreignKeys(change.root()).all().stream()
                        .filter(key -> checksEarly(key, change, Cascades.own(later))));
        return Stream.concat(
                Stream.concat(acting, checking).map(key -> "foreign key \"" + key.name() + "\""),
                cascades.changes().stream()
                        .filter(change -> triggersUse(change, table))
                        .map(change -> "a trigger that may use \"" + table.name() + "\""));
    }

    /** The tables that a trigger writes have triggers of their own. */
    private boolean triggersUse(Change change, Relation later) {
        Set<Long> seen = new HashSet<>();
        Deque<AfterEvents.Tables> pending = new ArrayDeque<>();
        pending.add(
                Objects.requireNonNull(catalog.triggers(change.root()).after().get(change.operation())));
        while (!pending.isEmpty()) {
            AfterEvents.Tables used = pending.remove();
            if (used.contains(later.root())) {
                return true;
            }
            used.written().stream()
                    .filter(seen::add)
                    .forEach(root -> pending.add(catalog.triggers(root).any()));
        }
        return false;
    }

    /** A check that fails early might have passed at the end. One that passes could miss a cascade that follows. */
    private static boolean checksEarly(AfterEvents.Key key, Change change, List<Change> later) {
        boolean ofChild = change.alters(key.child(), Operation.INSERT);
        boolean checked = ofChild || (change.alters(key.parent(), Operation.DELETE) && !key.late());
        return later.stream()
                .anyMatch(next -> (ofChild && new Cascades.Action(key, next).writesChild())
                        || (checked
                                && (next.alters(key.parent(), Operation.INSERT)
                                        || next.alters(key.child(), Operation.DELETE))));
    }
}
