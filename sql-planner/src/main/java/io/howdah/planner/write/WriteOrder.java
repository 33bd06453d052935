package io.howdah.planner.write;

import io.howdah.model.ErrorFields;
import io.howdah.planner.Catalog;
import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where running a statement in stages would show. PostgreSQL fires cascades, checks and AFTER triggers once all of a
 * statement's writes are done, and calls functions row by row. Here each write is a statement of its own, whose values
 * are all computed first.
 */
public final class WriteOrder {
    /** @param columns those that an update sets; null for any */
    private record Change(
            long root, Operation operation, @Nullable Set<String> columns) {
        boolean alters(AfterEvents.End end, Operation orElse) {
            return end.root() == root
                    && (operation == orElse
                            || (operation == Operation.UPDATE
                                    && (columns == null || !Collections.disjoint(columns, end.columns()))));
        }
    }

    private final Catalog catalog;
    private final Contents contents;

    public WriteOrder(Catalog catalog, Contents contents) {
        this.catalog = catalog;
        this.contents = contents;
    }

    /** Refuses what would come out wrong. Returns the foreign keys whose violation may be false, with what to say then. */
    public Map<String, ErrorFields> check(Statement statement) {
        Map<String, ErrorFields> doubtful = new HashMap<>();
        List<Write> writes = contents.writes();
        if (writes.stream().filter(StatementEffects::stepsTriggers).count() > 1) {
            throw Refusals.tooEarly("a trigger that needs the cluster");
        }
        for (int i = 0; i < writes.size(); i++) {
            List<Write> later = writes.subList(i + 1, writes.size());
            Set<Change> all = withCascades(changes(writes.get(i)), later, doubtful);
            for (Write next : later) {
                all.forEach(change -> checkTriggers(change, next.target().relation()));
                all.forEach(change -> noteChecks(change, changes(next), doubtful));
            }
        }
        contents.calls().stream()
                .map(Expr.Call::routine)
                .filter(routine -> routine.stepped() && routine.reach().isVolatile())
                .distinct()
                .forEach(routine -> checkStepped(routine, statement, doubtful));
        return doubtful;
    }

    /** Its calls are all made between two of the statement's stages. */
    private void checkStepped(Routine routine, Statement statement, Map<String, ErrorFields> doubtful) {
        if (contents.writes().isEmpty() && !contents.locksRows()) {
            return;
        }
        AfterEvents.Tables used = catalog.usedByVolatile(routine);
        Set<Long> written = reached(used);
        List<Relation> held = new ArrayList<>();
        if (contents.locksRows()) {
            contents.tables().forEach(table -> held.add(table.relation()));
        }
        for (Write write : contents.writes()) {
            Relation target = write.target().relation();
            if (seesWrites(routine, target)
                    || written.stream()
                            .anyMatch(root -> catalog.triggers(root).any().contains(target.root()))) {
                if (contents.writes().size() > 1 || !(statement instanceof Write)) {
                    throw Refusals.ownRows(routine, target);
                }
                doubtful.put(Plan.OWN_ROWS, Refusals.ownRows(routine, target).fields());
            }
            if (changes(write).stream().anyMatch(change -> change.operation != Operation.INSERT)) {
                held.add(target);
            }
        }
        for (Relation table : held) {
            if (used.any() || written.contains(table.root())) {
                throw Refusals.sameRows(routine, table);
            }
        }
    }

