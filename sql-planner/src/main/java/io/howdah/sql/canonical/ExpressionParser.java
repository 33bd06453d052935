package io.howdah.sql.canonical;

import com.google.common.base.Ascii;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Tokens.Range;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Phrase;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.Expr.Text;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Routine.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses canonical expressions. Every operator has its own brackets, so there is no precedence to know; keywords are
 * in capitals; and a call's bracket follows its name without a space.
 */
final class ExpressionParser {
    private static final Text OPEN = new Text("(");
    private static final Text CLOSE = new Text(")");
    private static final Set<String> SESSION_KEYWORDS = Stream.concat(
                    ClockNames.KEYWORDS.stream().map(Ascii::toUpperCase),
                    Stream.of(
                            "CURRENT_ROLE",
                            "CURRENT_USER",
                            "USER",
                            "SESSION_USER",
                            "SYSTEM_USER",
                            "CURRENT_CATALOG",
                            "CURRENT_SCHEMA"))
            .collect(Collectors.toSet());
    private static final Set<String> AGGREGATE_KEYWORDS = Set.of("GROUPING", "JSON_ARRAYAGG", "JSON_OBJECTAGG");
    /** Their values are OIDs, which differ between servers. Text search configurations are only ever used by name. */
    private static final Pattern OID_TYPES =
            Pattern.compile("(oid|reg(class|collation|namespace|oper|operator|proc|procedure|role|type))(\\[])?");

    private final Source source;
    private final Tokens tokens;
    private final Scope scope;
    /** Just after the item that was parsed last. */
    private int at;

    ExpressionParser(Source source, Scope scope) {
        this.source = source;
        this.tokens = source.tokens();
        this.scope = scope;
    }

    Expr parse(Range range) {
        return parse(range.from(), range.to());
    }

    Expr parse(int from, int to) {
        List<Expr> parts = parts(from, to);
        return parts.size() == 1 ? unwrap(parts.getFirst()) : new Phrase(parts);
    }

    List<Expr> list(List<Range> items) {
        List<Expr> exprs = new ArrayList<>(items.size());
        for (Range item : items) {
            exprs.add(parse(item));
        }
        return exprs;
    }

    /** The conditions in a clause, of which there are none if it is absent. */
    List<Expr> conditions(int from, int to) {
        return from >= to ? List.of() : parse(from, to).conjuncts();
    }

    /** Tokens that are not one expression, kept as they are written. */
    Expr phrase(int from, int to) {
        return new Phrase(parts(from, to));
    }

    private List<Expr> parts(int from, int to) {
        List<Expr> parts = new ArrayList<>();
        for (at = from; at < to; ) {
            parts.add(item());
        }
        return parts;
    }

    /** Drops brackets that hold just one item. */
    private static Expr unwrap(Expr expr) {
        return expr instanceof Phrase(List<Expr> parts)
                        && parts.size() == 3
                        && parts.getFirst().equals(OPEN)
                        && parts.getLast().equals(CLOSE)
                ? unwrap(parts.get(1))
                : expr;
    }

    private Expr item() {
        Expr item = primary();
        while (true) {
            if (tokens.is(at, "::")) {
                String type = type(at + 1);
                item = cast(unwrap(item), type);
            } else if (tokens.isAny(at, "[", ".") && touches(at)) {
                item = new Phrase(List.of(OPEN, unwrap(item), CLOSE, path()));
            } else {
                return item;
            }
        }
    }

    private Expr cast(Expr value, String type) {
        Expr cast = new Expr.Cast(value, type);
        if (OID_TYPES.matcher(type).matches()
                || (!(value instanceof Text) && source.schema().hasMutableCastTo(type))) {
            return new Expr.CatalogOnly(cast, Place.CATALOG);
        }
        boolean readsClock = value instanceof Expr.Cast(Text(String literal), String from)
                && (type.equals("date") || type.startsWith("time"))
                && ClockNames.WORD.matcher(literal).find();
        return readsClock ? new Expr.CatalogOnly(cast, Place.SESSION) : cast;
    }

