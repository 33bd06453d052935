package io.howdah.sql.plpgsql;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import java.util.ArrayList;
import java.util.List;

/** Reads the statements that hold others, and leaves the rest to {@link CommandParser}. */
final class CodeParser {
    private final BodyReader in;
    private final CommandParser commands;

    CodeParser(BodyReader in) {
        this.in = in;
        this.commands = new CommandParser(in);
    }

    Code.Line statement() {
        String label = "";
        if (in.accept("<<")) {
            label = in.name();
            in.expect(">>");
        }
        List<Declared> declarations = in.peek("declare") ? new DeclarationParser(in).all() : List.of();
        int line = in.line();
        Code code;
        if (commands.isAssignment()) {
            code = commands.assignment();
        } else if (in.accept("begin")) {
            code = block(label, declarations);
        } else if (in.accept("if")) {
            code = branches();
        } else if (in.accept("case")) {
            code = cases();
        } else if (in.peekAny("loop", "while", "for", "foreach")) {
            code = loop(label);
        } else {
            code = commands.command();
        }
        if (!in.atEnd()) {
            in.expect(";");
        }
        return new Code.Line(line, code);
    }

    private List<Code.Line> statements() {
        List<Code.Line> lines = new ArrayList<>();
        while (!in.peekAny("end", "else", "when")
                && (commands.isAssignment() || !in.peekAny("exception", "elsif", "elseif"))) {
            lines.add(statement());
        }
        return lines;
    }

    private Code block(String label, List<Declared> declarations) {
        List<Code.Line> body = statements();
        List<Code.Handler> handlers = new ArrayList<>();
        if (in.accept("exception")) {
            while (in.accept("when")) {
                List<Code.Condition> conditions = new ArrayList<>();
                do {
                    conditions.add(commands.condition());
                } while (in.accept("or"));
                in.expect("then");
                handlers.add(new Code.Handler(conditions, statements()));
            }
        }
        in.expect("end");
        skipLabel();
        return new Code.Block(label, declarations, body, handlers);
    }

    private void skipLabel() {
        if (in.isName(in.at)) {
            in.name();
        }
    }

    private Code.Branch branch() {
        Tokens condition = in.until("then");
        in.expect("then");
        return new Code.Branch(condition, statements());
    }

    private Code branches() {
        List<Code.Branch> branches = new ArrayList<>();
        do {
            branches.add(branch());
        } while (in.accept("elsif") || in.accept("elseif"));
        List<Code.Line> otherwise = in.accept("else") ? statements() : List.of();
        in.expect("end", "if");
        return new Code.If(branches, otherwise);
    }

    private Code cases() {
        Tokens subject = in.peek("when") ? null : in.until("when");
        List<Code.Branch> branches = new ArrayList<>();
        while (in.accept("when")) {
            branches.add(branch());
        }
        List<Code.Line> otherwise = in.accept("else") ? statements() : null;
        in.expect("end", "case");
        return new Code.Case(subject, branches, otherwise);
    }

    private Code loop(String label) {
        Code.Head head = new Code.Forever();
        if (in.accept("while")) {
            head = new Code.While(in.until("loop"));
        } else if (in.accept("foreach")) {
            List<List<String>> targets = in.targets();
            int slice = in.accept("slice") ? Integer.parseInt(in.until("in").sql()) : 0;
            in.expect("in", "array");
            head = new Code.Elements(targets, slice, in.until("loop"));
        } else if (in.accept("for")) {
            head = forHead();
        }
        in.expect("loop");
        List<Code.Line> body = statements();
        in.expect("end", "loop");
        skipLabel();
        return new Code.Loop(label, head, body);
    }

    private Code.Head forHead() {
        List<List<String>> targets = in.targets();
        String name = targets.getFirst().getFirst();
        in.expect("in");
        if (in.accept("execute")) {
            return new Code.Rows(targets, commands.computed("loop"));
        }
        int end = in.find("loop");
        int dots = dots(end);
        if (dots < end) {
            boolean reverse = in.accept("reverse");
            Tokens from = in.upTo(dots);
            // The lexer takes the second dot of 1..10 for a part of the number.
            int start = in.tokens.start(dots) + 2;
            in.at = in.find("by", "loop");
            Tokens to = new Tokens(
                    in.tokens.sql().substring(start, in.tokens.start(in.at)).strip());
            return new Code.Counting(name, reverse, from, to, in.accept("by") ? in.until("loop") : null);
        }
        boolean namesCursor = in.isName(in.at)
                && !Classifier.startsQuery(in.tokens, in.at)
                && (in.at + 1 == end || (in.tokens.is(in.at + 1, "(") && in.tokens.skip(in.at + 1) == end));
        return namesCursor
                ? new Code.CursorRows(name, in.name(), commands.cursorArguments())
                : new Code.Rows(targets, new Code.Written(in.upTo(end)));
    }

    private int dots(int end) {
        int i = in.at;
        while (i < end && !in.tokens.sql().startsWith("..", in.tokens.start(i))) {
            i = in.tokens.skip(i);
        }
        return i;
    }
}
