package io.howdah.sql.canonical;

import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Tokens.Range;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parses one canonical query, in a scope of its own. */
final class QueryParser {
    private static final String[] LOCKS = {"FOR UPDATE", "FOR NO KEY", "FOR SHARE", "FOR KEY"};

    private final Source source;
    private final Tokens tokens;
    private final Scope scope;
    private final ExpressionParser expressions;
    /** The text of each output, to recognise it in ORDER BY and DISTINCT ON. */
    private final List<String> outputTexts = new ArrayList<>();

    /** DISTINCT ON and ORDER BY must have the very same subqueries. */
    private final Map<String, Expr> sortItems = new HashMap<>();

    record Parsed(Query query, List<String> names) {}

    QueryParser(Source source, @Nullable Scope parent) {
        this.source = source;
        this.tokens = source.tokens();
        this.scope = new Scope(parent);
        this.expressions = new ExpressionParser(source, scope);
    }

    static Query view(Source source, Relation view) {
        Source definition = source.definitionOf(view);
        return new QueryParser(definition, null)
                .parse(0, definition.tokens().size())
                .query();
    }

    Parsed parse(int from, int to) {
        WithParser.Clause with = new WithParser(source, scope).parse(from, to);
        Parsed body = body(with.end(), to);
        return with.kept().isEmpty()
                ? body
                : new Parsed(new Query.With(with.kept(), with.recursive(), body.query()), body.names());
    }

    private Parsed body(int from, int to) {
        int finish =
                Math.min(source.first(from, to, "ORDER BY", "OFFSET", "LIMIT", "FETCH"), source.first(from, to, LOCKS));
        int operator = source.first(from, finish, "UNION", "INTERSECT", "EXCEPT");
        if (operator == finish && tokens.is(from, "SELECT")) {
            return select(from, finish, to);
        }
        Parsed parsed = operator < finish ? setOperation(from, finish) : values(from, finish);
        if (finish == to) {
            return parsed;
        }
        From.Derived rows = source.aliases().derive(parsed.query(), "rows");
        scope.bind(
                "*VALUES*",
                new Scope.Binding(rows.alias(), FromParser.zip(parsed.names(), rows.columns()), Expr.Text.NULL, null));
        return new Parsed(Select.all(rows).withFinish(finish(finish, to, null)), parsed.names());
    }

    private Parsed setOperation(int from, int to) {
        List<Query> arms = new ArrayList<>();
        List<String> names = List.of();
        String operator = "";
        for (int start = from; start < to; ) {
            int end = start;
            while (end < to && !tokens.isAny(end, "UNION", "INTERSECT", "EXCEPT")) {
                end = tokens.skip(end);
            }
            int inset = tokens.is(start, "(") ? 1 : 0;
            Parsed arm = new QueryParser(source, scope).parse(start + inset, end - inset);
            names = arms.isEmpty() ? arm.names() : names;
            arms.add(arm.query());
            start = end + (tokens.is(end + 1, "ALL") ? 2 : 1);
            if (end < to && !operator.isEmpty() && !operator.equals(tokens.text(end, start))) {
                throw source.unknownSyntax(end);
            }
            operator = end < to ? tokens.text(end, start) : operator;
        }
        return new Parsed(new Query.SetOperation(operator, arms), names);
    }

    private Parsed values(int from, int to) {
        if (!tokens.is(from, "VALUES")) {
            throw source.unknownSyntax(from);
        }
        Query.Values values = new Query.Values(tokens.split(from + 1, to).stream()
                .map(row -> expressions.list(source.inside(row.from())))
                .toList());
        return new Parsed(
                values,
                IntStream.rangeClosed(1, values.width())
                        .mapToObj(i -> "column" + i)
                        .toList());
    }

