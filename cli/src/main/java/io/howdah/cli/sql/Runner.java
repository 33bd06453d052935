package io.howdah.cli.sql;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.os.Failure;
import io.howdah.cli.terminal.Printable;
import io.howdah.cli.terminal.StandardOutput;
import io.howdah.cli.terminal.TablePrinter;
import io.howdah.sql.lexer.Script;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Runs statements in one session, and prints their results and errors. Each run says whether all succeeded. */
public final class Runner implements AutoCloseable {
    private final ApiClient api;
    private final boolean csv;
    private volatile SqlSession session;
    private volatile boolean running;
    private volatile boolean cancelled;
    private boolean sessionLost;
    private boolean closed;

    public Runner(ApiClient api, boolean csv) {
        this.api = api;
        this.csv = csv;
        this.session = SqlSession.open(api);
    }

    public boolean runStatement(String sql) {
        return run(new Script.Part(sql, 0, true), sql, null);
    }

    /** Stops at the first error, which is reported with {@code source} and its line. */
    public boolean runScript(@Nullable String source, String script) {
        cancelled = false;
        for (Script.Part statement : Script.split(script)) {
            if (cancelled || !run(statement, script, source)) {
                return false;
            }
        }
        return true;
    }

    /** May be called from another thread. */
    public void cancel() {
        cancelled = true;
        if (running) {
            try {
                session.cancel();
            } catch (ApiError | Failure e) {
                System.err.println("could not cancel: " + Printable.lines(String.valueOf(e.getMessage())));
            }
        }
    }

    /** Opens a new session if the last statement found the old one gone, and says whether it did. */
    boolean renewLostSession() {
        if (!sessionLost) {
            return false;
        }
        session = SqlSession.open(api);
        sessionLost = false;
        return true;
    }

    /** Also runs when a signal ends the program. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        cancel();
        try {
            session.close();
        } catch (ApiError | Failure e) {
            // The session expires, and rolls back, by itself.
        }
    }

    private boolean run(Script.Part statement, String script, @Nullable String source) {
        running = true;
        try {
            if (csv) {
                session.runAsCsv(statement.sql(), StandardOutput::write);
            } else {
                TablePrinter table = new TablePrinter(StandardOutput::print);
                SqlSession.Summary summary = session.run(statement.sql(), List.of(), table);
                summary.notices().forEach(Runner::printNotice);
                table.finish(summary.rowCount(), summary.commandTag());
            }
            return true;
        } catch (ApiError e) {
            sessionLost = e.sqlState().equals("08003");
            int position = e.problem().path("position").asInt(0);
            System.err.println(ErrorReport.of(String.valueOf(e.getMessage()), position, statement, script, source));
            return false;
        } finally {
            running = false;
        }
    }

    private static void printNotice(JsonNode notice) {
        StringBuilder text = new StringBuilder(notice.path("severity").asString() + ": "
                + notice.path("message").asString());
        for (String more : List.of("detail", "hint")) {
            if (notice.has(more)) {
                text.append('\n')
                        .append(more)
                        .append(": ")
                        .append(notice.path(more).asString());
            }
        }
        System.err.println(Printable.lines(text.toString()));
    }
}
