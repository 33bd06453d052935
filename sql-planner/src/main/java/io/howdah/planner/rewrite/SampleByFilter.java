package io.howdah.planner.rewrite;

import io.howdah.planner.relational.SubqueryPlanner;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import java.util.List;

/**
 * Takes out of TABLESAMPLE what the table's own server cannot evaluate before it scans.
 *
 * <pre>
 * t TABLESAMPLE BERNOULLI (f())     becomes   t TABLESAMPLE BERNOULLI ((SELECT f()))
 * t TABLESAMPLE BERNOULLI (o.size)  becomes   t JOIN LATERAL (SELECT WHERE howdah.is_sampled(o.size, …, t.ctid)) ON true
 * </pre>
 */
public final class SampleByFilter extends Rewriter {
    private static final Routine IS_SAMPLED =
            new Routine("howdah.is_sampled", Routine.Kind.SCALAR, Routine.Place.VOLATILE);

    private final Aliases aliases;

    public SampleByFilter(Aliases aliases) {
        this.aliases = aliases;
    }

    @Override
    public From from(From original) {
        From from = super.from(original);
        if (!(from instanceof From.Table table && table.sample() instanceof Expr.Phrase(List<Expr> parts))) {
            return from;
        }
        // The method, its arguments in brackets, and perhaps REPEATABLE and a seed in brackets.
        if (!Contents.of(parts).isCorrelated()) {
            List<Expr> once = parts.stream()
                    .map(part -> SubqueryPlanner.whyCatalog(List.of(part)) == null
                            ? part
                            : Expr.of(
                                    "(?)",
                                    new Expr.SubLink(
                                            Expr.SubLink.Kind.SCALAR,
                                            new Query.Select(List.of(part), null, List.of()))))
                    .toList();
            return new From.Table(table.relation(), table.alias(), table.only(), new Expr.Phrase(once));
        }
        if (!(parts.getFirst() instanceof Expr.Text(String method) && method.matches("bernoulli|system"))) {
            return from;
        }
        boolean repeatable = parts.size() > 2;
        Expr sampled = new Expr.Call(
                IS_SAMPLED,
                new Expr.Cast(parts.get(1), "real"),
                new Expr.Text(Boolean.toString(repeatable)),
                new Expr.Cast(repeatable ? parts.getLast() : Expr.Text.NULL, "double precision"),
                Expr.Column.of(table.alias(), Expr.Column.Form.TID));
        return From.cross(
                new From.Table(table.relation(), table.alias(), table.only(), null),
                aliases.derive(new Query.Select(List.of(), null, List.of(sampled)), "sampled"));
    }
}
