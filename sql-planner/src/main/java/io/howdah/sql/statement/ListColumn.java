package io.howdah.sql.statement;

import io.howdah.model.Quote;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the items of an IN list, or one column of VALUES, and says what one item can stand for them all. */
final class ListColumn {
    private static final int UNKNOWN = 0;
    private static final int BOOLEAN = 16;
    private static final int INT4 = 23;
    private static final int INT8 = 20;
    private static final int NUMERIC = 1700;
    private static final int LONGEST_NUMBER = 80;

    /** @param text what follows the slot's parameter; or the whole item, if there is no slot */
    record Item(ParameterizedSql.@Nullable Slot slot, String text) {}

    private enum Kind {
        NULL,
        OWN,
        STRING,
        NUMBER,
        BOOLEAN,
        OTHER
    }

    private final Tokens tokens;
    private final Tokens.Range first;
    private final List<Integer> own = new ArrayList<>();
    private final List<@Nullable String> values = new ArrayList<>();
    private Kind kind = Kind.NULL;
    private String cast = "";
    private int type = UNKNOWN;
    private boolean hasSmallNegative;
    private boolean allAlike = true;

    ListColumn(Tokens tokens, int from, int to) {
        this.tokens = tokens;
        this.first = new Tokens.Range(from, to);
        add(from, to);
    }

    void add(int from, int to) {
        allAlike = allAlike && tokens.text(from, to).equals(tokens.text(first.from(), first.to()));
        if (kind == Kind.OTHER) {
            return;
        }
        // A name in a string is looked up when the statement is analysed, and in a parameter on whichever server reads
        // it.
        boolean hasCast = to - from == 3
                && tokens.is(from + 1, "::")
                && tokens.isName(from + 2)
                && !tokens.name(from + 2).startsWith("reg");
        String itsCast = hasCast ? tokens.text(from + 1, to) : "";
        Kind its = read(from, hasCast ? from + 1 : to);
        if (its == Kind.NULL && !hasCast) {
            return;
        }
        boolean fits = (kind == Kind.NULL || (kind == its && cast.equals(itsCast)))
                && (!hasCast || its == Kind.OWN || its == Kind.STRING);
        kind = fits ? its : Kind.OTHER;
        cast = itsCast;
    }

    private Kind read(int from, int to) {
        if (to - from == 1 && tokens.kind(from) == TokenKind.PARAMETER) {
            own.add(Syntax.parameterNumber(tokens, from) - 1);
            return Kind.OWN;
        }
        if (to - from == 1 && tokens.kind(from) == TokenKind.STRING) {
            values.add(tokens.string(from));
            return Kind.STRING;
        }
        if (to - from == 1 && tokens.is(from, "null")) {
            values.add(null);
            return Kind.NULL;
        }
        if (to - from == 1 && tokens.isAny(from, "true", "false")) {
            values.add(tokens.name(from));
            type = BOOLEAN;
            return Kind.BOOLEAN;
        }
        if (to - from != (tokens.is(from, "-") ? 2 : 1) || !isPlainNumber(tokens, to - 1)) {
            return Kind.OTHER;
        }
        ParameterizedSql.Literal number = number(tokens, from, to - 1);
        values.add(number.value());
        hasSmallNegative |= number.type() == INT4 && to - from == 2;
        type = type == NUMERIC || (type == INT8 && number.type() == INT4) ? type : number.type();
        return Kind.NUMBER;
    }

    /** Null if no one item can. */
    @Nullable
    Item item() {
        return switch (kind) {
            case OWN -> values.isEmpty() ? new Item(new ParameterizedSql.OwnList(own), cast) : null;
            // A wider number means the same to every type but oid, which takes a negative integer and no such bigint.
            case STRING, NUMBER, BOOLEAN ->
                type == INT8 && hasSmallNegative
                        ? null
                        : new Item(new ParameterizedSql.Literal(type, Quote.array(values)), cast);
            case NULL, OTHER ->
                allAlike && isPlain(first) ? new Item(null, tokens.text(first.from(), first.to())) : null;
        };
    }

    /** A subquery would run once, and not for each row. */
    private boolean isPlain(Tokens.Range item) {
        return IntStream.range(item.from(), item.to())
                .noneMatch(i -> tokens.kind(i) == TokenKind.PARAMETER || tokens.isAny(i, "select", "values", "table"));
    }

    /** Whether the token is digits, with at most a point between them. */
    static boolean isPlainNumber(Tokens tokens, int i) {
        int start = tokens.start(i);
        int end = tokens.end(i);
        boolean plain = tokens.kind(i) == TokenKind.NUMBER && end - start <= LONGEST_NUMBER;
        for (int at = start; plain && at < end; at++) {
            char c = tokens.sql().charAt(at);
            plain = (c >= '0' && c <= '9') || (c == '.' && at > start && at < end - 1);
        }
        return plain;
    }

    /** A plain number, whose minus sign is at {@code first} if that is not {@code last}. */
    static ParameterizedSql.Literal number(Tokens tokens, int first, int last) {
        String text = first < last ? "-" + tokens.text(last) : tokens.text(last);
        int bits = text.indexOf('.') >= 0 ? Long.SIZE : text.length() < 10 ? 0 : new BigInteger(text).bitLength();
        return new ParameterizedSql.Literal(bits < Integer.SIZE ? INT4 : bits < Long.SIZE ? INT8 : NUMERIC, text);
    }
}
