package io.howdah.planner.write;

import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.Step;
import io.howdah.planner.relational.FinishPlanner;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Plans FOR UPDATE and its kin over several servers. As in PostgreSQL, rows are found and sorted at the statement's
 * snapshot, then locked, then tested again in their newest versions, and only then counted against the LIMIT.
 */
public final class RowLockPlanner {
    private final PlanDraft planning;

    public RowLockPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    public LocatedQuery plan(Select original) {
        Select select = onTables(original);
        if (select.locks().isEmpty()) {
            return new QueryPlanner(planning).plan(select);
        }
        Finish finish = select.finish();
        if (finish.withTies() || !FinishPlanner.hasConstantLimits(finish)) {
            throw Refusals.lockLimit();
        }
        From from = Objects.requireNonNull(select.from());
        List<Expr> conditions = LocatedFrom.concat(select.where(), Predicates.holdingIn(from)).stream()
                .filter(condition -> !Contents.of(condition).isVolatile()
                        && !Contents.of(condition).locksRows())
                .toList();
        Set<String> aliases = Contents.aliases(from);

        // Each stage's columns are these values: the sort keys as they were found, and everything else at its newest.
        List<Expr> values = new ArrayList<>(
                finish.order().stream().map(key -> select.resolve(key.value())).toList());
        int sortKeys = values.size();
        Contents.of(LocatedFrom.concat(select.outputs(), conditions)).columns().stream()
                .filter(column -> aliases.contains(column.alias()))
                .forEach(values::add);
        int addresses = values.size();
        select.locks().forEach(lock -> values.addAll(planning.stages.address(table(from, lock))));

        int firstStage = planning.stages.size();
        Expr enough = FinishPlanner.enoughRows(finish);
        Expr.Parameter tried = planning.sessionValues.reserve("bigint");
        Select found = new Select(values, from, select.where())
                .withFinish(
                        enough == null
                                ? Finish.NONE
                                : Finish.NONE
                                        .withOrder(order(finish, ordinals(sortKeys)))
                                        .withLimit(null, tried));
        LocatedFrom rows = planning.place(new QueryPlanner(planning).plan(found), "found");
        int candidates = 0;
        for (int i = 0; i < select.locks().size(); i++) {
            From.Table table = table(from, select.locks().get(i));
            List<Column> columns = StageBuilder.columns(rows);
            Access access = table.relation().access();
            if (access.partitioned()
                    && access.filtersRole()
                    && planning.catalog.stepping(table.relation().root()).policiesDiffer()) {
                throw Refusals.partitionPolicies(table.relation());
            }
            LockedRows locked = LockedRows.lock(
                    planning,
                    table,
                    rows,
                    columns.subList(addresses + 3 * i, addresses + 3 * i + 3),
                    select.locks().get(i),
                    false);
            candidates = i == 0 ? locked.candidates() : candidates;
            rows = select.locks().get(i).strength().equals("KEY SHARE")
                    ? newestIfChanged(table, locked, columns, values, sortKeys)
                    : newest(table, locked, columns, values, sortKeys);
        }

        List<Column> columns = StageBuilder.columns(rows);
        LocatedFrom passed = planning.place(
                new QueryPlanner(planning)
                        .plan(rows.filter(names(values, columns, sortKeys).exprs(conditions))
                                .select(columns)),
                "locked");
        if (enough != null) {
            passed = planning.stages.send(passed, new Output.Broadcast(), null, "the locked rows are counted");
            int wanted = planning.sessionValues
                    .add(new Expr.Cast(enough, "bigint"), "bigint")
                    .number();
            int first = candidates;
            int last = ((From.Moved) passed.from()).id();
            planning.stages.repeatFrom(
                    firstStage, stages -> new Step.Repeat(stages, wanted, tried.number(), first, last));
        }
        List<Column> result = StageBuilder.columns(passed);
        Select outputs = new Select(names(values, result, sortKeys).exprs(select.outputs()), passed.from(), List.of())
                .withFinish(finish.withOrder(order(finish, List.copyOf(result))));
        return passed.from() instanceof From.Moved
                ? new QueryPlanner(planning).plan(outputs)
                : finished(outputs, passed);
    }

    /** The rows are placed already, so only what is done to them is left to plan. */
    private LocatedQuery finished(Select outputs, LocatedFrom passed) {
        LocatedFrom kept = planning.stages.send(passed, new Output.Keep(), null, "");
        return new QueryPlanner(planning).plan(outputs.withSource(kept.from(), List.of()));
    }

    /** Reads the locked table's columns again, from the versions that were locked. */
    private LocatedFrom newest(
            From.Table table, LockedRows locked, List<Column> columns, List<Expr> values, int sortKeys) {
        // The candidates' own query names the table too, but inside a subquery.
        return reread(
                locked,
                new Select(
                        replaced(table, columns, values, sortKeys, (stored, found) -> stored),
                        new From.Join(From.Join.Type.INNER, locked.from(), table, locked.match()),
                        List.of()));
    }

