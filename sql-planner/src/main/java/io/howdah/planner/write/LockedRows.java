package io.howdah.planner.write;

import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.ValueType;
import java.util.List;

/**
 * Rows that were found at the statement's snapshot, sent back to their servers, and locked there.
 *
 * @param from the candidates, each joined to its row's newest version if that is another
 * @param match joins the table to the locked versions. A row that was deleted or skipped has none
 * @param changed the input that lists the rows that changed, were deleted or were skipped
 * @param isChanged true for the candidates that it lists
 * @param isGone true for those of them that were deleted or skipped
 */
record LockedRows(
        From from,
        List<Expr> match,
        Sites sites,
        Locus locus,
        int changed,
        Expr isChanged,
        Expr isGone,
        int candidates) {
    /**
     * @param candidates a placed subquery
     * @param address its columns for the server, the table and the place of each row; the place is NULL if there is no row
     * @param unfiltered whether the policies for UPDATE must not apply
     */
    static LockedRows lock(
            PlanDraft planning,
            From.Table table,
            LocatedFrom candidates,
            List<Column> address,
            Query.Lock lock,
            boolean unfiltered) {
        StageBuilder stages = planning.stages;
        boolean sharded = table.relation().isSharded();
        if (table.relation().placement() instanceof Placement.Hashed hashed) {
            stages.lockGroup(hashed.group().id());
        }
        LocatedFrom sent = sharded
                ? stages.send(
                        candidates,
                        new Output.ToOwner(),
                        address.getFirst(),
                        "each row is locked and changed where it is")
                : stages.send(
                        candidates, new Output.Broadcast(), null, "the rows are locked and changed on the catalog");
        int input = ((From.Moved) sent.from()).id();
        Sites sites = sharded ? new Sites.Receivers(input) : new Sites.Catalog();
        Column relation = address.get(1);
        Column place = address.get(2);

        Routine collect = Routine.aggregate("array_agg");
        From.Derived lists = planning.aliases.derive(
                sent.filter(List.of(Expr.of("? IS NOT NULL", place)))
                        .select(List.of(new Expr.Call(collect, relation), new Expr.Call(collect, place))),
                "lists");
        String alias = planning.aliases.fresh("changed");
        List<Column> changed = List.of(
                new Column(alias, "c1", ValueType.BIGINT),
                new Column(alias, "c2", ValueType.TID),
                new Column(alias, "c3", ValueType.TID));
        Expr call = Expr.of(
                "howdah.lock_rows(?, ?, " + Quote.literal(lock.strength()) + ", " + Quote.literal(lock.waiting()) + ", "
                        + table.relation().access().partitioned() + ")",
                lists.columns().get(0),
                lists.columns().get(1));
        Select locking =
                new Select(changed, From.cross(lists, new From.Function(call, alias, "(c1, c2, c3)")), List.of());
        From.Derived shape = planning.aliases.derive(
                new Select(changed.stream().map(LockedRows::typedNull).toList(), null, List.of()), "changes");
        List<Column> typed =
                changed.stream().map(column -> column.under(shape.alias())).toList();
        Stage.Target target = Stage.Target.locking(
                table.relation(), unfiltered ? Stage.Target.UNFILTERED_LOCK : "SELECT FOR " + lock.strength());
        LocatedFrom changes = stages.keep(
                locking,
                new From.Derived(shape.query(), shape.alias(), typed, false),
                sent.locus(),
                output -> new Parts(Stage.Role.LOCK, sites, output, target));

        From joined = new From.Join(
                From.Join.Type.LEFT,
                sent.from(),
                changes.from(),
                List.of(new Expr.Binary("=", typed.get(0), relation), new Expr.Binary("=", typed.get(1), place)));
        Expr newest = Expr.of("CASE WHEN ? IS NULL THEN ? ELSE ? END", typed.get(1), place, typed.get(2));
        List<Expr> match = List.of(
                new Expr.Binary("=", Column.of(table.alias(), Column.Form.TID), newest),
                new Expr.Binary("=", Column.of(table.alias(), Column.Form.TABLE_OID), relation));
        return new LockedRows(
                joined,
                match,
                sites,
                sent.locus(),
                ((From.Moved) changes.from()).id(),
                Expr.of("? IS NOT NULL", typed.get(1)),
                Expr.of("(? IS NOT NULL AND ? IS NULL)", typed.get(1), typed.get(2)),
                input);
    }

    private static Expr typedNull(Column column) {
        return new Expr.Cast(
                Expr.Text.NULL, column.type() == null ? "text" : column.type().sql());
    }
}