    /** The subscripts and field names from this place on. */
    Expr path(int from) {
        at = from;
        return path();
    }

    private Expr path() {
        List<Expr> steps = new ArrayList<>();
        while (tokens.isAny(at, "[", ".")) {
            int end = tokens.is(at, ".") ? at + 2 : tokens.skip(at);
            steps.add(tokens.is(at, ".") ? new Text(tokens.text(at, end)) : Expr.of("[?]", phrase(at + 1, end - 1)));
            at = end;
        }
        return new Phrase(steps);
    }

    private Expr primary() {
        int start = at;
        if (tokens.is(start, "(")) {
            return endingAt(tokens.skip(start), group(start));
        }
        if (!tokens.isName(start)) {
            return new Text(tokens.text(at++));
        }
        int nameEnd = tokens.is(start + 1, ".") ? start + 3 : start + 1;
        boolean bracket = tokens.isAny(nameEnd, "(", "[") && touches(nameEnd);
        String word = tokens.text(start);
        if (SESSION_KEYWORDS.contains(word)) {
            int end = bracket ? tokens.skip(nameEnd) : nameEnd;
            return endingAt(end, new Expr.CatalogOnly(new Text(tokens.text(start, end)), Place.SESSION));
        }
        if (tokens.matches(start, "CASE", "WHEN", "howdah", ".", "is_alias", "(")) {
            // CASE WHEN howdah.is_alias('j'::text) THEN NULL::integer ELSE k END
            int column = tokens.find(start, tokens.size(), "ELSE") + 1;
            int end = tokens.find(column, tokens.size(), "END");
            Optional<Scope.Binding> alias = scope.alias(tokens.string(start + 6));
            Optional<Expr> merged = tokens.is(column, "ROW")
                    ? alias.map(Scope.Binding::wholeRow)
                    : alias.filter(found -> end == column + 1).flatMap(found -> found.column(tokens.name(column)));
            return endingAt(end + 1, merged.orElseGet(() -> parse(column, end)));
        }
        if (word.equals("CASE")) {
            List<Expr> parts = new ArrayList<>(List.of(new Text(tokens.text(at++))));
            while (!tokens.is(at, "END") && at < tokens.size()) {
                parts.add(item());
            }
            parts.add(new Text(tokens.text(at++)));
            return new Phrase(parts);
        }
        if (word.equals("COLLATE")) {
            int end = tokens.is(start + 2, ".") ? start + 4 : start + 2;
            return endingAt(end, new Text(tokens.text(start, end)));
        }
        if (bracket && (word.equals("ARRAY") || tokens.is(nameEnd, "("))) {
            return bracketed(start, nameEnd);
        }
        return reference(start, nameEnd);
    }

    private Expr reference(int start, int end) {
        at = end;
        Optional<Expr> found;
        if (end == start + 1) {
            // A field of EXTRACT and the name of an argument look like columns.
            boolean label = tokens.is(start - 2, "EXTRACT") || tokens.is(end, "=>") || isKeyword(start);
            if (!label && !source.respelled() && scope.isAmbiguous(tokens.name(start))) {
                throw SqlError.unsupported(
                        "a view's subquery cannot merge column " + tokens.text(start)
                                + " with USING inside a join that does so with an alias",
                        "Write one of the joins with ON.");
            }
            found = label ? Optional.empty() : scope.bare(tokens.name(start));
        } else if (tokens.is(start + 2, "*")) {
            found = scope.alias(tokens.name(start)).map(Scope.Binding::wholeRow);
            if (tokens.is(at, "::")) {
                // PostgreSQL adds this cast only to keep the star from expanding.
                type(at + 1);
            }
        } else {
            found = scope.alias(tokens.name(start)).flatMap(binding -> binding.column(tokens.name(start + 2)));
        }
        return found.orElseGet(() -> new Text(tokens.text(start, end)));
    }

