package io.howdah.sql.plpgsql;

import io.howdah.sql.lexer.Script;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.List;

/** Reads the statements that hold no others, up to their semicolons. */
final class CommandParser {
    private static final Tokens NONE = new Tokens("");

    private final BodyReader in;

    CommandParser(BodyReader in) {
        this.in = in;
    }

    /** No SQL starts so, and a variable may have a keyword's name. */
    boolean isAssignment() {
        return in.isName(in.at) && in.tokens.isAny(in.at + 1, ":=", "=", "[", ".");
    }

    Code assignment() {
        List<String> name = in.dottedName();
        Tokens path = in.peek("[") ? in.until(":=", "=") : NONE;
        if (!in.acceptAssignment()) {
            throw in.syntaxError();
        }
        return new Code.Assign(name, path, in.until());
    }

    Code command() {
        int start = in.at;
        String word = in.tokens.kind(in.at) == TokenKind.WORD ? in.name() : "";
        return switch (word) {
            case "null" -> new Code.Nothing();
            case "exit", "continue" ->
                new Code.Leave(
                        word.equals("exit"),
                        in.peekAny("when", ";") ? "" : in.name(),
                        in.accept("when") ? in.until() : null);
            case "return" -> returning();
            case "raise" -> raise();
            case "assert" -> new Code.Assert(in.until(","), in.accept(",") ? in.until() : null);
            case "perform" ->
                new Code.Perform(
                        new Tokens("SELECT " + (in.peek(";") ? "" : in.until().sql())));
            case "execute" -> execute();
            case "get" -> diagnostics();
            case "open" -> open();
            case "fetch", "move" -> fetch();
            case "close" -> new Code.Close(in.dottedName());
            case "commit", "rollback" -> {
                boolean chains = !in.accept("and", "no", "chain") && in.accept("and", "chain");
                yield new Code.End(word.equals("commit"), chains);
            }
            default -> {
                in.at = start;
                yield in.peekAny("call", "do") ? new Code.Call(in.until()) : sql();
            }
        };
    }

    private Code returning() {
        if (in.accept("next")) {
            return new Code.ReturnNext(in.peek(";") ? null : in.until());
        }
        if (in.accept("query")) {
            return new Code.ReturnQuery(query());
        }
        return new Code.Return(in.peek(";") ? null : in.until());
    }

    private Code.Query query() {
        return in.accept("execute") ? computed(";") : new Code.Written(in.until());
    }

    Code.Computed computed(String end) {
        Tokens text = in.until("using", end);
        return new Code.Computed(text, in.accept("using") ? list(end) : List.of());
    }

    private List<Tokens> list(String end) {
        List<Tokens> items = new ArrayList<>();
        do {
            items.add(in.until(",", end));
        } while (in.accept(","));
        return items;
    }

    Code.Condition condition() {
        return in.peek("sqlstate") && in.tokens.isString(in.at + 1) && in.accept("sqlstate")
                ? new Code.Condition(in.tokens.content(in.at++), true)
                : new Code.Condition(in.name(), false);
    }

    private Code raise() {
        String level = in.peekAny("debug", "log", "info", "notice", "warning", "exception") ? in.name() : "exception";
        Code.Condition condition = null;
        Tokens format = null;
        List<Tokens> values = List.of();
        if (in.tokens.isString(in.at)) {
            format = in.until(",", "using");
            values = in.accept(",") ? list("using") : values;
        } else if (!in.peekAny("using", ";")) {
            condition = condition();
        }
        List<Code.Option> options = new ArrayList<>();
        for (boolean more = in.accept("using"); more; more = in.accept(",")) {
            String name = in.name();
            in.acceptAssignment();
            options.add(new Code.Option(name, in.until(",")));
        }
        return new Code.Raise(level, condition, format, values, options);
    }

    private Code execute() {
        Tokens text = in.until("into", "using");
        List<Tokens> using = List.of();
        List<List<String>> into = List.of();
        boolean strict = false;
        while (in.peekAny("into", "using")) {
            if (in.accept("into")) {
                strict = in.accept("strict");
                into = in.targets();
            } else if (in.accept("using")) {
                using = list("into");
            }
        }
        return new Code.Run(new Code.Computed(text, using), into, strict);
    }

    private Code diagnostics() {
        boolean stacked = !in.accept("current") && in.accept("stacked");
        in.expect("diagnostics");
        List<Code.Item> items = new ArrayList<>();
        do {
            List<String> target = in.dottedName();
            in.acceptAssignment();
            items.add(new Code.Item(target, in.name()));
        } while (in.accept(","));
        return new Code.Diagnostics(stacked, items);
    }

    private Code open() {
        List<String> cursor = in.dottedName();
        String scroll = DeclarationParser.scroll(in);
        return in.accept("for")
                ? new Code.Open(cursor, scroll, query(), List.of())
                : new Code.Open(cursor, scroll, null, cursorArguments());
    }

    List<Code.CursorArgument> cursorArguments() {
        List<Code.CursorArgument> arguments = new ArrayList<>();
        if (in.accept("(")) {
            do {
                String name = "";
                if (in.tokens.isAny(in.at + 1, "=>", ":=")) {
                    name = in.name();
                    in.at++;
                }
                arguments.add(new Code.CursorArgument(name, in.until(",", ")")));
            } while (in.accept(","));
            in.expect(")");
        }
        return arguments;
    }

    private Code fetch() {
        int from = in.find("from", "in", "into");
        String direction = "";
        Tokens count = null;
        if (in.tokens.isAny(from, "from", "in")) {
            while (in.peekAny("next", "prior", "first", "last", "absolute", "relative", "forward", "backward", "all")) {
                direction += in.name() + " ";
            }
            count = in.at < from ? in.upTo(from) : null;
            in.at = from + 1;
        }
        return new Code.Fetch(in.dottedName(), direction, count, in.accept("into") ? in.targets() : List.of());
    }

    /** INTO can stand anywhere in it. A function that it defines may have semicolons of its own. */
    private Code sql() {
        int start = in.at;
        int end = in.find();
        if (in.peek("create") && end < in.tokens.size()) {
            int offset = in.tokens.start(start);
            int length = Script.split(in.tokens.sql().substring(offset))
                    .getFirst()
                    .sql()
                    .length();
            while (in.tokens.start(end) < offset + length) {
                end++;
            }
        }
        int into = start;
        while (into < end
                && (!in.tokens.is(into, "into") || in.tokens.isAny(into - 1, "insert", "merge") || in.peek("import"))) {
            into++;
        }
        if (into == end) {
            return new Code.Run(new Code.Written(in.upTo(end)), List.of(), false);
        }
        in.at = into + 1;
        boolean strict = in.accept("strict");
        List<List<String>> targets = in.targets();
        String text = in.tokens.sql();
        String blanks = " ".repeat(in.tokens.start(in.at) - in.tokens.start(into));
        String sql =
                text.substring(in.tokens.start(start), in.tokens.start(into)) + blanks + in.tokens.text(in.at, end);
        in.at = end;
        return new Code.Run(new Code.Written(new Tokens(sql.stripTrailing())), targets, strict);
    }
}
