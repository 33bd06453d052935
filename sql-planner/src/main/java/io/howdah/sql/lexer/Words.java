package io.howdah.sql.lexer;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;

/** Reads a statement's tokens from left to right, for the commands that Howdah parses itself. */
public final class Words {
    private final Tokens tokens;
    private int at;

    public Words(Tokens tokens, int from) {
        this.tokens = tokens;
        this.at = from;
    }

    public int position() {
        return at;
    }

    public void moveTo(int position) {
        at = position;
    }

    public int remaining() {
        return tokens.size() - at;
    }

    public boolean atEnd() {
        return at >= tokens.size();
    }

    public boolean peek(String... texts) {
        return tokens.matches(at, texts);
    }

    /** Moves past these keywords or symbols, if they all come next. */
    public boolean accept(String... texts) {
        boolean found = peek(texts);
        at += found ? texts.length : 0;
        return found;
    }

    public void expect(String... texts) {
        for (String text : texts) {
            if (!accept(text)) {
                throw syntaxError();
            }
        }
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw syntaxError();
        }
    }

    public String name() {
        if (!tokens.isName(at) || tokens.is(at, "\"\"")) {
            throw syntaxError();
        }
        return tokens.name(at++);
    }

    /** The error that PostgreSQL gives for the next token. */
    public SqlError syntaxError() {
        String place = atEnd() ? "at end of input" : "at or near \"" + tokens.text(at) + "\"";
        return new SqlError(SqlState.SYNTAX_ERROR, "syntax error " + place)
                .withPosition(tokens.sql().codePointCount(0, tokens.start(at)) + 1);
    }
}
