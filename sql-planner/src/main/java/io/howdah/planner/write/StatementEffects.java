package io.howdah.planner.write;

import io.howdah.model.ErrorFields;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.PlannerOptions;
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
import java.util.TreeMap;
import java.util.stream.Stream;

/** Works out what a statement does besides returning rows, and refuses what its tables do not allow. */
public final class StatementEffects {
    private StatementEffects() {}

    /**
     * @param steps whether the coordinator makes the calls that need the cluster
     * @param stepsTriggers whether it also fires the triggers
     */
    public static Plan.Effects of(
            Contents contents,
            PlannerOptions options,
            Map<String, ErrorFields> refusals,
            boolean steps,
            boolean stepsTriggers) {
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
        List<Relation> unwatched = stepsTriggers ? List.of() : onCatalog;
        boolean hidesCalls = !unwatched.isEmpty()
                || contents.tables().stream().anyMatch(table -> table.relation().opaque());
        // A stepped function's statements each answer for themselves.
        boolean runsUserCode = contents.calls().stream()
                        .anyMatch(call -> call.routine().reach() == Place.CATALOG_VOLATILE
                                && !call.routine().stepped())
                || (contents.has(Place.CATALOG_VOLATILE) && !(steps && contents.hasSteppedCalls()))
                || unwatched.stream().anyMatch(target -> target.hasTriggers() || target.opaque())
                || (hidesCalls && options.hasVolatileFunctions());
        return new Plan.Effects(
                command,
                !onCatalog.isEmpty() || runsUserCode || (contents.locksRows() && readsCatalog),
                onCatalog.stream().anyMatch(target -> target.placement() instanceof Placement.Reference),
                unwatched.stream().anyMatch(Relation::hasTriggers),
                !stepsTriggers
                        ? Plan.Triggers.NATIVE
                        : options.caller() == PlannerOptions.Caller.FOREIGN_KEY
                                ? Plan.Triggers.JOINED
                                : Plan.Triggers.STEPPED,
                contents.has(Place.SEQUENCE) || hidesCalls || !onCatalog.isEmpty(),
                runsUserCode,
                contents.writes().stream()
                        .anyMatch(write -> !write.target().relation().access().showsValues()),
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
        for (Query.Select block : contents.blocks()) {
            for (From.Named leaf : leaves(block)) {
                if (block.locks().stream().anyMatch(lock -> lock.alias().equals(leaf.alias()))) {
                    requireLockable(leaf);
                }
            }
        }
        for (Write write : contents.writes()) {
            write.operations().forEach(operation -> enforce(write.target().relation(), operation));
        }
    }

    private static void requireLockable(From.Named locked) {
        if (locked instanceof From.Derived derived) {
            Query query = derived.query() instanceof Query.With with ? with.body() : derived.query();
            for (From.Named leaf : query instanceof Query.Select block ? leaves(block) : List.<From.Named>of()) {
                if (leaf instanceof From.Table table && table.relation().holdsView()) {
                    throw new SqlError(
                            SqlState.WRONG_OBJECT_TYPE,
                            "cannot lock rows in materialized view \"" + derived.alias() + "\"");
                }
                requireLockable(leaf);
            }
        }
    }

    private static List<From.Named> leaves(Query.Select block) {
        return block.from() == null ? List.of() : Contents.leaves(block.from());
    }

    static void enforce(Relation relation, Operation operation) {
        ErrorFields refusal = relation.restrictions().get(operation);
        if (refusal != null) {
            throw new SqlError(refusal);
        }
    }
}
