package io.howdah.planner.stage;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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
