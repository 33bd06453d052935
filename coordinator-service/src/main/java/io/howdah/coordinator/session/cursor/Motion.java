package io.howdah.coordinator.session.cursor;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;

/** Where FETCH or MOVE takes a cursor. A count that goes FORWARD or BACKWARD is never negative. */
public record Motion(Direction direction, long count) {
    static final long ALL = Long.MAX_VALUE;

    enum Direction {
        FORWARD,
        BACKWARD,
        ABSOLUTE,
        RELATIVE
    }

    /** Reads up to the cursor's name, which is the last word and may be spelled like a direction. */
    public static Motion parse(Tokens tokens, Words words) {
        Motion motion = words.remaining() > 1 ? direction(tokens, words) : new Motion(Direction.FORWARD, 1);
        if (!words.accept("from")) {
            words.accept("in");
        }
        return motion;
    }

    private static Motion direction(Tokens tokens, Words words) {
        if (words.accept("next")) {
            return new Motion(Direction.FORWARD, 1);
        }
        if (words.accept("prior")) {
            return new Motion(Direction.BACKWARD, 1);
        }
        if (words.accept("first")) {
            return new Motion(Direction.ABSOLUTE, 1);
        }
        if (words.accept("last")) {
            return new Motion(Direction.ABSOLUTE, -1);
        }
        if (words.accept("absolute")) {
            return new Motion(Direction.ABSOLUTE, integer(tokens, words));
        }
        if (words.accept("relative")) {
            return new Motion(Direction.RELATIVE, integer(tokens, words));
        }
        boolean backward = !words.accept("forward") && words.accept("backward");
        long count = words.accept("all") ? ALL : tokens.isName(words.position()) ? 1 : integer(tokens, words);
        return new Motion(backward == (count < 0) ? Direction.FORWARD : Direction.BACKWARD, Math.abs(count));
    }

    private static int integer(Tokens tokens, Words words) {
        boolean negative = !words.accept("+") && words.accept("-");
        String digits = tokens.text(words.position()).replace("_", "");
        int radix = switch (Ascii.toLowerCase(Ascii.truncate(digits, 2, ""))) {
            case "0x" -> 16;
            case "0o" -> 8;
            case "0b" -> 2;
            default -> 10;
        };
        Integer value = Ints.tryParse(radix == 10 ? digits : digits.substring(2), radix);
        if (value == null || tokens.kind(words.position()) != TokenKind.NUMBER) {
            throw words.syntaxError();
        }
        words.moveTo(words.position() + 1);
        return negative ? -value : value;
    }
}
