package io.howdah.sql.plpgsql;

import io.howdah.model.SqlError;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.List;

/** A body's tokens, read from left to right. */
final class BodyReader {
    final Tokens tokens;
    int at;

    private int counted;
    private int line = 1;

    BodyReader(String text) {
        tokens = new Tokens(text);
    }

    /** That of the next token. It is asked for in order. */
    int line() {
        for (; counted < tokens.start(at); counted++) {
            line += tokens.sql().charAt(counted) == '\n' ? 1 : 0;
        }
        return line;
    }

    boolean atEnd() {
        return at >= tokens.size();
    }

    boolean peek(String... texts) {
        return tokens.matches(at, texts);
    }

    boolean peekAny(String... texts) {
        return tokens.isAny(at, texts);
    }

    boolean accept(String... texts) {
        boolean found = peek(texts);
        at += found ? texts.length : 0;
        return found;
    }

    void expect(String... texts) {
        if (!accept(texts)) {
            throw syntaxError();
        }
    }

    boolean acceptAssignment() {
        return accept(":=") || accept("=");
    }

    /** A parameter's number counts as a name. */
    boolean isName(int i) {
        return tokens.isName(i) || tokens.kind(i) == TokenKind.PARAMETER;
    }

    String name() {
        if (!isName(at)) {
            throw syntaxError();
        }
        return tokens.name(at++);
    }

    List<String> dottedName() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(name());
        } while (accept("."));
        return parts;
    }

    List<List<String>> targets() {
        List<List<String>> targets = new ArrayList<>();
        do {
            targets.add(dottedName());
        } while (accept(","));
        return targets;
    }

    /** Where the first of these stands, outside brackets. A semicolon ends the search. */
    int find(String... ends) {
        int i = at;
        while (i < tokens.size() && !tokens.isAny(i, ends) && !tokens.is(i, ";")) {
            i = tokens.skip(i);
        }
        return Math.min(i, tokens.size());
    }

    /** What comes before the first of these. */
    Tokens until(String... ends) {
        return upTo(find(ends));
    }

    Tokens upTo(int end) {
        if (end <= at) {
            throw syntaxError();
        }
        Tokens part = new Tokens(tokens.text(at, end));
        at = end;
        return part;
    }

    SqlError syntaxError() {
        return new Words(tokens, at).syntaxError().withPosition(0);
    }
}
