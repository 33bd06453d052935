package io.howdah.planner.write;

import com.google.common.collect.Lists;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Set-returning calls that advance together in FROM, each giving one column: {@code unnest(a, b)} or {@code ROWS FROM}.
 *
 * @param columns one for each call, and then any of WITH ORDINALITY
 */
record RowsFrom(String alias, List<Expr> calls, List<Column> columns) {
    private static final Routine UNNEST = new Routine("unnest", Routine.Kind.SET_RETURNING, Routine.Place.PURE);
    private static final Expr ORDINALITY = new Expr.Text("ORDINALITY");

    static Optional<RowsFrom> of(From.Function item) {
        List<Expr> parts = item.call() instanceof Expr.Phrase phrase ? phrase.parts() : List.of(item.call());
        Tokens list = new Tokens(item.columnList());
        if (list.size() == 0) {
            return Optional.empty();
        }
        List<Column> columns = list.split(1, list.size() - 1).stream()
                .map(name -> new Column(item.alias(), list.name(name.from()), null))
                .toList();
        return parts.stream()
                .filter(Call.class::isInstance)
                .findFirst()
                .map(call -> callsIn((Call) call))
                .filter(calls -> columns.size() == calls.size() + (parts.contains(ORDINALITY) ? 1 : 0))
                .map(calls -> new RowsFrom(item.alias(), calls, columns));
    }

    /** The parser takes both keywords for the name of a function. */
    private static List<Expr> callsIn(Call call) {
        if (call.is("UNNEST")) {
            return call.arguments().stream()
                    .<Expr>map(array -> new Call(UNNEST, array))
                    .toList();
        }
        return call.is("FROM") ? call.arguments() : List.of(call);
    }

    Optional<Expr> callFor(Column column) {
        int place = columns.indexOf(column);
        return place >= 0 && place < calls.size() ? Optional.of(calls.get(place)) : Optional.empty();
    }

    /** The same rows, with one column computed from its own value and from that of a further call. */
    From replacing(Column column, Expr further, BinaryOperator<Expr> value, Aliases aliases) {
        String inner = aliases.fresh("rows");
        List<Column> all = IntStream.rangeClosed(0, columns.size())
                .mapToObj(i -> new Column(inner, "c" + i, null))
                .toList();
        From rows = new From.Function(
                Expr.of(
                        columns.size() > calls.size() ? "ROWS FROM (?, ?) WITH ORDINALITY" : "ROWS FROM (?, ?)",
                        further,
                        Expr.commas(calls)),
                inner,
                "(" + Quote.names(Lists.transform(all, Column::name)) + ")");
        List<Expr> outputs = new ArrayList<>(all.subList(1, all.size()));
        int place = columns.indexOf(column);
        outputs.set(place, value.apply(outputs.get(place), all.getFirst()));
        return new From.Derived(new Query.Select(outputs, rows, List.of()), alias, columns, false);
    }
}