    private Expr bracketed(int start, int open) {
        int end = tokens.skip(open);
        if (tokens.is(start, "ARRAY")) {
            return endingAt(
                    end,
                    tokens.is(open, "[")
                            ? new Expr.Array(list(source.inside(open)))
                            : new SubLink(SubLink.Kind.ARRAY, subquery(open)));
        }
        if (tokens.is(start, "OPERATOR")) {
            Expr operator = new Text(tokens.text(start, end));
            boolean pure = source.schema().isImmutableOperator(tokens.name(open + 1), tokens.text(open + 3));
            return endingAt(end, pure ? operator : new Expr.CatalogOnly(operator, Place.CATALOG_VOLATILE));
        }
        if (tokens.is(start, "CAST")) {
            // Only an item of FROM is written so. Its type would read as a column, a subscript or a call.
            int as = tokens.find(open + 1, end - 1, "AS");
            Expr argument = new Phrase(List.of(phrase(open + 1, as), new Text(tokens.text(as, end - 1))));
            return endingAt(end, new Expr.Call(Routine.scalar("CAST"), argument));
        }
        if (tokens.matches(start, "howdah", ".", "parameter")) {
            // howdah.parameter(1, NULL::integer), in which a domain's NULL is cast from its base type's.
            int cast = tokens.find(open + 1, end, "::");
            String type = tokens.text(cast + 1, end - 1);
            Expr parameter = new Expr.Parameter(Integer.parseInt(tokens.text(open + 1)), type);
            boolean namesObject =
                    type.startsWith("reg") && OID_TYPES.matcher(type).matches();
            return endingAt(end, namesObject ? new Expr.CatalogOnly(parameter, Place.CATALOG) : parameter);
        }
        if (tokens.matches(start, "howdah", ".", ForeignTable.SERVER_COLUMN)
                && tokens.matches(open + 2, ".", "tableoid", ")")) {
            return endingAt(
                    end,
                    scope.alias(tokens.name(open + 1))
                            .flatMap(table -> table.column(ForeignTable.SERVER_COLUMN))
                            .orElseThrow(() -> source.unknownSyntax(start)));
        }
        if (source.opensQuery(open)) {
            throw source.unknownSyntax(start);
        }
        return call(start, open, end);
    }

    private Expr call(int start, int open, int end) {
        boolean distinct = tokens.is(open + 1, "DISTINCT");
        int orderBy = tokens.find(open + 1, end - 1, "ORDER", "BY");
        List<Range> given = tokens.split(open + (distinct ? 2 : 1), orderBy);
        List<Expr> arguments = list(given);
        Expr order = null;
        if (orderBy < end - 1) {
            order = distinct ? orderOf(given, arguments, orderBy + 2, end - 1) : phrase(orderBy + 2, end - 1);
        }
        int next = end;
        boolean withinGroup = tokens.matches(next, "WITHIN", "GROUP");
        if (withinGroup) {
            order = phrase(next + 5, tokens.skip(next + 2) - 1);
            next = tokens.skip(next + 2);
        }
        Expr filter = null;
        if (tokens.is(next, "FILTER")) {
            filter = parse(next + 3, tokens.skip(next + 1) - 1);
            next = tokens.skip(next + 1);
        }
        Expr.Window window = null;
        if (tokens.is(next, "OVER")) {
            int after = tokens.skip(next + 1);
            window = tokens.is(next + 1, "(") ? window(next + 2, after - 1) : window(next + 1, after);
            next = after;
        }
        if (tokens.matches(start, "howdah", ".", "is_at")
                && arguments.get(1) instanceof Expr.Column row
                && row.form() == Expr.Column.Form.ROW_ID) {
            return endingAt(next, isAt(row.alias(), arguments.subList(2, arguments.size())));
        }
        Routine routine = routine(start, open, arguments);
        return endingAt(next, new Expr.Call(routine, distinct, arguments, order, withinGroup, filter, window));
    }

