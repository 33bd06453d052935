package io.howdah.planner.rewrite;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Lists the items of a long inner join, since PostgreSQL keeps to the written order of more than {@code join_collapse_limit} JOINs.
 * That order was chosen only for what has to move.
 *
 * <pre>
 * FROM a JOIN b ON p JOIN c ON q ...   becomes   FROM a, b, c ... WHERE p AND q
 * </pre>
 */
public final class FreeJoinOrder extends Rewriter {
    @Override
    public Query query(Query original) {
        Query query = super.query(original);
        if (!(query instanceof Query.Select select) || select.from() == null) {
            return query;
        }
        List<From> items = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>();
        From.flatten(select.from(), items, conditions);
        if (items.size() <= From.MOST_REORDERED) {
            return query;
        }
        conditions.addAll(select.where());
        return select.withSource(From.cross(items), conditions);
    }
}
