package io.howdah.coordinator.schema.foreign;

import static io.howdah.sql.tree.ForeignTable.SERVER_COLUMN;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.statement.TypedStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Makes the hidden column {@code gp_foreign_server} something that PostgreSQL can analyse. A real column would show in
 * {@code *}, so each reference to it becomes a call of the same name, which an output column is then named after.
 *
 * <pre>
 * SELECT gp_foreign_server FROM sales s   becomes   SELECT howdah.gp_foreign_server(s.tableoid) FROM sales s
 * </pre>
 *
 * Only the references that PostgreSQL cannot resolve are rewritten, so a real column of that name, such as a view's,
 * is left alone.
 */
public final class ServerColumn {
    private static final String[] SET_OPERATORS = {"union", "intersect", "except"};
    private static final String[] AFTER_TABLE =
            "on using join inner left right full cross natural where group having window order limit offset fetch for union intersect except returning tablesample when with distributed"
                    .split(" ", -1);
    private static final String[] AFTER_FROM =
            "select where group having window order limit offset fetch returning set".split(" ", -1);

    private final Links links;
    private final Tokens tokens;

    /** A foreign table in a FROM clause: its name's tokens, and its alias or else the last of those. */
    private record Item(int from, int to, int alias) {}

    private ServerColumn(Links links, Tokens tokens) {
        this.links = links;
        this.tokens = tokens;
    }

    /** What is wrong with a statement in any other way is left for its run to report. */
    public static TypedStatement resolve(Links links, TypedStatement written) {
        Tokens statement = written.tokens();
        Tokens tokens = statement;
        int references = 0;
        for (int i = 0; i < statement.size(); i++) {
            references += isReference(statement, i) ? 1 : 0;
        }
        for (int i = 0; i < references; i++) {
            Optional<String> rewritten = new ServerColumn(links, tokens).rewriteOne();
            if (rewritten.isEmpty()) {
                break;
            }
            tokens = new Tokens(rewritten.get());
        }
        return references == 0 ? written : Classifier.classify(tokens);
    }

    private static boolean isReference(Tokens tokens, int at) {
        int length = tokens.end(at) - tokens.start(at);
        return length >= SERVER_COLUMN.length()
                && tokens.isName(at)
                && tokens.name(at).equals(SERVER_COLUMN)
                && !tokens.is(at + 1, "(");
    }

    private Optional<String> rewriteOne() {
        int from = Classifier.queryStart(tokens);
        int to = Classifier.queryEnd(tokens, from);
        Optional<ErrorFields> failure = from < to ? describe(tokens.text(from, to)) : Optional.empty();
        if (failure.isEmpty()
                || !failure.get().sqlState().equals(SqlState.UNDEFINED_COLUMN)
                || !failure.get().message().contains(SERVER_COLUMN)) {
            return Optional.empty();
        }
        int position = failure.get().position();
        if (position == 0) {
            return IntStream.range(from, to)
                    .filter(this::isInUsing)
                    .mapToObj(this::exposed)
                    .flatMap(Optional::stream)
                    .findFirst();
        }
        int offset = tokens.sql().offsetByCodePoints(tokens.start(from), position - 1);
        int start = IntStream.range(from, to)
                .filter(i -> tokens.start(i) == offset)
                .findFirst()
                .orElse(to);
        int column = Syntax.afterName(tokens, start) - 1;
        if (!isReference(tokens, column)) {
            return Optional.empty();
        }
        return owner(start, column)
                .map(table -> tokens.sql().substring(0, offset)
                        + call(table)
                        + tokens.sql().substring(tokens.end(column)));
    }

    private String call(Item table) {
        return "howdah." + SERVER_COLUMN + "(" + tokens.text(table.alias()) + ".tableoid)";
    }

    private Optional<ErrorFields> describe(String query) {
        int parameters = Syntax.parameterCount(new Tokens(query));
        Op step = Op.describe(query, Collections.nCopies(parameters, 0));
        try {
            links.inspect(() -> links.call(Server.CATALOG, List.of(step)));
            return Optional.empty();
        } catch (SqlError e) {
            return Optional.of(e.fields());
        }
    }

