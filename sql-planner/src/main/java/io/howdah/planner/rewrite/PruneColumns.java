package io.howdah.planner.rewrite;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Blanks the outputs of subqueries that nothing reads, so that nothing moves for their sake.
 *
 * <pre>
 * SELECT a FROM (SELECT a, b FROM t) s   becomes   SELECT a FROM (SELECT a, NULL FROM t) s
 * </pre>
 */
public final class PruneColumns extends Rewriter {
    private final Set<Column> used;
    private boolean changed;

    private PruneColumns(Set<Column> used) {
        this.used = used;
    }

    public static Statement apply(Statement statement) {
        // Each round may leave the outputs of the next level unread.
        PruneColumns round = new PruneColumns(Contents.of(statement).columns());
        Statement pruned = round.statement(statement);
        return round.changed ? apply(pruned) : statement;
    }

    @Override
    public From from(From from) {
        if (from instanceof From.Derived derived && !used.contains(Column.of(derived.alias(), Column.Form.WHOLE_ROW))) {
            Query query = derived.query();
            for (int output = 0; output < derived.columns().size(); output++) {
                if (!used.contains(derived.columns().get(output)) && isOptional(query, output)) {
                    query = blank(query, output);
                }
            }
            return super.from(derived.with(query));
        }
        return super.from(from);
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Expr.SubLink link && link.kind() == Expr.SubLink.Kind.EXISTS) {
            Query query = link.query();
            for (int output = 0; output < query.width(); output++) {
                query = isOptional(query, output) ? blank(query, output) : query;
            }
            return super.expr(link.with(query));
        }
        return super.expr(expr);
    }

    private static boolean isOptional(Query query, int output) {
        return switch (query) {
            case Select select -> {
                Contents contents = Contents.of(select.outputs().get(output));
                yield !contents.isVolatile()
                        && !contents.returnsSet()
                        && !List.of().equals(select.finish().distinctOn())
                        && !select.ownExprs().contains(new Expr.Ordinal(output))
                        && (select.grouping() == null
                                || output >= select.grouping().keys());
            }
            case Query.SetOperation operation ->
                operation.isUnionAll() && operation.arms().stream().allMatch(arm -> isOptional(arm, output));
            case Query.With with -> isOptional(with.body(), output);
            case Query.Values values -> false;
        };
    }

    private Query blank(Query query, int output) {
        return switch (query) {
            case Select select -> {
                List<Expr> outputs = new ArrayList<>(select.outputs());
                changed |= !outputs.set(output, Expr.Text.NULL).equals(Expr.Text.NULL);
                yield select.withOutputs(outputs);
            }
            case Query.SetOperation operation ->
                new Query.SetOperation(
                        operation.operator(),
                        operation.arms().stream().map(arm -> blank(arm, output)).toList());
            case Query.With with -> new Query.With(with.ctes(), with.recursive(), blank(with.body(), output));
            case Query.Values values -> values;
        };
    }
}
