package io.howdah.planner.rewrite;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.FallibleConditions;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Leaves out of a common table expression the rows that none of its readers wants.
 *
 * <pre>
 * WITH s AS (SELECT y, ... FROM t) SELECT ... FROM s a, s b WHERE a.y = 1 AND b.y = 2   becomes
 * WITH s AS (SELECT y, ... FROM t WHERE y = 1 OR y = 2) SELECT ...
 * </pre>
 */
public final class NarrowSharedRows extends Rewriter {
    /** They cannot fail, and no NULL that an outer join makes up in place of a row can pass them. */
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=", "= ANY");

    private final String name;
    private final List<From.CteReference> references = new ArrayList<>();
    private final Map<String, List<Expr>> conditionsByAlias = new HashMap<>();

    private NarrowSharedRows(String name) {
        this.name = name;
    }

    /** @param readers all that may refer to it */
    public static Query apply(String name, Query body, List<Statement> readers, PlanDraft planning) {
        Contents contents = Contents.of(body);
        if (contents.isVolatile() || contents.locksRows()) {
            return body;
        }
        NarrowSharedRows walk = new NarrowSharedRows(name);
        readers.forEach(walk::statement);
        From.Derived all = planning.aliases.derive(body, "shared");
        From.Derived rows = all;
        for (int output = 0; output < body.width(); output++) {
            Column column = all.columns().get(output);
            List<Expr> wanted = walk.wanted(
                    output,
                    column,
                    () -> planning.types
                            .of(column, all)
                            .filter(type -> type.sql().equals("character varying"))
                            .isPresent());
            // PostgreSQL computes the outputs only of the rows that the body keeps, and a condition may come before
            // that.
            if (!wanted.isEmpty() && !wanted.contains(Expr.Text.TRUE) && FallibleConditions.isSafeOver(column, all)) {
                Expr any = wanted.size() == 1 ? wanted.getFirst() : new Expr.Junction(Expr.Connective.OR, wanted);
                rows = Objects.requireNonNullElse(PushFilters.into(rows, any), rows);
            }
        }
        return rows.query();
    }

    /** What each reader asks of one output, which is here called {@code as}. */
    private List<Expr> wanted(int output, Column as, BooleanSupplier isVarchar) {
        return references.stream()
                .map(reference -> {
                    Column column = reference.columns().get(output);
                    return Rewriter.replacing(Map.of(column, as))
                            .expr(Expr.all(conditionsByAlias.getOrDefault(reference.alias(), List.of()).stream()
                                    .filter(condition -> compares(condition, column, isVarchar))
                                    .toList()));
                })
                .distinct()
                .toList();
    }

    private static boolean compares(Expr condition, Column column, BooleanSupplier isVarchar) {
        return condition instanceof Expr.Binary(String operator, Expr left, Expr right)
                && COMPARISONS.contains(operator)
                && (left.equals(column) || (left.equals(new Expr.Cast(column, "text")) && isVarchar.getAsBoolean()))
                && Contents.of(right).isConstant();
    }

    @Override
    public Query query(Query query) {
        if (query instanceof Query.Select select && select.from() != null) {
            List<Expr> conditions = LocatedFrom.concat(select.where(), Predicates.holdingIn(select.from()));
            Contents.aliases(select.from()).forEach(alias -> conditionsByAlias.put(alias, conditions));
        }
        return super.query(query);
    }

    @Override
    public From from(From from) {
        if (from instanceof From.CteReference reference && reference.name().equals(name)) {
            references.add(reference);
        }
        return super.from(from);
    }
}
