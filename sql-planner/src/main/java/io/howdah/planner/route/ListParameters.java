package io.howdah.planner.route;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one plan good for IN lists and VALUES of any length. PostgreSQL has analysed the statement with one item written
 * twice, so the types and the casts are those that it gives any longer list. Each item's parameter becomes an array.
 *
 * <pre>
 * k = ANY (ARRAY[$1::bigint, $1::bigint])   becomes   k = ANY ($1::bigint[])
 * VALUES ($1, $2, now()), ($1, $2, now())   becomes   SELECT c1, c2, now() FROM ROWS FROM (unnest($1), unnest($2))
 * </pre>
 */
public final class ListParameters extends Rewriter {
    private static final Expr.Text ROWS_FROM = new Expr.Text("ROWS FROM (pg_catalog.unnest(");

    /** PostgreSQL made something else of a list, as it does where no array can hold the items. */
    public static final class NoList extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final Set<Integer> numbers;

    /** @param numbers the parameters that stand for an item; those of one VALUES must get arrays of one length */
    public ListParameters(Set<Integer> numbers) {
        this.numbers = numbers;
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Expr.Array(List<Expr> items) && isTwice(items)) {
            Expr array = arrayOf(items.getFirst(), item -> isItem(item) ? arrayOf((Expr.Parameter) item) : null);
            if (array != null) {
                return array;
            }
        }
        if (isItem(expr)) {
            throw new NoList();
        }
        return super.expr(expr);
    }

    @Override
    public Query query(Query query) {
        if (!(query instanceof Query.Values(List<List<Expr>> rows)) || !isTwice(rows)) {
            return super.query(query);
        }
        List<Expr> arrays = new ArrayList<>();
        List<Expr> row = new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                if (!isItem(expr)) {
                    return super.expr(expr);
                }
                arrays.add(arrayOf((Expr.Parameter) expr));
                return column(arrays.size());
            }
        }.exprs(rows.getFirst());
        if (arrays.isEmpty()) {
            return super.query(query);
        }
        String calls = String.join("), pg_catalog.unnest(", Collections.nCopies(arrays.size(), "?"));
        String names = IntStream.rangeClosed(1, arrays.size())
                .mapToObj(i -> column(i).name())
                .collect(Collectors.joining(", ", "(", ")"));
        Expr call = Expr.of(ROWS_FROM.sql() + calls + "))", arrays.toArray(Expr[]::new));
        return new Query.Select(row, new From.Function(call, column(1).alias(), names), List.of());
    }

    /** Whether this rule made the query out of VALUES. */
    static boolean isValues(Query.Select select) {
        return select.from() instanceof From.Function function
                && function.call() instanceof Expr.Phrase(List<Expr> parts)
                && parts.getFirst().equals(ROWS_FROM);
    }

    /** For such a query, an array of an output's values; null if it is more than a column under casts. */
    static @Nullable Expr valuesOf(Query.Select values, int output) {
        List<Expr> parts = ((Expr.Phrase) ((From.Function) Objects.requireNonNull(values.from())).call()).parts();
        return arrayOf(
                values.outputs().get(output),
                item -> IntStream.rangeClosed(1, parts.size() / 2)
                        .filter(i -> item.equals(column(i)))
                        .mapToObj(i -> parts.get(2 * i - 1))
                        .findFirst()
                        .orElse(null));
    }

    private static Expr.Column column(int number) {
        return new Expr.Column("howdah_values", "c" + number, null);
    }

    private boolean isItem(Expr expr) {
        return expr instanceof Expr.Parameter parameter && numbers.contains(parameter.number());
    }

    private static boolean isTwice(List<?> items) {
        return items.size() == 2 && items.getFirst().equals(items.getLast());
    }

    private static Expr arrayOf(Expr.Parameter item) {
        return new Expr.Parameter(item.number(), item.type() + "[]");
    }

    /** A cast of an array casts each element. */
    private static @Nullable Expr arrayOf(Expr item, Function<Expr, @Nullable Expr> bare) {
        if (item instanceof Expr.Cast(Expr value, String type)) {
            Expr array = type.endsWith("[]") ? null : arrayOf(value, bare);
            return array == null ? null : new Expr.Cast(array, type + "[]");
        }
        return bare.apply(item);
    }
}