    /** What stands for WHERE CURRENT OF, in a form that a worker can find the row by. */
    private static Expr isAt(String alias, List<Expr> address) {
        List<Expr.Column.Form> forms =
                List.of(Expr.Column.Form.SERVER, Expr.Column.Form.TABLE_OID, Expr.Column.Form.TID);
        return Expr.all(IntStream.range(0, forms.size())
                .<Expr>mapToObj(i -> new Expr.Binary("=", Expr.Column.of(alias, forms.get(i)), address.get(i)))
                .toList());
    }

    /** With DISTINCT, each item must stay the very same expression as an argument. */
    private Expr orderOf(List<Range> given, List<Expr> arguments, int from, int to) {
        List<String> texts = given.stream().map(source::words).toList();
        List<Expr> parts = new ArrayList<>();
        for (Range item : tokens.split(from, to)) {
            int direction = source.first(item.from(), item.to(), "DESC", "USING", "NULLS");
            int argument = texts.indexOf(source.words(new Range(item.from(), direction)));
            parts.add(new Text(parts.isEmpty() ? "" : ","));
            parts.add(argument < 0 ? phrase(item.from(), direction) : arguments.get(argument));
            parts.add(new Text(tokens.text(direction, item.to())));
        }
        return new Phrase(parts);
    }

    private Routine routine(int start, int open, List<Expr> arguments) {
        String name = tokens.text(start, open);
        if (isKeyword(start)) {
            return AGGREGATE_KEYWORDS.contains(name) ? Routine.aggregate(name) : Routine.scalar(name);
        }
        Routine routine = source.schema().routine(open - start > 1 ? tokens.name(start) : "", tokens.name(open - 1));
        // With one argument, age() counts from today or from the newest transaction.
        boolean relative = name.equals("age") && arguments.size() == 1;
        return new Routine(name, routine.kind(), relative ? Place.CATALOG : routine.reach(), routine.stepped());
    }

    /** A window, with the named one that it starts from written out. */
    private Expr.Window window(int from, int to) {
        Optional<Range> named = from < to && !isKeyword(from) ? scope.window(tokens.name(from)) : Optional.empty();
        if (named.isPresent()) {
            Expr.Window base = window(named.get().from(), named.get().to());
            return new Expr.Window(base.partition(), new Phrase(List.of(base.rest(), phrase(from + 1, to))));
        }
        int rest = tokens.is(from, "PARTITION") ? source.first(from, to, "ORDER BY", "ROWS", "RANGE", "GROUPS") : from;
        return new Expr.Window(list(tokens.split(from + 2, rest)), phrase(rest, to));
    }

    private Expr group(int open) {
        int close = tokens.skip(open) - 1;
        if (source.opensQuery(open)) {
            return new SubLink(SubLink.Kind.SCALAR, subquery(open));
        }
        Expr link = subLink(open + 1, close);
        if (link != null) {
            return link;
        }
        Expr call = steppedOperator(open + 1, close);
        if (call != null) {
            return call;
        }
        List<Expr> parts = parts(open + 1, close);
        if (parts.size() >= 3 && parts.get(1) instanceof Text(String symbol)) {
            if (isJunction(parts, symbol)) {
                return junction(Expr.Connective.valueOf(symbol), parts);
            }
            if (symbol.matches("[-+*/<>=~!@#%^&|`?]+")) {
                if (parts.size() == 3) {
                    return new Expr.Binary(symbol, unwrap(parts.getFirst()), unwrap(parts.getLast()));
                }
                if (parts.size() == 4 && parts.get(2) instanceof Text(String word) && word.matches("ANY|ALL")) {
                    return new Expr.Binary(symbol + " " + word, unwrap(parts.getFirst()), unwrap(parts.getLast()));
                }
            }
        }
        parts.addFirst(OPEN);
        parts.add(CLOSE);
        return new Phrase(parts);
    }