    private Parsed select(int start, int finishStart, int to) {
        int window = tokens.find(start, finishStart, "WINDOW");
        int having = tokens.find(start, window, "HAVING");
        int group = tokens.find(start, having, "GROUP", "BY");
        int where = tokens.find(start, group, "WHERE");
        int fromClause = tokens.find(start, where, "FROM");
        From from = new FromParser(source, scope).parse(fromClause + 1, where);
        for (Range definition : tokens.split(window + 1, finishStart)) {
            scope.bindWindow(tokens.name(definition.from()), new Range(definition.from() + 3, definition.to() - 1));
        }

        boolean distinct = tokens.is(start + 1, "DISTINCT");
        boolean distinctOn = distinct && tokens.is(start + 2, "ON");
        int first = distinctOn ? tokens.skip(start + 3) : start + (distinct ? 2 : 1);
        List<String> names = new ArrayList<>();
        List<Expr> outputs = outputs(first, fromClause, names);
        List<Expr> distinctItems = distinctOn
                ? source.inside(start + 3).stream().map(this::sortItem).toList()
                : List.of();
        Select select = new Select(outputs, from, expressions.conditions(where + 1, group))
                .withFinish(finish(finishStart, to, distinct ? distinctItems : null))
                .withLocks(locks(finishStart, to));

        AggregateSplit split = new AggregateSplit(source, select);
        if (group < having) {
            // A subquery gets new aliases each time that it is parsed, so a key is taken from the outputs if it is
            // there.
            split.groupBy(group + 2, having, item -> {
                int output = outputTexts.indexOf(source.words(item));
                return output < 0 ? expressions.parse(item) : outputs.get(output);
            });
        }
        List<Expr> unusedWindows = window < finishStart && select.windows().isEmpty()
                ? List.of(expressions.phrase(window + 1, finishStart))
                : List.of();
        return new Parsed(
                split.apply(expressions.conditions(having + 1, window), unusedWindows, group < window), names);
    }

    /** Parses a select list or a RETURNING list, and adds its names. */
    List<Expr> outputs(int from, int to, List<String> names) {
        List<Expr> outputs = new ArrayList<>();
        for (Range item : tokens.split(from, to)) {
            boolean named = item.to() - item.from() > 2 && tokens.is(item.to() - 2, "AS");
            int end = named ? item.to() - 2 : item.to();
            outputs.add(expressions.parse(item.from(), end));
            outputTexts.add(source.words(new Range(item.from(), end)));
            names.add(tokens.isName(item.to() - 1) ? tokens.name(item.to() - 1) : "?column?");
        }
        return outputs;
    }

    private Finish finish(int from, int to, @Nullable List<Expr> distinctOn) {
        int locks = source.first(from, to, LOCKS);
        int limit = source.first(from, locks, "LIMIT", "FETCH");
        int offset = tokens.find(from, limit, "OFFSET");
        List<Query.SortKey> order = new ArrayList<>();
        for (Range item : tokens.split(from + 2, offset)) {
            int direction = source.first(item.from(), item.to(), "DESC", "USING", "NULLS");
            order.add(
                    new Query.SortKey(sortItem(new Range(item.from(), direction)), tokens.text(direction, item.to())));
        }
        boolean withTies = tokens.is(limit, "FETCH");
        Expr count = null;
        if (limit < locks && !tokens.is(limit + 1, "ALL")) {
            count = withTies ? expressions.parse(limit + 2, locks - 3) : expressions.parse(limit + 1, locks);
        }
        return new Finish(
                distinctOn, order, offset < limit ? expressions.parse(offset + 1, limit) : null, count, withTies);
    }

    private Expr sortItem(Range item) {
        if (item.to() == item.from() + 1 && tokens.kind(item.from()) == TokenKind.NUMBER) {
            return new Expr.Ordinal(Integer.parseInt(tokens.text(item.from())) - 1);
        }
        String text = source.words(item);
        int output = outputTexts.indexOf(text);
        if (output < 0 && tokens.is(item.from() + 1, "::")) {
            // A constant gets a cast here, so that it does not read as an output's number.
            output = outputTexts.indexOf(tokens.text(item.from()));
        }
        return output < 0
                ? sortItems.computeIfAbsent(text, first -> expressions.parse(item))
                : new Expr.Ordinal(output);
    }

    private List<Query.Lock> locks(int from, int to) {
        List<Query.Lock> locks = new ArrayList<>();
        for (int start = source.first(from, to, LOCKS); start < to; ) {
            int end = source.first(start + 1, to, LOCKS);
            int of = tokens.find(start, end, "OF");
            String alias = scope.alias(tokens.name(of + 1))
                    .orElseThrow(() -> source.unknownSyntax(of))
                    .alias();
            locks.add(new Query.Lock(tokens.text(start + 1, of), alias, tokens.text(of + 2, end)));
            start = end;
        }
        return locks;
    }
}
