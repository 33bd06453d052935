package io.howdah.planner.write;

import io.howdah.model.ErrorFields;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.planner.PlannerOptions;
import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Write;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a statement does besides returning rows, and refuses what its tables do not allow. */
public final class StatementEffects {
    private StatementEffects() {}

    /** @param steps whether the coordinator makes the calls that need the cluster */
    public static Plan.Effects of(
            Contents contents, PlannerOptions options, Map<String, ErrorFields> refusals, boolean steps) {
        List<Relation> onCatalog = contents.writes().stream()
                .map(write -> write.target().relation())
                .filter(target -> !target.isSharded())
                .toList();
        // PostgreSQL lets a read-only transaction write temporary tables, so the catalog judges its own.
        String command = contents.writes().stream()
                .filter(write -> write.target().relation().isSharded())
                .map(Write::command)
                .findFirst()
                .orElse(
                        contents.locksRows()
                                        && contents.tables().stream()
                                                .anyMatch(table ->
                                                        table.relation().isSharded())
                                ? "SELECT FOR UPDATE"
                                : "");
        boolean readsCatalog =
                contents.tables().stream().anyMatch(table -> !table.relation().isSharded());
        // A local view, a default or a check may call functions that the statement does not show.
        boolean hidesCalls = !onCatalog.isEmpty()
                || contents.tables().stream().anyMatch(table -> table.relation().opaque());
        // A stepped function's statements each answer for themselves.
        boolean runsUserCode = contents.calls().stream()
                        .anyMatch(call -> call.routine().reach() == Place.CATALOG_VOLATILE
                                && !call.routine().stepped())
                || (contents.has(Place.CATALOG_VOLATILE) && !(steps && contents.hasSteppedCalls()))
                || onCatalog.stream().anyMatch(target -> target.hasTriggers() || target.opaque())
                || (hidesCalls && options.hasVolatileFunctions());
        return new Plan.Effects(
                command,
                !onCatalog.isEmpty() || runsUserCode || (contents.locksRows() && readsCatalog),
                onCatalog.stream().anyMatch(target -> target.placement() instanceof Placement.Reference),
                onCatalog.stream().anyMatch(Relation::hasTriggers),
                contents.writes().stream().anyMatch(StatementEffects::stepsTriggers),
                contents.has(Place.SEQUENCE) || hidesCalls,
                runsUserCode,
                Stream.concat(
                                contents.tables().stream(),
                                contents.writes().stream()
                                        .map(write -> write.target().table()))
                        .map(From.Table::relation)
                        .filter(Relation::unlogged)
                        .map(Relation::sql)
                        .distinct()
                        .toList(),
                lockedReferences(contents),
                refusals);
    }

    /** Only FOR UPDATE conflicts with a foreign key's check. A lock on a subquery is one on its tables. */
    private static Map<Long, Boolean> lockedReferences(Contents contents) {
        Map<Long, Boolean> locked = new TreeMap<>();
        for (Query.Select block : contents.blocks()) {
            for (Query.Lock lock : block.locks()) {
                if (lock.strength().equals("UPDATE") && block.from() != null) {
                    Contents.leaves(block.from()).stream()
                            .filter(leaf -> leaf.alias().equals(lock.alias()))
                            .flatMap(leaf -> Contents.of(leaf).tables().stream())
                            .map(From.Table::relation)
                            .filter(table -> table.placement() instanceof Placement.Reference)
                            .forEach(table ->
                                    locked.put(table.root(), lock.waiting().equals("NOWAIT")));
                }
            }
        }
        return locked;
    }

    public static void enforceRestrictions(Contents contents) {
        contents.tables().forEach(table -> enforce(table.relation(), Operation.SELECT));
        for (Write write : contents.writes()) {
            Relation target = write.target().relation();
            if (does(write, Write.Action.INSERT)) {
                enforce(target, Operation.INSERT);
            }
            if (does(write, Write.Action.DELETE)) {
                enforce(target, Operation.DELETE);
            }
            if (!write.updates().isEmpty()) {
                enforce(target, Operation.UPDATE);
            }
        }
    }

    /** The error for a key that the statement may change, and must not; null if there is none. */
    public static @Nullable ErrorFields keyRefusal(Contents contents) {
        return contents.writes().stream()
                .filter(WritePlanner::changesKey)
                .map(write -> write instanceof Write.Insert
                        ? Refusals.keyChangeOnConflict(write.target().relation())
                                .fields()
                        : write.target().relation().restrictions().get(Operation.UPDATE_KEY))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    static boolean stepsTriggers(Write write) {
        Set<Operation> stepped = write.target().relation().steppedAfter();
        return (stepped.contains(Operation.INSERT) && does(write, Write.Action.INSERT))
                || (stepped.contains(Operation.DELETE) && does(write, Write.Action.DELETE))
                || (stepped.contains(Operation.UPDATE) && !write.updates().isEmpty());
    }

    static boolean does(Write write, Write.Action action) {
        return write instanceof Write.Merge merge
                ? merge.whens().stream().anyMatch(when -> when.action() == action)
                : write.command().equals(action.name());
    }

    static void enforce(Relation relation, Operation operation) {
        ErrorFields refusal = relation.restrictions().get(operation);
        if (refusal != null) {
            throw new SqlError(refusal);
        }
    }
}
