package io.howdah.sql.statement;

import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ListColumn.Item;
import io.howdah.sql.statement.ParameterizedSql.Literal;
import io.howdah.sql.statement.ParameterizedSql.OwnList;
import io.howdah.sql.statement.ParameterizedSql.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Finds a statement's {@link ParameterizedSql}. Only a literal that is compared, added or inserted qualifies: elsewhere,
 * as in GROUP BY, it may mean something that a parameter does not.
 */
final class Shaper {
    private static final int MOST_LITERALS = 500;
    private static final String[] COMPARISONS = {"=", "<", ">", "<=", ">="};
    private static final String[] AFTER_CONDITION = {
        "select", "group", "order", "having", "window", "returning", "limit", "offset", "fetch"
    };
    private static final String[] AFTER_OPERAND = {
        ")", ",", "and", "or", "where", "from", "order", "group", "limit", "for", "returning"
    };

    private enum Clause {
        OTHER,
        CONDITION,
        VALUES,
        ROW
    }

    private enum Form {
        VALUE,
        LIST,
        ROWS
    }

    /** What takes the place of the tokens from {@code from} up to {@code to}. */
    private record Edit(int from, int to, Form form, List<Item> items) {}

    private final Tokens tokens;
    private final int given;
    private final boolean withLists;
    private final List<Edit> edits = new ArrayList<>();
    private final BitSet listed = new BitSet(0);
    private @Nullable BitSet usedOnce;

    /** @param given how many parameters the statement has of its own */
    Shaper(Tokens tokens, int given, boolean withLists) {
        this.tokens = tokens;
        this.given = given;
        this.withLists = withLists;
    }

    ParameterizedSql shape() {
        Deque<Clause> outer = new ArrayDeque<>();
        Clause clause = Clause.OTHER;
        // A partial index is chosen for ON CONFLICT by its predicate's constants.
        for (int i = 0; i < tokens.size() && !isConflict(i) && edits.size() <= MOST_LITERALS; i++) {
            TokenKind kind = tokens.kind(i);
            if (kind == TokenKind.WORD) {
                clause = after(i, clause);
                boolean inserts = clause == Clause.VALUES && outer.isEmpty() && tokens.is(0, "insert");
                if (withLists && (inserts ? takeRows(i + 1) : clause == Clause.CONDITION && takeList(i))) {
                    i = edits.getLast().to() - (inserts ? 1 : 0);
                }
            } else if (tokens.is(i, "(") || tokens.is(i, "[")) {
                outer.push(clause);
                clause = clause == Clause.VALUES ? Clause.ROW : clause == Clause.ROW ? Clause.OTHER : clause;
            } else if ((tokens.is(i, ")") || tokens.is(i, "]")) && !outer.isEmpty()) {
                clause = outer.pop();
            } else if (kind == TokenKind.STRING || ListColumn.isPlainNumber(tokens, i)) {
                takeLiteral(i, clause);
            }
        }
        return edits.isEmpty() || edits.size() > MOST_LITERALS ? ParameterizedSql.asWritten(tokens) : edited();
    }

    private boolean isConflict(int i) {
        return tokens.is(i, "on") && tokens.is(i + 1, "conflict");
    }

    private Clause after(int word, Clause clause) {
        if (tokens.is(word, "where") || tokens.is(word, "on") || tokens.is(word, "set")) {
            return Clause.CONDITION;
        }
        if (tokens.is(word, "values")) {
            return Clause.VALUES;
        }
        return clause == Clause.VALUES || tokens.isAny(word, AFTER_CONDITION) ? Clause.OTHER : clause;
    }

    private void takeLiteral(int last, Clause clause) {
        boolean string = tokens.kind(last) == TokenKind.STRING;
        int first = !string && tokens.is(last - 1, "-") && tokens.isAny(last - 2, "=", "(", ",") ? last - 1 : last;
        if (qualifies(first, last, clause)) {
            Literal literal = string ? new Literal(0, tokens.string(last)) : ListColumn.number(tokens, first, last);
            edits.add(new Edit(first, last + 1, Form.VALUE, List.of(new Item(literal, ""))));
        }
    }

    private boolean qualifies(int first, int last, Clause clause) {
        if (clause == Clause.ROW) {
            return tokens.isAny(first - 1, "(", ",") && tokens.isAny(last + 1, ")", ",");
        }
        boolean operand = tokens.isAny(first - 1, COMPARISONS)
                || (tokens.isAny(first - 1, "+", "-")
                        && tokens.kind(last) == TokenKind.NUMBER
                        && tokens.isName(first - 2))
                || (tokens.matches(first - 2, "in", "(") && tokens.is(last + 1, ")"));
        boolean whole = tokens.kind(last + 1) == TokenKind.NONE || tokens.isAny(last + 1, AFTER_OPERAND);
        return clause == Clause.CONDITION && operand && whole;
    }

