package io.howdah.planner.stage;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds whether a statement has a condition that may raise an error for some row. Only plain comparisons are known not to. */
public final class FallibleConditions extends Rewriter {
    private static final Pattern COMPARISON = Pattern.compile("(=|<>|<=?|>=?)( ANY| ALL)?");
    private static final Pattern TEST = Pattern.compile("([()\\s]|IS|NOT|NULL|TRUE|FALSE)*");

    private final List<Expr> conditions = new ArrayList<>();

    /** PostgreSQL puts a subquery's outputs into the conditions on them. */
    private final List<Expr> derivedOutputs = new ArrayList<>();

    private FallibleConditions() {}

    public static boolean areIn(Statement statement) {
        FallibleConditions found = new FallibleConditions();
        found.statement(statement);
        return !found.conditions.isEmpty()
                && !Stream.concat(found.conditions.stream(), found.derivedOutputs.stream())
                        .allMatch(FallibleConditions::isSafe);
    }

    /** Whether the condition may raise an error. A test for a row that meets plain comparisons does not. */
    public static boolean mayFail(Expr condition) {
        return switch (condition) {
            case Expr.SubLink link
            when link.kind() == Expr.SubLink.Kind.EXISTS
                    && link.query() instanceof Query.Select select
                    && select.grouping() == null
                    && select.from() instanceof From.Moved ->
                !LocatedFrom.concat(select.where(), select.ownExprs()).stream().allMatch(FallibleConditions::isSafe);
            case Expr.Phrase(List<Expr> parts) ->
                parts.stream()
                        .anyMatch(part -> part instanceof Expr.Text(String sql)
                                ? !TEST.matcher(sql).matches()
                                : mayFail(part));
            default -> !isSafe(condition);
        };
    }

    /** Whether an expression has a value for every row of the item, even one that a filter or a join is about to drop. */
    public static boolean isSafeOver(Expr expr, @Nullable From from) {
        return isSafe(expr) && Contents.of(expr).columns().stream().allMatch(column -> isSafeColumn(column, from));
    }

    private static boolean isSafeColumn(Expr.Column column, @Nullable From from) {
        return switch (from) {
            case null -> true;
            case From.Join join -> isSafeColumn(column, join.left()) && isSafeColumn(column, join.right());
            case From.Moved stored -> true;
            case From.Named other when !other.alias().equals(column.alias()) -> true;
            // A generated column may be virtual, and so be computed as it is read.
            case From.Table table ->
                !table.relation().opaque()
                        && table.relation()
                                .attribute(column.name())
                                .filter(Relation.Attribute::generated)
                                .isEmpty();
            case From.Derived derived ->
                derived.columns().contains(column)
                        && isSafeOutput(derived.query(), derived.columns().indexOf(column));
            case From.Function function -> true;
            case From.CteReference inlined -> false;
        };
    }

    private static boolean isSafeOutput(Query query, int output) {
        return switch (query) {
            case Query.Select select ->
                (select.outputs().get(output) instanceof Expr.Call call && call.isAggregate())
                        || isSafeOver(select.outputs().get(output), select.from());
            case Query.SetOperation operation -> operation.arms().stream().allMatch(arm -> isSafeOutput(arm, output));
            case Query.With with -> isSafeOutput(with.body(), output);
            case Query.Values values -> true;
        };
    }

    @Override
    public Query query(Query query) {
        if (query instanceof Query.Select select) {
            conditions.addAll(select.where());
        }
        return super.query(query);
    }

    @Override
    public From from(From from) {
        if (from instanceof From.Join join) {
            conditions.addAll(join.on());
        } else if (from instanceof From.Derived) {
            Contents.of(from).blocks().forEach(block -> derivedOutputs.addAll(block.outputs()));
        }
        return super.from(from);
    }

    @Override
    public Query.Cte cte(Query.Cte cte) {
        Contents.of(cte.body()).blocks().forEach(block -> derivedOutputs.addAll(block.outputs()));
        return super.cte(cte);
    }

    @Override
    public Write write(Write write) {
        switch (write) {
            case Write.Insert insert -> {}
            case Write.Change change -> conditions.addAll(change.where());
            case Write.Merge merge -> conditions.addAll(merge.on());
        }
        return super.write(write);
    }

    private static boolean isSafe(Expr expr) {
        return switch (expr) {
            case Expr.Column column -> true;
            case Expr.Cast(Expr.Column column, String type) when type.equals("text") -> true;
            case Expr.Binary(String operator, Expr left, Expr right)
            when COMPARISON.matcher(operator).matches() -> isSafe(left) && isSafe(right);
            case Expr.Junction junction -> junction.terms().stream().allMatch(FallibleConditions::isSafe);
            case Expr.Phrase(List<Expr> parts)
            when parts.stream()
                    .allMatch(part -> part instanceof Expr.Text(String sql)
                            ? TEST.matcher(sql).matches()
                            : isSafe(part)) -> true;
            // An aggregate comes after every scan.
            case Expr.Call call when call.isAggregate() -> true;
            default -> Contents.of(expr).columns().isEmpty();
        };
    }
}
