package io.howdah.coordinator.planner;

import io.howdah.coordinator.sql.Contents;
import io.howdah.coordinator.sql.Expr;
import io.howdah.coordinator.sql.Rewriter;
import io.howdah.coordinator.sql.Routine.Reach;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL runs a subquery in a branch of CASE or COALESCE only if the branch is taken, while its stages here run first.
 * So one with effects stays with its caller, on the catalog. Any other's error is kept in a parameter until it is needed.
 *
 * <pre>
 * THEN (SELECT 1 / n FROM t)   becomes   THEN CASE WHEN $9 IS NULL OR howdah.rethrow($9) THEN (SELECT 1 / n FROM t) END
 * </pre>
 */
final class GuardBranches extends Rewriter {
    private static final Expr GUARD = new Expr.Text("CASE WHEN ");
    private static final Expr CASE = new Expr.Text("CASE");
    private static final Expr THEN = new Expr.Text("THEN");

    private final SessionValues parameters;
    private boolean inBranch;

    GuardBranches(SessionValues parameters) {
        this.parameters = parameters;
    }

    /** The parameter of an expression that this has made; null for any other. */
    static @Nullable Integer parameterOf(Expr expr) {
        return expr instanceof Expr.Phrase(List<Expr> parts)
                        && parts.size() == 7
                        && parts.getFirst().equals(GUARD)
                        && parts.get(1) instanceof Expr.Parameter(int number, String type)
                        && number < 0
                ? number
                : null;
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Expr.Phrase(List<Expr> parts)
                && parts.contains(THEN)
                && parts.getFirst().equals(CASE)) {
            return new Expr.Phrase(branches(parts, parts.indexOf(THEN)));
        }
        if (expr instanceof Expr.Call call && call.is("COALESCE")) {
            return new Expr.Call(call.routine(), branches(call.arguments(), 1).toArray(Expr[]::new));
        }
        return inBranch && expr instanceof Expr.SubLink link ? guarded(link) : super.expr(expr);
    }

    private List<Expr> branches(List<Expr> parts, int first) {
        boolean outer = inBranch;
        List<Expr> rewritten = new ArrayList<>(exprs(parts.subList(0, first)));
        inBranch = true;
        rewritten.addAll(exprs(parts.subList(first, parts.size())));
        inBranch = outer;
        return rewritten;
    }

    private Expr guarded(Expr.SubLink link) {
        inBranch = false;
        Expr inner = super.expr(link);
        inBranch = true;
        Contents contents = Contents.of(link.query());
        if (link.kind() == Expr.SubLink.Kind.SCALAR && link.query().width() > 1) {
            return inner;
        }
        if (contents.has(Reach.CATALOG_VOLATILE) || contents.has(Reach.SEQUENCE)) {
            inner = new Expr.CatalogOnly(inner, Reach.CATALOG_VOLATILE);
        }
        Expr error = parameters.reserve("text[]");
        return Expr.of("CASE WHEN ? IS NULL OR howdah.rethrow(?) THEN ? END", error, error, inner);
    }
}
