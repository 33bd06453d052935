package io.howdah.planner.rewrite;

import io.howdah.planner.Catalog;
import io.howdah.planner.Refusals;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Write;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL runs a subquery in a branch of CASE, COALESCE or OR only if the branch is taken, while its stages here run first.
 * So one with effects stays with its caller, on the catalog. Any other's error is kept in a parameter until it is needed.
 *
 * <pre>
 * THEN (SELECT 1 / n FROM t)   becomes   THEN CASE WHEN $9 IS NULL OR howdah.rethrow($9) THEN (SELECT 1 / n FROM t) END
 * </pre>
 */
public final class GuardBranches extends Rewriter {
    private static final Expr GUARD = new Expr.Text("CASE WHEN ");
    private static final Expr CASE = new Expr.Text("CASE");
    private static final Expr THEN = new Expr.Text("THEN");

    private final SessionValues parameters;
    private final Catalog catalog;
    private final Set<String> ctesWithEffects = new HashSet<>();
    private boolean inBranch;

    public GuardBranches(Catalog catalog, SessionValues parameters) {
        this.catalog = catalog;
        this.parameters = parameters;
    }

    /** The parameter of an expression that this has made; null for any other. */
    public static @Nullable Integer parameterOf(Expr expr) {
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
        if (expr instanceof Expr.Junction(Expr.Connective connective, List<Expr> terms)
                && connective == Expr.Connective.OR) {
            return new Expr.Junction(connective, branches(terms, 1));
        }
        if (expr instanceof Expr.SubLink link) {
            return inBranch ? guarded(link) : withCaller(link, within(false, () -> super.expr(link)));
        }
        return super.expr(expr);
    }

    @Override
    public Query.Cte cte(Query.Cte cte) {
        if (cte.body() instanceof Query query && writes(Contents.of(query))) {
            ctesWithEffects.add(cte.name());
        }
        return super.cte(cte);
    }

    /** ON CONFLICT and MERGE's clauses are branches too. */
    @Override
    public Write write(Write write) {
        boolean branches =
                write instanceof Write.Merge || (write instanceof Write.Insert insert && insert.onConflict() != null);
        Write rewritten = within(false, () -> super.write(write));
        return !branches
                ? rewritten
                : switch (rewritten) {
                    case Write.Insert insert -> {
                        Write.OnConflict conflict = Objects.requireNonNull(((Write.Insert) write).onConflict());
                        yield new Write.Insert(
                                insert.target(),
                                insert.fields(),
                                insert.source(),
                                within(
                                        true,
                                        () -> new Write.OnConflict(
                                                conflict.arbiter(),
                                                assignments(conflict.assignments()),
                                                exprs(conflict.where()))),
                                insert.returning());
                    }
                    case Write.Merge merge ->
                        new Write.Merge(
                                merge.target(),
                                merge.source(),
                                merge.on(),
                                ((Write.Merge) within(true, () -> super.write(write))).whens(),
                                merge.returning());
                    case Write.Change change -> change;
                };
    }

    private <T> T within(boolean branch, Supplier<T> work) {
        boolean outer = inBranch;
        inBranch = branch;
        T result = work.get();
        inBranch = outer;
        return result;
    }

    /** A subquery that changes rows must not run for a query that has none. */
    private Expr withCaller(Expr.SubLink link, Expr rewritten) {
        return link.query().width() == 1 && writes(Contents.of(link.query()))
                ? new Expr.CatalogOnly(rewritten, Place.CATALOG_VOLATILE)
                : rewritten;
    }

    private boolean writes(Contents contents) {
        return contents.calls().stream()
                .anyMatch(call -> call.routine().reach() == Place.CATALOG_VOLATILE
                        && !catalog.usedByVolatile(call.routine()).written().isEmpty());
    }

    private List<Expr> branches(List<Expr> parts, int first) {
        return LocatedFrom.concat(
                exprs(parts.subList(0, first)), within(true, () -> exprs(parts.subList(first, parts.size()))));
    }

    private Expr guarded(Expr.SubLink link) {
        Expr inner = within(false, () -> super.expr(link));
        Contents contents = Contents.of(link.query());
        if (contents.uses(ctesWithEffects)) {
            throw Refusals.effectsInBranch();
        }
        if (link.kind() == Expr.SubLink.Kind.SCALAR && link.query().width() > 1) {
            return inner;
        }
        if (contents.has(Place.CATALOG_VOLATILE) || contents.has(Place.SEQUENCE)) {
            inner = new Expr.CatalogOnly(inner, Place.CATALOG_VOLATILE);
        }
        return guard(parameters.reserve("text[]"), inner);
    }

    /** The value, unless the parameter holds an error, which is then raised. */
    public static Expr guard(Expr.Parameter error, Expr value) {
        return Expr.of("CASE WHEN ? IS NULL OR howdah.rethrow(?) THEN ? END", error, error, value);
    }
}
