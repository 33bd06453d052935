package io.howdah.sql.statement;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A COPY from or to the client.
 *
 * @param subject a table's name as SQL spells it, or a query
 * @param columns none for all that are not generated
 */
public record CopyCommand(String subject, boolean query, List<String> columns, boolean fromClient, CopyFormat format) {
    private static final Set<String> FORCING = Set.of("force_quote", "force_not_null", "force_null");

    /** @param strings gives the value of any kind of string constant */
    public static CopyCommand parse(Tokens tokens, UnaryOperator<String> strings) {
        return new Parser(tokens, strings).command();
    }

    private static final class Parser {
        private final Tokens tokens;
        private final UnaryOperator<String> strings;
        private final Words words;
        private final Map<String, String> options = new HashMap<>();
        private final Map<String, List<String>> forced = new HashMap<>();

        Parser(Tokens tokens, UnaryOperator<String> strings) {
            this.tokens = tokens;
            this.strings = strings;
            this.words = new Words(tokens, 1);
        }

        CopyCommand command() {
            if (words.accept("binary")) {
                options.put("format", "binary");
            }
            int start = words.position();
            boolean query = words.peek("(");
            words.moveTo(query ? Math.min(tokens.skip(start), tokens.size()) : Syntax.afterName(tokens, start));
            String subject = query ? tokens.text(start + 1, words.position() - 1) : Syntax.name(tokens, start);
            if (subject.isEmpty() || (query && !Classifier.startsQuery(tokens, start + 1))) {
                throw words.syntaxError();
            }
            List<String> columns = !query && words.peek("(") ? names() : List.of();
            boolean fromClient = !query && words.accept("from");
            if (!fromClient) {
                words.expect("to");
            }
            if (words.peek("program") || tokens.isString(words.position())) {
                throw new SqlError(
                                SqlState.INSUFFICIENT_PRIVILEGE,
                                "permission denied to COPY with a file or a program of the server's")
                        .withHint("Use STDIN or STDOUT, as psql's \\copy does.");
            }
            if (!words.accept("stdin")) {
                words.expect("stdout");
            }
            words.accept("with");
            if (words.accept("(")) {
                do {
                    option(words.name());
                } while (words.accept(","));
                words.expect(")");
            } else {
                oldOptions();
            }
            if (words.peek("where")) {
                throw SqlError.unsupported("COPY cannot have a WHERE clause", "Filter the rows in the client.");
            }
            words.expectEnd();
            return new CopyCommand(subject, query, columns, fromClient, CopyFormat.of(options, forced, fromClient));
        }

        /** Those of the form without brackets. */
        private void oldOptions() {
            while (!words.atEnd() && !words.peek("where")) {
                if (words.peek("csv") || words.peek("binary")) {
                    put("format", words.name());
                } else if (words.peek("header") || words.peek("freeze")) {
                    put(words.name(), "on");
                } else if (words.accept("force")) {
                    option("force_" + (words.accept("not") ? "not_" : "") + words.name());
                } else {
                    String name = words.name();
                    words.accept("as");
                    option(name);
                }
            }
        }

        private void option(String name) {
            if (FORCING.contains(name)) {
                forced.put(name, words.accept("*") ? List.of() : names());
                return;
            }
            int at = words.position();
            boolean bare = words.atEnd() || words.peek(",") || words.peek(")");
            if (bare && !name.matches("header|freeze")) {
                throw new SqlError(SqlState.SYNTAX_ERROR, name + " requires a parameter");
            }
            words.moveTo(bare ? at : at + 1);
            put(
                    name,
                    bare
                            ? "on"
                            : tokens.kind(at) == TokenKind.STRING
                                    ? tokens.string(at)
                                    : tokens.isString(at) ? strings.apply(tokens.text(at)) : tokens.name(at));
        }

        private void put(String name, String value) {
            if (options.put(name, value) != null) {
                throw new SqlError(SqlState.SYNTAX_ERROR, "conflicting or redundant options");
            }
        }

        private List<String> names() {
            boolean bracketed = words.accept("(");
            List<String> names = new ArrayList<>();
            do {
                String name = words.name();
                if (names.contains(name)) {
                    throw new SqlError("42701", "column \"" + name + "\" specified more than once");
                }
                names.add(name);
            } while (words.accept(","));
            if (bracketed) {
                words.expect(")");
            }
            return names;
        }
    }
}
