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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds where it would show that a stage makes all of its calls before the next one writes. PostgreSQL calls functions
 * row by row, and a volatile one sees the rows that its statement has written so far.
 */
public final class CallOrder {
    private final Catalog catalog;
    private final Statement statement;
    private final Contents contents;
    private final WriteMode mode;

    /** Those that stages make, once for each time that it is named. */
    private final List<Routine> calls = new ArrayList<>();

    public CallOrder(Catalog catalog, Statement statement, WriteMode mode) {
        this.catalog = catalog;
        this.statement = statement;
        this.contents = Contents.of(statement);
        this.mode = mode;
        contents.calls().forEach(call -> calls.add(call.routine()));
        if (mode.isRowByRow()) {
            contents.writes().forEach(write -> RowValues.calls(write).forEach(calls::remove));
        }
    }

    /** Refuses what would come out wrong. Returns the errors that only running can show to be due. */
    public Map<String, ErrorFields> checkStepped() {
        Map<String, ErrorFields> doubtful = new HashMap<>();
        if (!contents.writes().isEmpty() || contents.locksRows()) {
            calls.stream()
                    .filter(routine -> routine.stepped() && routine.reach().isVolatile())
                    .distinct()
                    .forEach(routine -> checkStepped(routine, doubtful));
        }
        return doubtful;
    }

    private void checkStepped(Routine routine, Map<String, ErrorFields> doubtful) {
        AfterEvents.Tables used = catalog.usedByVolatile(routine);
        Set<Long> written = Cascades.reached(used, catalog);
        List<Relation> held = new ArrayList<>();
        if (contents.locksRows()) {
            contents.tables().forEach(table -> held.add(table.relation()));
        }
        for (Write write : contents.writes()) {
            Relation target = write.target().relation();
            if (meets(routine, target, catalog)) {
                if (contents.writes().size() > 1 || !(statement instanceof Write)) {
                    throw Refusals.ownRows(routine, target);
                }
                doubtful.put(Plan.OWN_ROWS, Refusals.ownRows(routine, target).fields());
            }
            if (!write.operations().equals(List.of(Operation.INSERT))) {
                held.add(target);
            }
        }
        for (Relation table : held) {
            if (used.any() || written.contains(table.root())) {
                throw Refusals.sameRows(routine, table);
            }
        }
    }

    /** Whether the function, or a trigger that it sets off, may see what a write to the table does. */
    static boolean meets(Routine routine, Relation target, Catalog catalog) {
        return seesWrites(routine, target, catalog)
                || Cascades.reached(catalog.usedByVolatile(routine), catalog).stream()
                        .anyMatch(root -> root == target.root()
                                || catalog.triggers(root).any().contains(target.root()));
    }

    private static boolean seesWrites(Routine routine, Relation target, Catalog catalog) {
        AfterEvents.Tables used = catalog.usedByVolatile(routine);
        return used.contains(target.root())
                || catalog.triggers(target.root()).any().written().stream().anyMatch(used::contains);
    }

    private boolean usesSequence(Write write, Expr.Call call) {
        return switch (call.routine().reach()) {
            case SEQUENCE -> mode.isRowByRow() || !(write instanceof Write.Insert && InsertPlanner.readsDrawn(call));
            case CATALOG_VOLATILE -> catalog.usedByVolatile(call.routine()).readsDrawn();
            default -> false;
        };
    }

    /** For a statement whose writes take their values from earlier stages. */
    public void checkStaged() {
        for (Write write : contents.writes()) {
            if (write instanceof Write.Insert insert && insert.hasOneRow()) {
                continue;
            }
            Relation target = write.target().relation();
            for (Routine routine : calls) {
                Place reach = routine.reach();
                if (reach == (target.isSharded() ? Place.SHARD_LOCAL : Place.CATALOG_VOLATILE)
                        && !(reach == Place.CATALOG_VOLATILE && routine.stepped())
                        && seesWrites(routine, target, catalog)) {
                    throw Refusals.ownRows(routine, target);
                }
            }
            if (Contents.of(write.returning()).calls().stream().anyMatch(call -> usesSequence(write, call))
                    && (mode.isRowByRow()
                            || Contents.of(write.withReturning(List.of())).has(Place.SEQUENCE))) {
                throw Refusals.sequenceInReturning();
            }
        }
    }
}
