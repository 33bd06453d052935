package io.howdah.planner.write;

import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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
        List<Expr> outputs = new ArrayList<>(LocatedFrom.concat(
                change(write.target(), movesKeys, write.operations().equals(List.of(Relation.Operation.INSERT))),
                needed));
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

    /** The columns that {@link SteppedWrite#CHANGE_WIDTH} lists, for RETURNING. One does what Howdah's own triggers would. */
    List<Expr> change(Write.Target target, boolean movesKeys, boolean inserts) {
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
                note,
                inserts && table.isSharded() ? checked(target) : Expr.Text.NULL,
                !inserts && planning.catalog.checks(table.root()).all().stream().anyMatch(AfterEvents.Check::deferrable)
                        ? Expr.of("howdah.is_own(?)", new Column(old, "xmin", null))
                        : Expr.Text.NULL);
    }

    private Expr checked(Write.Target target) {
        List<Expr> keys = new ArrayList<>();
        for (AfterEvents.Check check :
                planning.catalog.checks(target.relation().root()).all()) {
            Expr key = new Expr.Text(Quote.literal(Long.toString(check.key())));
            AfterEvents.Parent parent = check.nearby();
            if (!check.spans() && !planning.writes.isQuiet()) {
                keys.add(key);
            } else if (parent != null && planning.hasOneWrite() && mayRead(target)) {
                keys.add(lockNearby(key, target, parent));
            }
        }
        return keys.isEmpty()
                ? Expr.Text.NULL
                : Expr.of("pg_catalog.array_remove(ARRAY[?]::text[], NULL)", Expr.commas(keys));
    }

    /** If not, the stage runs as another role, which may have no rights on a parent. */
    private static boolean mayRead(Write.Target target) {
        Access access = target.relation().access();
        return access.rights().isEmpty()
                && access.granted().containsAll(Set.of(Relation.Operation.SELECT, Relation.Operation.INSERT));
    }

    /** A parent nearly always has its child's distribution key, and then its check needs no message. */
    private Expr lockNearby(Expr result, Write.Target child, AfterEvents.Parent parent) {
        From.Table table = new From.Table(
                planning.catalog.relation(parent.schema(), parent.name(), ""),
                planning.aliases.fresh("parent"),
                false,
                null);
        List<Expr> where = new ArrayList<>(List.of(new Expr.Binary(
                "=",
                table.key().orElseThrow(),
                child.table().key().orElseThrow().under(child.newAlias()))));
        for (AfterEvents.Pair pair : parent.columns()) {
            where.add(Expr.around(
                    pair.comparison().formatted(Expr.GAP, Expr.GAP),
                    new Column(table.alias(), pair.parent(), null),
                    new Column(child.newAlias(), pair.child(), null)));
        }
        return new Expr.SubLink(
                Expr.SubLink.Kind.SCALAR,
                new Query.Select(List.of(result), table, where)
                        .withFinish(Query.Finish.NONE.withLimit(null, new Expr.Text("1")))
                        .withLocks(List.of(new Query.Lock("KEY SHARE", table.alias(), ""))));
    }

    /** A table's row as text, or NULL if there is none. */
    static Expr text(String alias) {
        return Expr.of("NULLIF(pg_catalog.concat(?), '')", Column.of(alias, Column.Form.WHOLE_ROW));
    }
}
