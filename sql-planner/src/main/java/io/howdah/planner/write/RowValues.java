package io.howdah.planner.write;

import io.howdah.planner.Catalog;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * An INSERT's source, without the volatile calls that PostgreSQL makes just before it writes each row.
 *
 * <pre>
 * SELECT nextval('s'), t.a + 1 FROM t   becomes   SELECT 0, t.a + 1 FROM t   and the choice   (nextval('s'), c2)
 * </pre>
 *
 * @param rows its first column says which of the choices makes the row
 */
record RowValues(From.Derived rows, List<List<Expr>> choices) {
    static RowValues of(Query source, Aliases aliases) {
        String alias = aliases.fresh("given");
        Map<List<Expr>, Integer> choices = new LinkedHashMap<>();
        Query query = source instanceof Query.Values values
                ? split(values, alias, choices)
                : split(
                        source instanceof Select select && isPlain(select) ? merged(select) : all(source, aliases),
                        alias,
                        choices);
        List<Expr.Column> columns = new ArrayList<>();
        while (columns.size() < query.width()) {
            columns.add(column(alias, columns.size()));
        }
        return new RowValues(new From.Derived(query, alias, columns, false), List.copyOf(choices.keySet()));
    }

    /** Those that a write which goes row by row makes for each. */
    static List<Routine> calls(Write write) {
        List<Expr> values = new ArrayList<>();
        switch (write) {
            case Write.Insert insert ->
                of(insert.source(), new Aliases()).choices.forEach(values::addAll);
            case Write.Change change -> change.assignments().forEach(each -> values.add(each.value()));
            case Write.Merge merge ->
                merge.whens().forEach(when -> when.assignments().forEach(each -> values.add(each.value())));
        }
        List<Expr> own = new ArrayList<>(withInputs(input -> Expr.Text.NULL).exprs(values));
        if (write instanceof Write.Insert insert && insert.onConflict() != null) {
            own.addAll(ofConflict(insert.onConflict()));
        }
        return Contents.of(own).calls().stream()
                .map(Expr.Call::routine)
                .filter(routine -> routine.reach().isVolatile())
                .toList();
    }

    static List<Expr> ofConflict(Write.OnConflict conflict) {
        return LocatedFrom.concat(
                conflict.where(),
                conflict.assignments().stream().map(Write.Assignment::value).toList());
    }

    static Expr defaultOf(Relation.Attribute column, Catalog catalog) {
        String sql = column.defaultSql();
        return sql == null ? Expr.Text.NULL : StatementParser.parseExpression(sql, catalog);
    }

    /** One that replaces the columns and the subqueries of an expression. */
    static Rewriter withInputs(UnaryOperator<Expr> replacement) {
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Expr.Column || expr instanceof Expr.SubLink
                        ? replacement.apply(expr)
                        : super.expr(expr);
            }
        };
    }

    private static Query split(Query.Values values, String alias, Map<List<Expr>, Integer> choices) {
        List<List<Expr>> rows = new ArrayList<>();
        for (List<Expr> row : values.rows()) {
            List<Expr> kept = new ArrayList<>();
            List<Expr> choice = new ArrayList<>();
            for (Expr value : row) {
                boolean late =
                        Contents.of(value).isVolatile() && !Contents.of(value).hasSubLink();
                kept.add(late ? Expr.Text.NULL : value);
                choice.add(late ? value : column(alias, kept.size()));
            }
            kept.addFirst(new Expr.Text(
                    choices.computeIfAbsent(choice, next -> choices.size()).toString()));
            rows.add(kept);
        }
        return new Query.Values(rows);
    }

    private static Query split(Select select, String alias, Map<List<Expr>, Integer> choices) {
        List<Expr> kept = new ArrayList<>(List.of(new Expr.Text("0")));
        UnaryOperator<Expr> keep = value -> {
            kept.add(value);
            return column(alias, kept.size() - 1);
        };
        List<Expr> choice = new ArrayList<>();
        for (Expr output : select.outputs()) {
            choice.add(Contents.of(output).isVolatile() ? withInputs(keep).expr(output) : keep.apply(output));
        }
        choices.put(choice, 0);
        return withOutputs(select, kept);
    }

    /** Whether it computes its outputs last, once for each of its rows. */
    private static boolean isPlain(Select select) {
        return select.grouping() == null
                && select.finish().distinctOn() == null
                && select.finish().offset() == null
                && select.windows().isEmpty()
                && !Contents.of(select.outputs()).returnsSet()
                && select.finish().order().stream()
                        .noneMatch(
                                key -> Contents.of(select.resolve(key.value())).isVolatile());
    }

    /** With a subquery that it only passes on taken in, if that has volatile outputs. */
    private static Select merged(Select outer) {
        if (!(outer.from() instanceof From.Derived derived
                && derived.query() instanceof Select inner
                && outer.equals(new Select(outer.outputs(), derived, List.of()))
                && isPlain(inner)
                && Contents.of(inner.outputs()).isVolatile())) {
            return outer;
        }
        List<Expr> inputs = new ArrayList<>();
        withInputs(input -> {
                    inputs.add(input);
                    return input;
                })
                .exprs(outer.outputs());
        if (inputs.size() != inner.width() || !inputs.containsAll(derived.columns())) {
            return outer;
        }
        Map<Expr, Expr> values = new HashMap<>();
        derived.columns().forEach(column -> values.put(column, inner.outputs().get(values.size())));
        return merged(withOutputs(inner, Rewriter.replacing(values).exprs(outer.outputs())));
    }

    private static Select withOutputs(Select select, List<Expr> outputs) {
        List<Query.SortKey> order = select.finish().order().stream()
                .filter(key -> !(select.resolve(key.value()) instanceof Expr.Text))
                .map(key -> new Query.SortKey(select.resolve(key.value()), key.direction()))
                .toList();
        return select.withOutputs(outputs).withFinish(select.finish().withOrder(order));
    }

    private static Select all(Query query, Aliases aliases) {
        return Select.all(aliases.derive(query, "source"));
    }

    private static Expr.Column column(String alias, int position) {
        return new Expr.Column(alias, "c" + (position + 1), null);
    }
}
