package io.howdah.coordinator.planner;

import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.sql.Contents;
import io.howdah.coordinator.sql.From;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.sql.Relation.Operation;
import io.howdah.coordinator.sql.Routine.Reach;
import io.howdah.coordinator.sql.Write;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.rpc.Failure;
import java.util.List;
import java.util.stream.Stream;

/** Works out what a statement does besides returning rows, and refuses what its tables do not allow. */
final class StatementEffects {
    private StatementEffects() {}

    static Plan.Effects of(Contents contents, Options options) {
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
        boolean runsUserCode = contents.has(Reach.CATALOG_VOLATILE)
                || onCatalog.stream().anyMatch(target -> target.hasTriggers() || target.opaque())
                || (hidesCalls && options.hasVolatileFunctions());
        return new Plan.Effects(
                command,
                !onCatalog.isEmpty() || runsUserCode || (contents.locksRows() && readsCatalog),
                onCatalog.stream().anyMatch(target -> target.placement() instanceof Placement.Reference),
                contents.has(Reach.SEQUENCE) || hidesCalls,
                runsUserCode,
                Stream.concat(
                                contents.tables().stream(),
                                contents.writes().stream()
                                        .map(write -> write.target().table()))
                        .map(From.Table::relation)
                        .filter(Relation::unlogged)
                        .map(Relation::sql)
                        .distinct()
                        .toList());
    }

    static void enforceRestrictions(Contents contents) {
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
            if (WritePlanner.changesKey(write)) {
                if (write instanceof Write.Insert) {
                    throw Refusals.keyChangeOnConflict(target);
                }
                enforce(target, Operation.UPDATE_KEY);
            }
        }
    }

    private static boolean does(Write write, Write.Action action) {
        return write instanceof Write.Merge merge
                ? merge.whens().stream().anyMatch(when -> when.action() == action)
                : write.command().equals(action.name());
    }

    private static void enforce(Relation relation, Operation operation) {
        Failure refusal = relation.restrictions().get(operation);
        if (refusal != null) {
            throw new SqlError(refusal);
        }
    }
}