    /** The tables that code may write, by itself or by what its writes set off. */
    private Set<Long> reached(AfterEvents.Tables used) {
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

    private Set<Change> withCascades(List<Change> own, List<Write> later, Map<String, ErrorFields> doubtful) {
        Set<Change> all = new HashSet<>(own);
        Deque<Change> pending = new ArrayDeque<>(own);
        pending.removeIf(change -> change.operation == Operation.INSERT);
        while (!pending.isEmpty()) {
            Change change = pending.remove();
            for (AfterEvents.Key key : catalog.foreignKeys(change.root).all()) {
                char action = action(key, change);
                if (!change.alters(key.parent(), Operation.DELETE) || !writesChild(key, change)) {
                    continue;
                }
                if (action == 'd' && key.childKey()) {
                    doubtful.put(key.name(), Refusals.defaultKey(key.name()).fields());
                }
                if (key.late()) {
                    continue;
                }
                for (Write next : later) {
                    if (next.target().relation().root() == key.child().root()) {
                        throw Refusals.tooEarly("foreign key \"" + key.name() + "\"");
                    }
                }
                Change cascade = action == 'c' && change.operation == Operation.DELETE
                        ? new Change(key.child().root(), Operation.DELETE, null)
                        : new Change(
                                key.child().root(),
                                Operation.UPDATE,
                                Set.copyOf(key.child().columns()));
                if (all.add(cascade)) {
                    pending.add(cascade);
                }
            }
        }
        return all;
    }

    private static char action(AfterEvents.Key key, Change onParent) {
        return onParent.operation == Operation.DELETE ? key.onDelete() : key.onUpdate();
    }

    private static boolean writesChild(AfterEvents.Key key, Change onParent) {
        return "cnd".indexOf(action(key, onParent)) >= 0;
    }

    /** The tables that a trigger writes have triggers of their own. */
    private void checkTriggers(Change change, Relation later) {
        Set<Long> seen = new HashSet<>();
        Deque<AfterEvents.Tables> pending = new ArrayDeque<>();
        pending.add(Objects.requireNonNull(catalog.triggers(change.root).after().get(change.operation)));
        while (!pending.isEmpty()) {
            AfterEvents.Tables used = pending.remove();
            if (used.contains(later.root())) {
                throw Refusals.tooEarly("a trigger that may use \"" + later.name() + "\"");
            }
            used.written().stream()
                    .filter(seen::add)
                    .forEach(root -> pending.add(catalog.triggers(root).any()));
        }
    }

    /** A check that fails early might have passed at the end. One that passes could miss a cascade that follows. */
    private void noteChecks(Change change, List<Change> later, Map<String, ErrorFields> doubtful) {
        for (AfterEvents.Key key : catalog.foreignKeys(change.root).all()) {
            boolean checked = change.alters(key.child(), Operation.INSERT)
                    || (change.alters(key.parent(), Operation.DELETE) && !key.late());
            if (change.alters(key.child(), Operation.INSERT)
                    && later.stream()
                            .anyMatch(next -> next.alters(key.parent(), Operation.DELETE) && writesChild(key, next))) {
                throw Refusals.tooEarly("foreign key \"" + key.name() + "\"");
            }
            if (checked
                    && later.stream()
                            .anyMatch(next -> next.alters(key.parent(), Operation.INSERT)
                                    || next.alters(key.child(), Operation.DELETE))) {
                doubtful.put(
                        key.name(),
                        Refusals.tooEarly("foreign key \"" + key.name() + "\"").fields());
            }
        }
    }

    private static List<Change> changes(Write write) {
        long root = write.target().relation().root();
        List<Change> changes = new ArrayList<>();
        if (StatementEffects.does(write, Write.Action.INSERT)) {
            changes.add(new Change(root, Operation.INSERT, null));
        }
        if (StatementEffects.does(write, Write.Action.DELETE)) {
            changes.add(new Change(root, Operation.DELETE, null));
        }
        if (!write.updates().isEmpty()) {
            changes.add(new Change(
                    root,
                    Operation.UPDATE,
                    write.updates().stream()
                            .flatMap(assignment -> assignment.fields().stream())
                            .map(field -> field.attribute().name())
                            .collect(Collectors.toSet())));
        }
        return changes;
    }

    private boolean seesWrites(Routine routine, Relation target) {
        AfterEvents.Tables used = catalog.usedByVolatile(routine);
        return used.contains(target.root())
                || catalog.triggers(target.root()).any().written().stream().anyMatch(used::contains);
    }

    private boolean usesSequence(Write write, Expr.Call call) {
        return switch (call.routine().reach()) {
            case SEQUENCE -> !(write instanceof Write.Insert && InsertPlanner.readsDrawn(call));
            case CATALOG_VOLATILE -> catalog.usedByVolatile(call.routine()).readsDrawn();
            default -> false;
        };
    }

    /** For a statement whose writes take their values from earlier stages. */
    public void checkCalls() {
        for (Write write : contents.writes()) {
            if (write instanceof Write.Insert insert && insert.hasOneRow()) {
                continue;
            }
            Relation target = write.target().relation();
            for (Expr.Call call : contents.calls()) {
                Place reach = call.routine().reach();
                if (reach == (target.isSharded() ? Place.SHARD_LOCAL : Place.CATALOG_VOLATILE)
                        && !(reach == Place.CATALOG_VOLATILE && call.routine().stepped())
                        && seesWrites(call.routine(), target)) {
                    throw Refusals.ownRows(call.routine(), target);
                }
            }
            if (Contents.of(write.returning()).calls().stream().anyMatch(call -> usesSequence(write, call))
                    && Contents.of(write.withReturning(List.of())).has(Place.SEQUENCE)) {
                throw Refusals.sequenceInReturning();
            }
        }
    }
}
