package io.howdah.sql.statement;

import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The parts of a COPY from or to the client. Whether its options make sense is for PostgreSQL to say.
 *
 * @param subject a table's name as SQL spells it, or a query after as many blanks as keep errors' positions right
 * @param columns none for all that are not generated
 * @param where the condition, or empty
 */
public record CopyCommand(
        Tokens tokens,
        String subject,
        boolean query,
        List<String> columns,
        boolean fromClient,
        List<Option> options,
        String where) {

    /**
     * An option, in whichever syntax it was written.
     *
     * @param sql its value as the syntax with brackets has it; empty if there is none
     * @param at the index of that value's first token
     */
    public record Option(String name, String sql, int at) {
        /** The columns that it lists; none for {@code *}. */
        public List<String> columns() {
            Tokens list = new Tokens(sql);
            return IntStream.range(0, list.size())
                    .filter(i -> list.isName(i) || list.isString(i))
                    .mapToObj(i -> list.isName(i) ? list.name(i) : list.content(i))
                    .toList();
        }

        @Override
        public String toString() {
            return Quote.name(name) + " " + sql;
        }
    }

    public static CopyCommand parse(Tokens tokens) {
        return new Parser(tokens).command();
    }

    public Optional<Option> option(String name) {
        return options.stream().filter(option -> option.name.equals(name)).findFirst();
    }

    /** The same command, with this encoding unless it names one. */
    public CopyCommand inEncoding(String name) {
        return option("encoding").isPresent()
                ? this
                : with(
                        subject,
                        Stream.concat(options.stream(), Stream.of(new Option("encoding", Quote.literal(name), 0)))
                                .toList());
    }

    /** The same command, for another table. */
    public CopyCommand into(String table) {
        return with(table, options);
    }

    private CopyCommand with(String otherSubject, List<Option> otherOptions) {
        return parse(new Tokens("COPY %s %s %s %s %s"
                .formatted(
                        query ? "(" + otherSubject.strip() + "\n)" : otherSubject,
                        columns.isEmpty() ? "" : "(" + Quote.names(columns) + ")",
                        fromClient ? "FROM STDIN" : "TO STDOUT",
                        otherOptions.isEmpty()
                                ? ""
                                : otherOptions.stream()
                                        .map(Option::toString)
                                        .collect(Collectors.joining(", ", "(", ")")),
                        where.isEmpty() ? "" : "WHERE " + where)));
    }

    private static final class Parser {
        private final Tokens tokens;
        private final Words words;
        private final List<Option> options = new ArrayList<>();

        Parser(Tokens tokens) {
            this.tokens = tokens;
            this.words = new Words(tokens, 1);
        }

        CopyCommand command() {
            boolean query = words.peek("(");
            if (words.accept("binary")) {
                add("format", "binary");
            }
            String subject = query ? query() : table();
            List<String> columns = !query && words.accept("(") ? names() : List.of();
            if (!columns.isEmpty()) {
                words.expect(")");
            }
            boolean fromClient = !query && words.accept("from");
            if (!fromClient) {
                words.expect("to");
            }
            refuseTheServersFiles(fromClient);
            if (!words.accept("stdin")) {
                words.expect("stdout");
            }
            if (!query && (words.accept("using", "delimiters") || words.accept("delimiters"))) {
                addString("delimiter");
            }
            words.accept("with");
            if (words.peek("(")) {
                options();
            } else {
                oldOptions();
            }
            String where = "";
            if (fromClient && words.accept("where")) {
                where = tokens.text(words.position(), tokens.size());
            } else {
                words.expectEnd();
            }
            return new CopyCommand(tokens, subject, query, columns, fromClient, options, where);
        }

        private String table() {
            int start = words.position();
            do {
                words.name();
            } while (words.accept("."));
            return Syntax.name(tokens, start);
        }

        private String query() {
            int start = words.position() + 1;
            if (!Classifier.startsQuery(tokens, start)) {
                throw words.syntaxError();
            }
            words.moveTo(Math.min(tokens.skip(start - 1), tokens.size()) - 1);
            String query = tokens.text(start, Math.max(start, words.position()));
            words.expect(")");
            return " ".repeat(tokens.sql().codePointCount(0, tokens.start(start))) + query;
        }

        private void refuseTheServersFiles(boolean fromClient) {
            boolean program = words.peek("program");
            if (tokens.isString(words.position() + (program ? 1 : 0))) {
                String what = program ? "to or from an external program" : fromClient ? "from a file" : "to a file";
                throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied to COPY " + what)
                        .withHint(
                                "Anyone can COPY to stdout or from stdin. psql's \\copy command also works for anyone.");
            }
        }

        private void options() {
            words.expect("(");
            do {
                String name = words.name();
                int start = words.position();
                while (!words.atEnd() && !words.peek(",") && !words.peek(")")) {
                    words.moveTo(tokens.skip(words.position()));
                }
                options.add(new Option(name, tokens.text(start, Math.min(words.position(), tokens.size())), start));
            } while (words.accept(","));
            words.expect(")");
        }

        /** Those of the form without brackets. */
        private void oldOptions() {
            while (!words.atEnd() && !words.peek("where")) {
                if (words.peek("csv") || words.peek("binary")) {
                    add("format", words.name());
                } else if (words.peek("header") || words.peek("freeze")) {
                    add(words.name(), "");
                } else if (words.accept("force", "quote")) {
                    addColumns("force_quote");
                } else if (words.accept("force", "not", "null")) {
                    addColumns("force_not_null");
                } else if (words.accept("force", "null")) {
                    addColumns("force_null");
                } else if (tokens.isAny(words.position(), "delimiter", "null", "quote", "escape")) {
                    String name = words.name();
                    words.accept("as");
                    addString(name);
                } else {
                    words.expect("encoding");
                    addString("encoding");
                }
            }
        }

        private void addColumns(String name) {
            add(name, words.accept("*") ? "*" : "(" + Quote.names(names()) + ")");
        }

        private void addString(String name) {
            int start = words.position();
            if (!tokens.isString(start)) {
                throw words.syntaxError();
            }
            int end = tokens.is(start + 1, "uescape") ? Math.min(start + 3, tokens.size()) : start + 1;
            add(name, tokens.text(start, end));
            words.moveTo(end);
        }

        private void add(String name, String sql) {
            options.add(new Option(name, sql, words.position()));
        }

        private List<String> names() {
            List<String> names = new ArrayList<>();
            do {
                names.add(words.name());
            } while (words.accept(","));
            return names;
        }
    }
}
