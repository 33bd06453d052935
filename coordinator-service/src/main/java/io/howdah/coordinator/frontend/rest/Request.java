package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultSink;
import io.howdah.coordinator.session.ParseCache;
import io.howdah.coordinator.session.Portal;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.CommandTags;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One statement, or several with semicolons between them, and the values of {@code $1}, {@code $2} and so on. */
record Request(String sql, List<Argument> arguments) {
    private enum Scope {
        WHOLE,
        IN_BATCH,
        LAST_OF_BATCH
    }

    /** Runs as with {@code psql -c}, and gives the sink the last statement's result. */
    boolean run(Session session, Cancellation cancellation, ResultSink sink) {
        HeardNotices notices = new HeardNotices();
        return session.serve(cancellation, notices, () -> run(session, Scope.WHOLE, notices, null, sink));
    }

    /** Likewise, and tells the log of every statement. The notices go there too. */
    boolean run(Session session, Cancellation cancellation, ScriptLog log, ResultSink sink) {
        HeardNotices notices = new HeardNotices();
        try {
            return session.serve(cancellation, notices, () -> run(session, Scope.WHOLE, notices, log, sink));
        } catch (SqlError e) {
            log.heard(notices.take());
            log.failed(e, session);
            throw new Refusal(e, Map.of("outcomes", log.outcomes()));
        }
    }

    /** Runs the requests as one transaction, or inside the open one, and gives the sink a result for each. */
    static void runBatch(List<Request> requests, Session session, Cancellation cancellation, ResultSink sink) {
        HeardNotices notices = new HeardNotices();
        session.serve(cancellation, notices, () -> {
            for (int i = 0; i < requests.size(); i++) {
                requests.get(i)
                        .run(
                                session,
                                i == requests.size() - 1 ? Scope.LAST_OF_BATCH : Scope.IN_BATCH,
                                notices,
                                null,
                                sink);
            }
            return true;
        });
    }

    private boolean run(Session session, Scope scope, HeardNotices notices, @Nullable ScriptLog log, ResultSink sink) {
        List<ParseCache.Parsed> statements = session.parse(sql);
        if (statements.size() > 1 && !arguments.isEmpty()) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement")
                    .withHint("Send statements with parameters as a batch.");
        }
        Runnable finish = () -> {
            if (scope != Scope.IN_BATCH) {
                session.sync();
            }
            if (log != null) {
                log.synced(session);
                log.heard(notices.take());
            }
        };
        if (statements.isEmpty()) {
            deliver(Result.none(), "", finish, notices, sink);
        }
        for (int i = 0; i < statements.size(); i++) {
            ParseCache.Parsed parsed = statements.get(i);
            if (log != null) {
                log.begins(parsed.statement(), session);
            }
            Portal portal = session.bind(parsed.statement(), arguments, scope == Scope.WHOLE && statements.size() == 1);
            if (scope != Scope.WHOLE
                    && parsed.statement() instanceof TypedStatement.Control control
                    && control.startsOrEnds()) {
                throw new SqlError(SqlState.ACTIVE_SQL_TRANSACTION, "a batch cannot start or end a transaction")
                        .withHint("A batch is all or nothing. For its isolation level, start it with SET TRANSACTION.");
            }
            try {
                session.requireUsableFor(parsed.statement());
                String tag = session.tag(parsed.statement());
                Consumer<Result> ran = result -> {
                    if (log != null) {
                        log.ran(parsed.statement(), CommandTags.complete(tag, result.rowCount()), session);
                        log.heard(notices.take());
                    }
                };
                session.execute(
                        portal,
                        i == statements.size() - 1
                                ? result -> deliver(
                                        result,
                                        tag,
                                        () -> {
                                            ran.accept(result);
                                            finish.run();
                                        },
                                        notices,
                                        sink)
                                : result -> {
                                    result.drain();
                                    ran.accept(result);
                                });
            } catch (SqlError e) {
                throw parsed.placed(e, sql);
            }
        }
        return true;
    }

    /** Streams the rows, unless a commit is still to come that could make them untrue. */
    private static void deliver(Result result, String tag, Runnable finish, HeardNotices notices, ResultSink sink) {
        if (result.wrote()) {
            try (Spool spool = new Spool()) {
                for (RowBatch rows = result.next(); rows != null; rows = result.next()) {
                    spool.add(rows);
                }
                finish.run();
                sink.columns(result.columns());
                spool.forEach(sink::rows);
            }
        } else {
            RowBatch rows = result.next();
            sink.columns(result.columns());
            for (; rows != null; rows = result.next()) {
                sink.rows(rows);
            }
            finish.run();
        }
        long count = result.rowCount();
        sink.end(new ResultSink.Summary(count, CommandTags.complete(tag, count), notices.take(), result.stats()));
    }
}
