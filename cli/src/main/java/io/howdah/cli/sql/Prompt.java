package io.howdah.cli.sql;

import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Failure;
import io.howdah.cli.terminal.Printable;
import io.howdah.sql.lexer.Script;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** Reads statements from the terminal. Its history is not saved, because a statement may hold a password. */
public final class Prompt {
    private static final Pattern QUIT = Pattern.compile("(?i)(\\\\q|quit|exit);?");

    private final Runner runner;

    public Prompt(Runner runner) {
        this.runner = runner;
    }

    public void run() throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().system(true).dumb(true).build()) {
            terminal.handle(Terminal.Signal.INT, signal -> runner.cancel());
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .parser(Prompt::parse)
                    .variable(LineReader.SECONDARY_PROMPT_PATTERN, "     -> ")
                    // Otherwise the reader takes ! and \ for its own.
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .option(LineReader.Option.INSERT_TAB, true)
                    .build();
            System.out.println("End a statement with a semicolon. Ctrl-C cancels, and Ctrl-D or \\q leaves.");
            for (String text = read(reader); !QUIT.matcher(text.strip()).matches(); text = read(reader)) {
                execute(text);
            }
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("howdah> ");
        } catch (UserInterruptException ctrlC) {
            return "";
        } catch (EndOfFileException ctrlD) {
            return "quit";
        }
    }

    private void execute(String text) {
        try {
            if (text.strip().startsWith("\\")) {
                throw new Failure("the only backslash command is \\q", "Query pg_catalog or information_schema.");
            }
            runner.runScript(null, text);
            if (runner.renewLostSession()) {
                System.err.println("This is a new session. The old one's settings and open transaction are gone.");
            }
        } catch (ApiError | Failure e) {
            System.err.println("error: " + Printable.lines(String.valueOf(e.getMessage())));
        }
    }

    /** Asks for another line until the last statement has its semicolon. */
    private static ParsedLine parse(String text, int cursor, Parser.ParseContext context) {
        boolean isCommand =
                text.strip().startsWith("\\") || QUIT.matcher(text.strip()).matches();
        if (context == Parser.ParseContext.ACCEPT_LINE && !isCommand) {
            List<Script.Part> statements = Script.split(text);
            if (!statements.isEmpty() && !statements.getLast().terminated()) {
                throw new EOFError(-1, cursor, "the statement goes on");
            }
        }
        return new DefaultParser().parse(text, cursor, Parser.ParseContext.COMPLETE);
    }
}
