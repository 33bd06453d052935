package io.howdah.planner.rewrite;

import io.howdah.planner.Catalog;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Template;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Has the catalog evaluate, once, what only it can and what is the same for every row.
 *
 * <pre>
 * placed > now()        becomes   placed > $3
 * price > threshold()   becomes   price > (SELECT threshold())
 * </pre>
 *
 * A function that may read tables becomes a subquery, so that it sees the statement's snapshot.
 */
public final class SessionValues extends Rewriter {
    /** Code on the workers must tell the same time as the statement. */
    private static final List<Expr> CLOCK =
            List.of(new Expr.Text("pg_catalog.now()"), new Expr.Text("pg_catalog.statement_timestamp()"));

    private final ExpressionTypes types;
    private final int given;
    private final List<Expr> values = new ArrayList<>();
    private int reserved;

    /** @param given how many parameters the statement has of its own */
    public SessionValues(Catalog catalog, int given) {
        this.types = new ExpressionTypes(catalog);
        this.given = given;
    }

    @Override
    public Expr expr(Expr original) {
        Expr expr = super.expr(original);
        // Users write a subquery around such a value, to have PostgreSQL evaluate it once.
        if (expr instanceof Expr.SubLink && isOwn(Predicates.withoutSubquery(expr))) {
            return Predicates.withoutSubquery(expr);
        }
        Place reach = switch (expr) {
            case Expr.Call call
            when call.routine().kind() == Routine.Kind.SCALAR
                    && call.window() == null
                    && Contents.of(call.arguments()).isConstant() ->
                call.routine().reach();
            case Expr.CatalogOnly only when Contents.of(only.value()).isConstant() -> only.reach();
            default -> Place.PURE;
        };
        if (reach != Place.SESSION && (reach != Place.CATALOG || expr instanceof Expr.CatalogOnly)) {
            return expr;
        }
        Optional<ValueType> type =
                types.of(expr, null).filter(known -> known.domain().isEmpty());
        if (type.isEmpty()) {
            return expr;
        }
        // COALESCE keeps ANY from taking the subquery for its own.
        return reach == Place.SESSION
                ? add(expr, type.get().sql())
                : new Expr.Call(
                        Routine.scalar("COALESCE"),
                        new Expr.SubLink(Expr.SubLink.Kind.SCALAR, new Query.Select(List.of(expr), null, List.of())));
    }

    private boolean isOwn(Expr value) {
        return Contents.of(value).isConstant() && !expanded(value).equals(value);
    }

    /** A parameter with the value of a constant, which may itself use such parameters. */
    public Expr.Parameter add(Expr value, String type) {
        Expr whole = expanded(value);
        if (!values.contains(whole)) {
            values.add(whole);
        }
        return new Expr.Parameter(given + values.indexOf(whole) + 1, type);
    }

    /** A parameter whose value the executor sets. Their numbers count down, to stay clear of the others. */
    public Expr.Parameter reserve(String type) {
        return new Expr.Parameter(--reserved, type);
    }

    private Expr expanded(Expr value) {
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Expr.Parameter parameter && parameter.number() > given
                        ? values.get(parameter.number() - given - 1)
                        : super.expr(expr);
            }
        }.expr(value);
    }

    public @Nullable Template query() {
        return values.isEmpty()
                ? null
                : SqlWriter.whole(new Query.Select(LocatedFrom.concat(values, CLOCK), null, List.of()));
    }
}
