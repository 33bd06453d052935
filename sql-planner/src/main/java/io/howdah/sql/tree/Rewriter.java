package io.howdah.sql.tree;

import io.howdah.sql.tree.Query.Cte;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.Write.Assignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a tree. A subclass overrides the nodes that it cares about, and calls {@code super} to go on into their
 * children. It does not enter {@link From.Moved}, which belongs to another stage.
 */
public class Rewriter {
    /** One that puts values in place of expressions, outermost first. */
    public static Rewriter replacing(Map<? extends Expr, ? extends Expr> values) {
        // Hashing every subtree would take quadratic time.
        boolean columnsOnly = values.keySet().stream().allMatch(Expr.Column.class::isInstance);
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                Expr value = columnsOnly && !(expr instanceof Expr.Column) ? null : values.get(expr);
                return value == null ? super.expr(expr) : value;
            }
        };
    }

    /** One that gives the columns of these aliases another alias. */
    public static Rewriter renaming(Set<String> aliases, String alias) {
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Expr.Column column && aliases.contains(column.alias())
                        ? column.under(alias)
                        : super.expr(expr);
            }
        };
    }

    public Expr expr(Expr expr) {
        return switch (expr) {
            case Expr.Text text -> text;
            case Expr.Column column -> column;
            case Expr.Parameter parameter -> parameter;
            case Expr.Ordinal ordinal -> ordinal;
            case Expr.Cast(Expr value, String type) -> new Expr.Cast(expr(value), type);
            case Expr.Binary(String operator, Expr left, Expr right) ->
                new Expr.Binary(operator, expr(left), expr(right));
            case Expr.Junction(Expr.Connective connective, List<Expr> terms) ->
                new Expr.Junction(connective, exprs(terms));
            case Expr.Array(List<Expr> elements) -> new Expr.Array(exprs(elements));
            case Expr.CatalogOnly(Expr value, Routine.Place reach) -> new Expr.CatalogOnly(expr(value), reach);
            case Expr.Phrase(List<Expr> parts) -> new Expr.Phrase(exprs(parts));
            case Expr.SubLink link ->
                new Expr.SubLink(link.kind(), exprs(link.test()), link.operator(), query(link.query()));
            case Expr.Call call -> {
                Expr.Window window = call.window();
                List<Expr> arguments = exprs(call.arguments());
                yield new Expr.Call(
                        call.routine(),
                        call.distinct(),
                        arguments,
                        order(call, arguments),
                        call.withinGroup(),
                        optional(call.filter()),
                        window == null ? null : new Expr.Window(exprs(window.partition()), expr(window.rest())));
            }
        };
    }

    /** With DISTINCT, the order's items must stay the same as the arguments. */
    private @Nullable Expr order(Expr.Call call, List<Expr> rewritten) {
        if (call.distinct() && call.order() instanceof Expr.Phrase(List<Expr> parts)) {
            return new Expr.Phrase(map(parts, part -> {
                int argument = call.arguments().indexOf(part);
                return argument < 0 ? expr(part) : rewritten.get(argument);
            }));
        }
        return optional(call.order());
    }

    public Query query(Query query) {
        return switch (query) {
            case Select select -> {
                From from = select.from();
                yield ownExprs(select.withSource(from == null ? null : from(from), exprs(select.where())));
            }
            case Query.SetOperation(String operator, List<Query> arms) ->
                new Query.SetOperation(operator, map(arms, this::query));
            case Query.Values(List<List<Expr>> rows) -> new Query.Values(map(rows, this::exprs));
            case Query.With(List<Cte> ctes, boolean recursive, Query body) ->
                new Query.With(map(ctes, this::cte), recursive, query(body));
        };
    }

    /** Rewrites a block's outputs, order and limits, and leaves its FROM and WHERE. */
    public final Select ownExprs(Select select) {
        Finish finish = select.finish();
        List<Expr> given = Objects.requireNonNullElse(finish.distinctOn(), List.of());
        List<Expr> distinctOn = exprs(given);
        UnaryOperator<Expr> sorted = key -> given.contains(key) ? distinctOn.get(given.indexOf(key)) : expr(key);
        return select.withOutputs(outputs(select))
                .withFinish(new Finish(
                        finish.distinctOn() == null ? null : distinctOn,
                        map(finish.order(), key -> new SortKey(sorted.apply(key.value()), key.direction())),
                        optional(finish.offset()),
                        optional(finish.count()),
                        finish.withTies()));
    }

    /** The arguments of GROUPING must stay the same as the keys, even if a subquery comes out anew each time. */
    private List<Expr> outputs(Select select) {
        List<Expr> rewritten = new ArrayList<>(select.width());
        for (Expr output : select.outputs()) {
            if (output instanceof Expr.Call call
                    && call.is("GROUPING")
                    && Contents.of(call.arguments()).hasSubLink()
                    && select.outputs().subList(0, rewritten.size()).containsAll(call.arguments())) {
                List<Expr> keys = map(
                        call.arguments(), key -> rewritten.get(select.outputs().indexOf(key)));
                rewritten.add(new Expr.Call(call.routine(), keys.toArray(Expr[]::new)));
            } else {
                rewritten.add(expr(output));
            }
        }
        return rewritten;
    }

    public From from(From from) {
        return switch (from) {
            case From.Table table ->
                new From.Table(table.relation(), table.alias(), table.only(), optional(table.sample()));
            case From.Derived derived -> derived.with(query(derived.query()));
            case From.Function(Expr call, String alias, String columns) ->
                new From.Function(expr(call), alias, columns);
            case From.CteReference reference -> reference;
            case From.Join join -> new From.Join(join.type(), from(join.left()), from(join.right()), exprs(join.on()));
            case From.Moved moved -> moved;
        };
    }

    public Cte cte(Cte cte) {
        return new Cte(cte.name(), cte.columns(), statement(cte.body()), cte.clauses());
    }

    public final Statement statement(Statement statement) {
        return switch (statement) {
            case Query query -> query(query);
            case Write write -> write(write);
            case Statement.WriteWith with ->
                new Statement.WriteWith(map(with.ctes(), this::cte), with.recursive(), write(with.write()));
        };
    }

    public Write write(Write write) {
        Write.Target old = write.target();
        Write.Target target = new Write.Target(
                old.table(),
                map(old.checks(), check -> new Write.Check(check.view(), expr(check.condition()))),
                old.oldAlias(),
                old.newAlias(),
                old.viewRows() == null ? null : (From.Derived) from(old.viewRows()));
        List<Expr> returning = exprs(write.returning());
        return switch (write) {
            case Write.Insert insert -> {
                Write.OnConflict conflict = insert.onConflict();
                yield new Write.Insert(
                        target,
                        map(insert.fields(), this::field),
                        query(insert.source()),
                        conflict == null
                                ? null
                                : new Write.OnConflict(
                                        conflict.arbiter(),
                                        assignments(conflict.assignments()),
                                        exprs(conflict.where())),
                        returning);
            }
            case Write.Change change -> {
                From from = change.from();
                yield new Write.Change(
                        target,
                        assignments(change.assignments()),
                        from == null ? null : from(from),
                        exprs(change.where()),
                        returning);
            }
            case Write.Merge merge ->
                new Write.Merge(
                        target,
                        from(merge.source()),
                        exprs(merge.on()),
                        map(
                                merge.whens(),
                                when -> new Write.When(
                                        when.match(),
                                        exprs(when.condition()),
                                        when.action(),
                                        assignments(when.assignments()))),
                        returning);
        };
    }

    public final List<Assignment> assignments(List<Assignment> assignments) {
        return map(assignments, each -> new Assignment(map(each.fields(), this::field), expr(each.value())));
    }

    private Write.Field field(Write.Field field) {
        return new Write.Field(field.attribute(), optional(field.path()));
    }

    public final List<Expr> exprs(List<Expr> exprs) {
        return map(exprs, this::expr);
    }

    private @Nullable Expr optional(@Nullable Expr expr) {
        return expr == null ? null : expr(expr);
    }

    /** A loop, since a stream's frames would fill the stack on a deep tree. */
    private static <T> List<T> map(List<T> items, UnaryOperator<T> change) {
        List<T> changed = new ArrayList<>(items.size());
        for (T item : items) {
            changed.add(change.apply(item));
        }
        return changed;
    }
}