    /** The foreign table that a reference means: the one with its alias, or the only one, in the nearest query that has any. */
    private Optional<Item> owner(int start, int column) {
        for (Tokens.Range block : blocksAround(start)) {
            List<Item> found = foreignTables(block).stream()
                    .filter(table ->
                            start == column || tokens.name(table.alias()).equals(tokens.name(column - 2)))
                    .toList();
            if (found.size() > 1) {
                throw new SqlError("42702", "column reference \"" + SERVER_COLUMN + "\" is ambiguous");
            }
            if (!found.isEmpty()) {
                return Optional.of(found.getFirst());
            }
        }
        return Optional.empty();
    }

    private boolean isInUsing(int at) {
        int open = at - 1;
        while (tokens.is(open, ",")) {
            open -= 2;
        }
        return isReference(tokens, at) && tokens.matches(open - 1, "using", "(");
    }

    /** USING takes only real columns, so the foreign tables before it become subqueries that have one. */
    private Optional<String> exposed(int column) {
        List<Item> tables = foreignTables(blocksAround(column).getFirst()).stream()
                .filter(table -> table.to() < column)
                .toList();
        StringBuilder sql = new StringBuilder(tokens.sql());
        for (Item table : tables.reversed()) {
            String subquery = "(SELECT *, howdah." + SERVER_COLUMN + "(tableoid) FROM "
                    + tokens.text(table.from(), table.to()) + ")";
            sql.replace(
                    tokens.start(table.from()),
                    tokens.end(table.to() - 1),
                    table.alias() < table.to() ? subquery + " AS " + tokens.text(table.alias()) : subquery);
        }
        return tables.isEmpty() ? Optional.empty() : Optional.of(sql.toString());
    }

    /** The queries that hold a token, innermost first. Of a set operation, only the arm counts. */
    private List<Tokens.Range> blocksAround(int at) {
        List<Tokens.Range> blocks = new ArrayList<>();
        for (int open = at; open >= 0; open--) {
            if (opensQuery(open) && tokens.skip(open) > at) {
                blocks.add(arm(open + 1, tokens.skip(open) - 1, at));
            }
        }
        blocks.add(arm(0, tokens.size(), at));
        return blocks;
    }

    private Tokens.Range arm(int from, int to, int at) {
        int start = from;
        for (int i = from; i < to; i = tokens.skip(i)) {
            if (tokens.isAny(i, SET_OPERATORS)) {
                if (i > at) {
                    return new Tokens.Range(start, i);
                }
                start = i;
            }
        }
        return new Tokens.Range(start, to);
    }

    private List<Item> foreignTables(Tokens.Range block) {
        List<Item> found = new ArrayList<>();
        boolean inFrom = false;
        for (int i = block.from(); i < block.to(); i = opensJoin(i, inFrom) ? i + 1 : tokens.skip(i)) {
            boolean starts = (tokens.is(i, "from") && !tokens.is(i - 1, "distinct"))
                    || (tokens.is(i, "using") && !tokens.is(i + 1, "("));
            inFrom = starts || (inFrom && !tokens.isAny(i, AFTER_FROM));
            int end = Syntax.afterName(tokens, i);
            if (inFrom && end > i && startsItem(i) && !tokens.is(end, "(") && isForeign(i)) {
                int alias = tokens.is(end, "as")
                        ? end + 1
                        : tokens.isName(end) && !tokens.isAny(end, AFTER_TABLE) ? end : end - 1;
                found.add(new Item(i, end, alias));
            }
        }
        return found;
    }

    private boolean startsItem(int at) {
        return tokens.isAny(at - 1, "from", "join", "using", "only", ",", "(");
    }

    private boolean opensJoin(int at, boolean inFrom) {
        return inFrom && tokens.is(at, "(") && startsItem(at) && !tokens.is(at - 1, "using") && !opensQuery(at);
    }

    private boolean opensQuery(int at) {
        return tokens.is(at, "(")
                && tokens.isAny(at + 1, "select", "with", "values", "table", "insert", "update", "delete", "merge");
    }

    private boolean isForeign(int from) {
        String name = Syntax.name(tokens, from);
        return links.inspect(() -> new Tables(links).named(name))
                .filter(Table::isForeign)
                .isPresent();
    }
}
