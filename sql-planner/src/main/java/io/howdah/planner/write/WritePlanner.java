package io.howdah.planner.write;

import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.rewrite.SameKeys;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds a write's stages, and delivers what it returns. */
public final class WritePlanner {
    static final Expr MERGE_ACTION = new Expr.Call(Routine.scalar("MERGE_ACTION"));

    private final PlanDraft planning;

    /**
     * A write that is ready to run on these servers.
     *
     * @param ordinal what numbers its rows in the order that the user gave them, if they need that
     */
    public record Ready(
            Write write,
            Stage.Role role,
            Sites sites,
            @Nullable Expr ordinal) {}

    public WritePlanner(PlanDraft planning) {
        this.planning = planning;
    }

    /** Brings what the write reads to where its target's rows are. */
    public Ready prepare(Write write) {
        if (planning.writes.isRowByRow()
                && (write instanceof Write.Insert || write.target().viewRows() != null)) {
            return new Ready(write, Stage.Role.APPLY, new Sites.Catalog(), null);
        }
        return switch (write) {
            case Write.Insert insert -> new InsertPlanner(planning).plan(insert);
            case Write.Change change -> new ChangePlanner(planning).change(change);
            case Write.Merge merge -> new ChangePlanner(planning).merge(merge);
        };
    }

    public void asStatement(Ready ready) {
        Write write = ready.write();
        int width = write.returning().size();
        List<Expr> outputs = new ArrayList<>(withChecks(write));
        Expr ordinal = ready.ordinal();
        if (planning.writes.isStepped() && outputs.isEmpty()) {
            planning.stages.add(stepped(ready, List.of(), null, true));
            return;
        }
        if (!planning.writes.isStepped()
                && (ready.role() == Stage.Role.DIRECT || outputs.stream().allMatch(Predicates::travels))) {
            Output.Merge merge = null;
            if (ordinal != null) {
                merge = new Output.Merge(
                        List.of(new Output.MergeKey(outputs.size(), ValueType.BIGINT, "")), null, false);
                outputs.add(ordinal);
            }
            Output output = width == 0 ? new Output.None() : new Output.Client(width, outputs.size() - width, merge);
            planning.stages.add(write.withReturning(outputs), parts(ready, output, true));
            return;
        }
        LocatedQuery rows = new QueryPlanner(planning).plan(returned(ready, outputs, true));
        planning.stages.read(
                rows, width == 0 ? new Output.None() : new Output.Client(width, outputs.size() - width, null));
    }

    /** The write runs whether or not anything reads its rows. */
    public LocatedQuery asCte(Write original) {
        Ready ready = prepare(original);
        List<Expr> outputs = withChecks(ready.write());
        LocatedFrom rows = planning.place(new QueryPlanner(planning).plan(returned(ready, outputs, false)), "written");
        LocatedFrom kept = planning.stages.send(rows, new Output.Keep(), null, "");
        List<Expr> columns = List.copyOf(
                StageBuilder.columns(kept).subList(0, original.returning().size()));
        return new LocatedQuery(kept.select(columns), kept.locus().project(columns));
    }