    /** PostgreSQL gives the one item of a list another type than it would give two. */
    private boolean takeList(int in) {
        if (!tokens.is(in, "in") || !tokens.is(in + 1, "(")) {
            return false;
        }
        int close = tokens.skip(in + 1) - 1;
        int comma = tokens.find(in + 2, close, ",");
        if (comma == close || !tokens.is(close, ")")) {
            return false;
        }
        ListColumn column = new ListColumn(tokens, in + 2, comma);
        while (comma < close) {
            int from = comma + 1;
            comma = tokens.find(from, close, ",");
            column.add(from, comma);
        }
        return take(in + 2, close, Form.LIST, List.of(column));
    }

    /** The rows of an INSERT, which PostgreSQL converts to the table's types one by one. */
    private boolean takeRows(int first) {
        if (!tokens.is(first, "(") || !tokens.is(tokens.skip(first), ",")) {
            return false;
        }
        List<ListColumn> columns = new ArrayList<>();
        int end = first - 1;
        do {
            int open = end + 1;
            end = tokens.skip(open);
            if (!tokens.is(open, "(") || !tokens.is(end - 1, ")") || !addRow(columns, open + 1, end - 1)) {
                return false;
            }
        } while (tokens.is(end, ","));
        boolean whole = end == tokens.size() || isConflict(end) || tokens.is(end, "returning");
        return whole && take(first, end, Form.ROWS, columns);
    }

    /** Returns whether the row is as wide as the first. */
    private boolean addRow(List<ListColumn> columns, int from, int to) {
        boolean isFirst = columns.isEmpty();
        int width = 0;
        for (int start = from; start <= to; width++) {
            int comma = tokens.find(start, to, ",");
            if (isFirst) {
                columns.add(new ListColumn(tokens, start, comma));
            } else if (width < columns.size()) {
                columns.get(width).add(start, comma);
            }
            start = comma + 1;
        }
        return width == columns.size();
    }

    private boolean take(int from, int to, Form form, List<ListColumn> columns) {
        List<Item> items = new ArrayList<>();
        List<Integer> own = new ArrayList<>();
        for (ListColumn column : columns) {
            Item item = column.item();
            if (item == null) {
                return false;
            }
            items.add(item);
            own.addAll(item.slot() instanceof OwnList(List<Integer> indexes) ? indexes : List.of());
        }
        // Without an array, nothing would say how many items there are.
        if (items.stream().allMatch(item -> item.slot() == null)
                || !own.stream().allMatch(this::isUsedOnce)) {
            return false;
        }
        own.forEach(listed::set);
        edits.add(new Edit(from, to, form, items));
        return true;
    }

    private boolean isUsedOnce(int index) {
        if (usedOnce == null) {
            usedOnce = new BitSet();
            BitSet used = new BitSet();
            for (int i = 0; i < tokens.size(); i++) {
                int number = Syntax.parameterNumber(tokens, i);
                if (number > 0) {
                    usedOnce.set(number - 1, !used.get(number - 1));
                    used.set(number - 1);
                }
            }
        }
        return index >= 0 && usedOnce.get(index);
    }

    private ParameterizedSql edited() {
        int[] numbers = new int[given + 1];
        int kept = 0;
        for (int i = 0; i < given; i++) {
            numbers[i + 1] = listed.get(i) ? 0 : ++kept;
        }
        StringBuilder sql = new StringBuilder();
        List<Slot> slots = new ArrayList<>();
        Set<Integer> lists = new HashSet<>();
        int copied = 0;
        for (Edit edit : edits) {
            copy(copied, edit.from(), numbers, sql);
            StringJoiner once = edit.form() == Form.ROWS ? new StringJoiner(",", "(", ")") : new StringJoiner(",");
            for (Item item : edit.items()) {
                if (item.slot() == null) {
                    once.add(item.text());
                    continue;
                }
                slots.add(item.slot());
                once.add(" $" + (kept + slots.size()) + " " + item.text());
                if (edit.form() != Form.VALUE) {
                    lists.add(kept + slots.size());
                }
            }
            sql.append(edit.form() == Form.VALUE ? once : once + "," + once);
            copied = edit.to();
        }
        copy(copied, tokens.size(), numbers, sql);
        return new ParameterizedSql(sql.toString(), slots, lists);
    }

    /** Copies tokens with the blanks around them, and with these numbers for their parameters. */
    private void copy(int from, int to, int[] numbers, StringBuilder sql) {
        int at = from == 0 ? 0 : tokens.end(from - 1);
        for (int i = from; i < to && !listed.isEmpty(); i++) {
            int number = Syntax.parameterNumber(tokens, i);
            if (number > 0) {
                sql.append(tokens.sql(), at, tokens.start(i)).append('$').append(numbers[number]);
                at = tokens.end(i);
            }
        }
        sql.append(tokens.sql(), at, tokens.start(to));
    }
}