    /**
     * FOR KEY SHARE lets others update a row that it has locked, and so hide that version. So a row that had not changed keeps
     * the values that it was found with, and the statement starts again if one that had is missed.
     */
    private LocatedFrom newestIfChanged(
            From.Table table, LockedRows locked, List<Column> columns, List<Expr> values, int sortKeys) {
        List<Expr> outputs = replaced(
                table,
                columns,
                values,
                sortKeys,
                (stored, found) -> Expr.of("CASE WHEN ? THEN ? ELSE ? END", locked.isChanged(), stored, found));
        outputs.add(Expr.of("(? AND ? IS NULL)", locked.isChanged(), Column.of(table.alias(), Column.Form.TID)));
        LocatedFrom rows = reread(
                locked,
                new Select(
                        outputs,
                        new From.Join(From.Join.Type.LEFT, locked.from(), table, locked.match()),
                        List.of(Expr.of("NOT ?", locked.isGone()))));
        planning.stages.add(
                rows.filter(List.of(StageBuilder.columns(rows).getLast())).select(List.of(Expr.Text.TRUE)),
                new StageBuilder.Parts(
                        Stage.Role.RECHECK, new Sites.Receivers(locked.changed()), new Output.None(), null));
        return rows;
    }

    /** The columns, with another value for each that came from the table and is no sort key. */
    private static List<Expr> replaced(
            From.Table table, List<Column> columns, List<Expr> values, int sortKeys, BinaryOperator<Expr> value) {
        List<Expr> outputs = new ArrayList<>(columns);
        for (int i = sortKeys; i < values.size(); i++) {
            if (values.get(i) instanceof Column column && column.alias().equals(table.alias())) {
                outputs.set(i, value.apply(column, columns.get(i)));
            }
        }
        return outputs;
    }

    private LocatedFrom reread(LockedRows locked, Select query) {
        return planning.stages.keep(
                query,
                planning.aliases.derive(query, "newest"),
                locked.locus(),
                output -> new StageBuilder.Parts(Stage.Role.REREAD, locked.sites(), output, null));
    }

    private static Rewriter names(List<Expr> values, List<Column> columns, int from) {
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = from; i < values.size(); i++) {
            names.put(values.get(i), columns.get(i));
        }
        return Rewriter.replacing(names);
    }

    private static List<Expr> ordinals(int count) {
        List<Expr> ordinals = new ArrayList<>();
        while (ordinals.size() < count) {
            ordinals.add(new Expr.Ordinal(ordinals.size()));
        }
        return ordinals;
    }

    private static List<SortKey> order(Finish finish, List<Expr> by) {
        List<SortKey> order = new ArrayList<>();
        finish.order().forEach(key -> order.add(new SortKey(by.get(order.size()), key.direction())));
        return order;
    }

    private static From.Table table(From from, Query.Lock lock) {
        return (From.Table) leaf(from, lock);
    }

    private static From.Named leaf(From from, Query.Lock lock) {
        return Contents.leaves(from).stream()
                .filter(leaf -> leaf.alias().equals(lock.alias()))
                .findFirst()
                .orElseThrow();
    }

    /** Turns locks on views and subqueries into locks on their tables. */
    private Select onTables(Select select) {
        From from = Objects.requireNonNull(select.from());
        for (Query.Lock lock : select.locks()) {
            From.Named leaf = leaf(from, lock);
            if (leaf instanceof From.Table) {
                continue;
            }
            Select rest = select.withLocks(
                    select.locks().stream().filter(other -> !other.equals(lock)).toList());
            return onTables(
                    leaf instanceof From.Derived derived
                                    && derived.query() instanceof Select inner
                                    && inner.from() != null
                            ? through(rest, derived, inner, lock)
                            : rest);
        }
        return select;
    }

    private Select through(Select outer, From.Derived derived, Select inner, Query.Lock lock) {
        From source = Objects.requireNonNull(inner.from());
        List<Query.Lock> locks = Contents.leaves(source).stream()
                .map(leaf -> new Query.Lock(lock.strength(), leaf.alias(), lock.waiting()))
                .toList();
        Contents outputs = Contents.of(inner.outputs());
        // A simple one is merged into this block, so that this block's conditions and limit come before the lock.
        boolean simple = !inner.finish().limits()
                && !derived.barrier()
                && !outputs.isVolatile()
                && !outputs.returnsSet()
                && !Contents.of(outer).columns().contains(Column.of(derived.alias(), Column.Form.WHOLE_ROW));
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = 0; simple && i < inner.width(); i++) {
            names.put(derived.columns().get(i), inner.outputs().get(i));
        }
        From replacement = simple
                ? new From.Join(From.Join.Type.INNER, source, planning.oneRow(), inner.where())
                : derived.with(inner.withLocks(LocatedFrom.concat(inner.locks(), locks)));
        Select replaced = (Select)
                new Rewriter() {
                    @Override
                    public From from(From from) {
                        return from instanceof From.Derived found
                                        && found.alias().equals(derived.alias())
                                ? replacement
                                : super.from(from);
                    }
                }.query(Rewriter.replacing(names).query(outer));
        return simple
                ? replaced.withLocks(LocatedFrom.concat(replaced.locks(), LocatedFrom.concat(inner.locks(), locks)))
                : replaced;
    }
}
