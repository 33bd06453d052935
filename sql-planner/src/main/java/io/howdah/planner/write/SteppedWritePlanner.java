package io.howdah.planner.write;

import io.howdah.model.Placement;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans a {@link SteppedWrite}. */
final class SteppedWritePlanner {
    private final PlanDraft planning;

    SteppedWritePlanner(PlanDraft planning) {
        this.planning = planning;
    }

    /**
     * @param needed what RETURNING is computed from
     * @param parts those of the write's stage, for an output
     */
    SteppedWrite plan(
            Ready ready,
            List<Expr> needed,
            Output.@Nullable Send returned,
            boolean counted,
            Function<Output, Parts> parts) {
        Write write = ready.write();
        return new SteppedWrite(
                write.target().relation(),
                write.operations(),
                write.updatedColumns(),
                counted,
                returned,
                planning.writes.isRowByRow()
                        ? new RowByRowPlanner(planning, ready, needed).plan()
                        : atOnce(ready, needed, parts));
    }

    private SteppedWrite.Way atOnce(Ready ready, List<Expr> needed, Function<Output, Parts> parts) {
        Write write = ready.write();
        boolean movesKeys = planning.movesKeys(write.target().table());
        List<Expr> outputs = new ArrayList<>(LocatedFrom.concat(change(write.target(), movesKeys), needed));
        int width = outputs.size();
        Output.Merge merge = null;
        if (ready.ordinal() != null) {
            merge = new Output.Merge(List.of(new Output.MergeKey(width, ValueType.BIGINT, "")), null, false);
            outputs.add(ready.ordinal());
        }
        return new SteppedWrite.AtOnce(
                planning.stages.stage(
                        write.withReturning(outputs),
                        parts.apply(new Output.Client(width, outputs.size() - width, merge))),
                planning.writes.firesBefore());
    }

    /** The columns that {@link SteppedWrite#CHANGE_WIDTH} lists, for RETURNING. The last does what Howdah's own triggers would. */
    static List<Expr> change(Write.Target target, boolean movesKeys) {
        Relation table = target.relation();
        String old = target.oldAlias();
        String now = target.newAlias();
        Expr note = Expr.Text.NULL;
        if (table.placement() instanceof Placement.Reference) {
            note = Expr.of(
                    "howdah.note_change(COALESCE(?, ?)::oid, ?, ?, ?, ?)",
                    Column.of(old, Column.Form.TABLE_OID),
                    Column.of(now, Column.Form.TABLE_OID),
                    Column.of(old, Column.Form.TID),
                    Column.of(now, Column.Form.TID),
                    Column.of(old, Column.Form.WHOLE_ROW),
                    Column.of(now, Column.Form.WHOLE_ROW));
        } else if (movesKeys && table.placement() instanceof Placement.Hashed hashed) {
            note = Expr.of(
                    "CASE WHEN ? IS NOT NULL AND NOT howdah.owns("
                            + hashed.group().id() + ", ?) THEN howdah.note_stray(?::oid, ?) END",
                    Column.of(now, Column.Form.TID),
                    PlanDraft.hash(
                            target.table().key().orElseThrow().under(now),
                            hashed.group().keyType()),
                    Column.of(now, Column.Form.TABLE_OID),
                    Column.of(now, Column.Form.TID));
        }
        return List.of(
                Column.of(old, Column.Form.TABLE_NAME),
                text(old),
                Column.of(now, Column.Form.TABLE_NAME),
                text(now),
                Column.of(now, Column.Form.TID),
                note);
    }

    /** A table's row as text, or NULL if there is none. */
    static Expr text(String alias) {
        return Expr.of("NULLIF(pg_catalog.concat(?), '')", Column.of(alias, Column.Form.WHOLE_ROW));
    }
}