    /** Runs the write, keeping the columns that the outputs use, and returns a query for the outputs. */
    private Query returned(Ready ready, List<Expr> outputs, boolean counted) {
        Write write = ready.write();
        Contents contents = Contents.of(outputs);
        Set<String> free = contents.free();
        boolean stepped = planning.writes.isStepped();
        List<Expr> needed = new ArrayList<>(List.of(stepped ? new Expr.Text("0::bigint") : Expr.Text.TRUE));
        contents.columns().stream()
                .filter(column -> free.contains(column.alias()))
                .forEach(needed::add);
        if (contents.calls().contains(MERGE_ACTION)) {
            needed.add(MERGE_ACTION);
        }
        if (ready.ordinal() != null && !stepped) {
            needed.add(ready.ordinal());
        }
        From.Derived shape = planning.aliases.derive(shapeOf(write, needed), "written");
        Locus locus = write.target().relation().isSharded() ? Locus.strewn() : Locus.catalog();
        LocatedFrom written = stepped
                ? planning.stages.keep(
                        shape, Locus.catalog(), send -> stepped(ready, needed.subList(1, needed.size()), send, counted))
                : planning.stages.keep(
                        write.withReturning(needed), shape, locus, output -> parts(ready, output, counted));
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = 1; i < needed.size(); i++) {
            names.put(needed.get(i), shape.columns().get(i));
        }
        Select select = written.select(Rewriter.replacing(names).exprs(outputs));
        Expr order = stepped ? shape.columns().getFirst() : shape.columns().getLast();
        return ready.ordinal() == null && !stepped
                ? select
                : select.withFinish(Query.Finish.NONE.withOrder(List.of(new Query.SortKey(order, ""))));
    }

    private SteppedWrite stepped(Ready ready, List<Expr> needed, Output.@Nullable Send returned, boolean counted) {
        return new SteppedWritePlanner(planning)
                .plan(ready, needed, returned, counted, output -> parts(ready, output, counted));
    }

    /** A query whose outputs have the types of what the write returns. */
    private static Query shapeOf(Write write, List<Expr> returned) {
        Write.Target target = write.target();
        From from = switch (write) {
            case Write.Insert insert -> target.table();
            case Write.Change change ->
                change.from() == null ? target.table() : From.cross(target.table(), change.from());
            case Write.Merge merge -> From.cross(target.table(), merge.source());
        };
        Rewriter versions = Rewriter.renaming(
                Set.of(target.oldAlias(), target.newAlias()), target.table().alias());
        return new Select(
                Rewriter.replacing(Map.of(MERGE_ACTION, new Expr.Cast(Expr.Text.NULL, "text")))
                        .exprs(versions.exprs(returned)),
                from,
                List.of());
    }

    /** What it returns, and then a call for each view's CHECK OPTION that fails if the new row is outside the view. */
    private static List<Expr> withChecks(Write write) {
        List<Expr> outputs = new ArrayList<>(write.returning());
        for (Write.Check check : write.target().checks()) {
            Expr condition = write instanceof Write.Merge
                    ? Expr.of("CASE WHEN ? = 'DELETE' THEN true ELSE ? END", MERGE_ACTION, check.condition())
                    : check.condition();
            outputs.add(Expr.of("howdah.check_option(?, ?)", condition, new Expr.Text(Quote.literal(check.view()))));
        }
        return outputs;
    }

    private Parts parts(Ready ready, Output output, boolean counted) {
        Write write = ready.write();
        Relation relation = write.target().relation();
        boolean movesKeys = !(write instanceof Write.Insert)
                && planning.movesKeys(write.target().table());
        if (movesKeys && relation.placement() instanceof Placement.Hashed hashed) {
            planning.stages.lockGroup(hashed.group().id());
        }
        return new Parts(
                ready.role(),
                ready.sites(),
                output,
                new Stage.Target(
                        relation,
                        write.command(),
                        counted,
                        movesKeys,
                        planning.writes.isQuiet()
                                ? Stage.Fires.NOTHING
                                : planning.writes.isStepped() ? Stage.Fires.UNGUARDED : Stage.Fires.ALL));
    }

    /** Only a write that names one of its table's columns is subject to the policies for SELECT. */
    public static boolean readsTarget(Write write) {
        Write.Target target = write.target();
        Set<String> aliases = Set.of(target.table().alias(), target.oldAlias(), target.newAlias());
        return Contents.of(write).columns().stream().anyMatch(column -> aliases.contains(column.alias()));
    }

    /** Whether the assignments may give a row another key. Setting it to itself, or to what the WHERE fixes, does not. */
    public static boolean changesKey(Write write) {
        From.Table table = write.target().table();
        if (table.key().isEmpty()) {
            return false;
        }
        Column key = table.key().get();
        List<Expr> conditions = switch (write) {
            case Write.Change change -> change.where();
            case Write.Merge merge ->
                merge.whens().stream().anyMatch(when -> when.match() == Write.Match.NOT_MATCHED_BY_SOURCE)
                        ? List.of()
                        : merge.on();
            case Write.Insert insert -> List.of(new Expr.Binary("=", key, key.under(Write.OnConflict.EXCLUDED)));
        };
        List<Predicates.Equality> equalities = Predicates.equalities(conditions);
        return write.updates().stream()
                .filter(assignment -> assignment.fields().stream()
                        .anyMatch(field -> field.attribute().name().equals(key.name())))
                .map(assignment -> Predicates.bare(assignment.value()))
                .filter(value ->
                        !(value instanceof Expr.Call call && call.routine().equals(SameKeys.SAME_KEY)))
                .anyMatch(value -> !value.equals(key) && !equalities.contains(new Predicates.Equality(key, value)));
    }
}
