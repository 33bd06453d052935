package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.format.Notice;
import io.howdah.coordinator.frontend.rest.format.StatementOutcome;
import io.howdah.coordinator.frontend.rest.format.StatementOutcome.State;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.session.BlockState;
import io.howdah.coordinator.session.Session;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.TypedStatement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a script's statements, to tell which of them its commits, its rollbacks and its error have kept. */
final class ScriptLog {
    private static final int LONGEST_SQL = 200;

    private final boolean lastingSession;
    private final List<Line> lines = new ArrayList<>();
    /** Those of the open transaction. Their depths never fall from first to last. */
    private final Deque<Line> open = new ArrayDeque<>();

    private static final class Line {
        final String sql;
        final List<Notice> notices = new ArrayList<>();

        @Nullable
        String tag;

        State state = State.UNCOMMITTED;
        /** How many savepoints would undo it. */
        int depth;

        Line(String sql) {
            this.sql = sql;
        }
    }

    /** @param lastingSession whether an open transaction outlives the call */
    ScriptLog(boolean lastingSession) {
        this.lastingSession = lastingSession;
    }

    void begins(TypedStatement statement, Session session) {
        String sql = statement.tokens().text(0, statement.tokens().size());
        Line line = new Line(
                sql.codePointCount(0, sql.length()) > LONGEST_SQL
                        ? sql.substring(0, sql.offsetByCodePoints(0, LONGEST_SQL)) + "…"
                        : sql);
        line.depth = session.savepointDepth();
        lines.add(line);
        open.add(line);
    }

    /** The statement has run to its end. The commit that ends the call is still to come. */
    void ran(TypedStatement statement, String tag, Session session) {
        lines.getLast().tag = tag;
        if (!(statement instanceof TypedStatement.Control control)) {
            return;
        }
        int depth = session.savepointDepth();
        switch (control.action()) {
            case BEGIN, SAVEPOINT -> {}
            case COMMIT, ROLLBACK -> settle(0, tag.equals("COMMIT") ? State.COMMITTED : State.ROLLED_BACK);
            case ROLLBACK_TO -> settle(depth, State.ROLLED_BACK);
            case RELEASE ->
                open.reversed().stream().takeWhile(line -> line.depth > depth).forEach(line -> line.depth = depth);
        }
    }

    void synced(Session session) {
        if (session.blockState() == BlockState.NONE) {
            settle(0, State.COMMITTED);
        }
    }

    /** Gives the notices to the latest statement. */
    void heard(List<ServerNotice> notices) {
        if (!lines.isEmpty()) {
            notices.stream().map(Notice::of).forEach(lines.getLast().notices::add);
        }
    }

    /** In a failed block, ROLLBACK TO can still save what came before the latest savepoint. */
    void failed(SqlError error, Session session) {
        if (error.is(SqlState.TRANSACTION_RESOLUTION_UNKNOWN)) {
            settle(0, State.UNKNOWN);
            return;
        }
        settle(lastingSession ? session.savepointDepth() : 0, State.ROLLED_BACK);
        if (!lines.isEmpty() && lines.getLast().tag == null) {
            lines.getLast().state = State.FAILED;
        }
    }

    List<StatementOutcome> outcomes() {
        return lines.stream()
                .map(line -> new StatementOutcome(line.sql, line.tag, line.state, line.notices))
                .toList();
    }

    private void settle(int fromDepth, State state) {
        while (!open.isEmpty() && open.getLast().depth >= fromDepth) {
            open.removeLast().state = state;
        }
    }
}
