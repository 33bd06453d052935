package io.howdah.sql.statement;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the passwords in a statement, well formed or not. PostgreSQL logs the text of a statement that fails, and one
 * with a password would, so none is sent to a server.
 */
public final class Passwords {
    private enum Use {
        LOGIN,
        OPTION
    }

    private record Found(Use use, Tokens.Range value) {}

    private Passwords() {}

    /** Fails if the statement, or code that it holds, gives a password. */
    public static void refuse(Tokens statement) {
        for (Tokens layer : CodeText.layers(statement)) {
            for (Found found : find(layer)) {
                throw switch (found.use()) {
                    case LOGIN ->
                        SqlError.unsupported(
                                "a password cannot be set here",
                                "Send CREATE ROLE or ALTER ROLE by itself, outside any DO block or function.");
                    case OPTION ->
                        new SqlError(
                                        SqlState.SYNTAX_ERROR,
                                        "a password belongs only in CREATE USER MAPPING or ALTER USER MAPPING")
                                .withHint("Send that by itself, outside any DO block or function.");
                };
            }
        }
    }

    /** The SQL with {@code '***'} for each password, and for code that holds one. */
    public static String hidden(String sql) {
        Tokens tokens = new Tokens(sql);
        List<Found> passwords = find(tokens);
        StringBuilder shown = new StringBuilder();
        int copied = 0;
        int next = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int to = i;
            if (next < passwords.size() && passwords.get(next).value().from() == i) {
                to = passwords.get(next++).value().to();
            } else if (tokens.isString(i) && tokens.isAny(i - 1, "do", "as", "plpgsql") && isInCode(tokens, i)) {
                to = i + 1;
            }
            if (to > i) {
                shown.append(sql, copied, tokens.start(i)).append("'***'");
                copied = tokens.end(to - 1);
                i = to - 1;
            }
        }
        return shown.append(sql, copied, sql.length()).toString();
    }

    private static boolean isInCode(Tokens tokens, int body) {
        return CodeText.ofBody(new Tokens(tokens.content(body))).stream()
                .anyMatch(layer -> !find(layer).isEmpty());
    }

    private static List<Found> find(Tokens tokens) {
        List<Found> found = new ArrayList<>();
        int login = -1;
        int optionsEnd = -1;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i, ";")) {
                login = -1;
            } else if (tokens.isAny(i, "create", "alter")
                    && tokens.isAny(i + 1, "role", "user", "group", "subscription")) {
                login = i;
            } else if (tokens.matches(i, "options", "(")) {
                optionsEnd = Math.min(tokens.skip(i + 1) - 1, tokens.size());
            }
            Tokens.Range value = new Tokens.Range(i + 1, i + 1);
            Use use = Use.LOGIN;
            boolean named = tokens.is(i, "password") || tokens.is(i, "\"password\"");
            if (named && i < optionsEnd && tokens.isAny(i - 1, "(", ",", "add", "set")) {
                // A table or a function may be called "options".
                boolean certain = login >= 0 || isQuoted(tokens, i + 1);
                value = new Tokens.Range(i + 1, certain ? tokens.find(i + 1, optionsEnd, ",") : i + 1);
                use = Use.OPTION;
            } else if (login >= 0 && i > login + 1 && i >= optionsEnd && (named || isConnection(tokens, i))) {
                value = new Tokens.Range(
                        i + 1, tokens.is(i + 1, "null") ? i + 1 : tokens.find(i + 1, tokens.size(), ";"));

            } else if (named && isQuoted(tokens, i + 1) && !isOperand(tokens, i)) {
                value = new Tokens.Range(i + 1, i + 2);
            }
            if (value.to() > value.from()) {
                found.add(new Found(use, value));
                i = value.to() - 1;
            }
        }
        return found;
    }

    private static boolean isConnection(Tokens tokens, int i) {
        return tokens.is(i, "connection") && !tokens.is(i + 1, "limit");
    }

    private static boolean isQuoted(Tokens tokens, int i) {
        return tokens.isString(i) || tokens.kind(i) == TokenKind.UNTERMINATED;
    }

    /** As {@code password 'x'} is, if there is a type of that name. Elsewhere it is part of a misspelt statement. */
    private static boolean isOperand(Tokens tokens, int i) {
        return !tokens.isName(i - 1)
                || tokens.isAny(
                        i - 1, "select", "default", "return", "where", "and", "or", "when", "then", "else", "like")
                || tokens.contains(CodeText.UNKNOWN);
    }
}