    /** The coordinator can step through a call, and not through an operator. */
    private @Nullable Expr steppedOperator(int from, int to) {
        int operator = tokens.find(from, to, "OPERATOR", "(");
        int right = operator < to ? tokens.skip(operator + 1) : to;
        if (right == to || tokens.isAny(right, "ANY", "ALL") || tokens.is(from, "ROW") || tokens.is(right, "ROW")) {
            return null;
        }
        return source.schema()
                .steppedOperator(tokens.name(operator + 2), tokens.text(operator + 4))
                .map(routine -> operator == from
                        ? new Expr.Call(routine, parse(right, to))
                        : new Expr.Call(routine, parse(from, operator), parse(right, to)))
                .orElse(null);
    }

    /** PostgreSQL nests a list of rows after IN one level for each row. */
    private static Expr junction(Expr.Connective connective, List<Expr> parts) {
        List<Expr> terms = new ArrayList<>();
        for (int i = 0; i < parts.size(); i += 2) {
            Expr term = unwrap(parts.get(i));
            terms.addAll(
                    term instanceof Expr.Junction inner && inner.connective() == connective
                            ? inner.terms()
                            : List.of(term));
        }
        return new Expr.Junction(connective, terms);
    }

    private static boolean isJunction(List<Expr> parts, String word) {
        return (word.equals("AND") || word.equals("OR"))
                && parts.size() % 2 == 1
                && IntStream.range(0, parts.size() / 2)
                        .allMatch(i -> parts.get(2 * i + 1).equals(parts.get(1)));
    }

    /** EXISTS, IN, ANY or ALL with a subquery, if that is what the tokens are. */
    private @Nullable Expr subLink(int from, int to) {
        int keyword = from;
        while (keyword < to
                && !(tokens.isAny(keyword, "EXISTS", "IN", "ANY", "ALL") && source.opensQuery(keyword + 1))) {
            keyword = tokens.skip(keyword);
        }
        if (keyword >= to) {
            return null;
        }
        if (tokens.is(keyword, "EXISTS")) {
            return new SubLink(SubLink.Kind.EXISTS, subquery(keyword + 1));
        }
        int operator =
                tokens.is(keyword, "IN") ? keyword : Math.min(keyword - 1, tokens.find(from, keyword, "OPERATOR"));
        boolean row = tokens.skip(from) == operator
                && tokens.is(from, "(")
                && !source.opensQuery(from)
                && source.inside(from).size() > 1;
        List<Expr> test = row ? list(source.inside(from)) : List.of(parse(from, operator));
        if (tokens.is(operator, "OPERATOR")
                && !source.schema().isImmutableOperator(tokens.name(operator + 2), tokens.text(operator + 4))) {
            test = test.stream()
                    .<Expr>map(value -> new Expr.CatalogOnly(value, Place.CATALOG_VOLATILE))
                    .toList();
        }
        return new SubLink(SubLink.Kind.QUANTIFIED, test, tokens.text(operator, keyword + 1), subquery(keyword + 1));
    }

    private Query subquery(int open) {
        Range inside = new Range(open + 1, tokens.skip(open) - 1);
        Query query =
                new QueryParser(source, scope).parse(inside.from(), inside.to()).query();
        source.subqueries().put(query, inside);
        return query;
    }

    /** Moves past the type name at this place. */
    private String type(int from) {
        at = tokens.is(from + 1, ".") ? from + 3 : from + 1;
        while (true) {
            if (tokens.isAny(at, "varying", "precision")
                    || (tokens.is(from, "interval")
                            && tokens.isAny(at, "year", "month", "day", "hour", "minute", "second", "to"))) {
                at++;
            } else if (tokens.isAny(at, "with", "without") && tokens.matches(at + 1, "time", "zone")) {
                at += 3;
            } else if ((tokens.is(at, "(") && touches(at)) || tokens.matches(at, "[", "]")) {
                at = tokens.skip(at);
            } else {
                return tokens.text(from, at);
            }
        }
    }

    private boolean isKeyword(int token) {
        return tokens.kind(token) == TokenKind.WORD
                && Character.isUpperCase(tokens.sql().charAt(tokens.start(token)));
    }

    private boolean touches(int token) {
        return tokens.start(token) == tokens.end(token - 1);
    }

    private Expr endingAt(int end, Expr parsed) {
        at = end;
        return parsed;
    }
}
