package io.howdah.planner.rewrite;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds the subqueries whose order of rows nothing can see, so that their ORDER BY need not bring the rows together.
 *
 * <pre>
 * SELECT count(*) FROM (SELECT ... ORDER BY a) s       ignores it
 * SELECT array_agg(a) FROM (SELECT ... ORDER BY a) s   does not
 * </pre>
 */
public final class IgnoredOrders extends Rewriter {
    private static final Set<String> BLIND_AGGREGATES =
            Set.of("count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every", "GROUPING");

    private final Set<String> aliases = new HashSet<>();
    /** Whether the order of the query or FROM item that the walk is at can be seen. */
    private boolean seen = true;

    private IgnoredOrders() {}

    public static Set<String> aliasesIn(Statement statement) {
        IgnoredOrders walk = new IgnoredOrders();
        walk.statement(statement);
        return walk.aliases;
    }

    /** Whether its value does not depend on the order that its rows come in. */
    public static boolean isBlind(Expr.Call aggregate) {
        return BLIND_AGGREGATES.contains(aggregate.routine().sql());
    }

    @Override
    public Query query(Query query) {
        boolean before = seen;
        seen = switch (query) {
            case Select select -> seesInputOrder(select);
            case Query.SetOperation operation -> seen && operation.isUnionAll();
            default -> seen;
        };
        super.query(query);
        seen = before;
        return query;
    }

    private boolean seesInputOrder(Select select) {
        Query.Finish finish = select.finish();
        Contents own = Contents.of(select.ownExprs());
        boolean passesOn = select.grouping() == null && finish.order().isEmpty() && (seen || finish.limits());
        return passesOn
                || own.isVolatile()
                || !select.locks().isEmpty()
                || (finish.distinctOn() != null && !finish.distinctOn().isEmpty())
                || own.calls().stream()
                        .anyMatch(call -> call.window() != null
                                || (call.isAggregate() && call.order() == null && !isBlind(call)));
    }

    @Override
    public From from(From from) {
        if (from instanceof From.Derived derived && !seen) {
            aliases.add(derived.alias());
        }
        return super.from(from);
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Expr.SubLink link) {
            exprs(link.test());
            with(link.kind() == Expr.SubLink.Kind.ARRAY, () -> query(link.query()));
            return expr;
        }
        return super.expr(expr);
    }

    @Override
    public Query.Cte cte(Query.Cte cte) {
        with(true, () -> super.cte(cte));
        return cte;
    }

    private void with(boolean orderIsSeen, Runnable walk) {
        boolean before = seen;
        seen = orderIsSeen;
        walk.run();
        seen = before;
    }
}
