package io.howdah.coordinator.session.cursor;

import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A session's cursors by name, and what the ends of transactions and savepoints do to them. */
public final class Cursors {
    /** Each may keep a few batches in memory, and a temporary file. */
    private static final int MOST = 100;

    /** The depth of a cursor that has outlived its transaction. */
    private static final int HELD = -1;

    private final Map<String, Open> open = new LinkedHashMap<>();

    /** A row of {@code pg_cursors}. */
    public record Listed(
            String name, String statement, boolean holdable, boolean binary, boolean scrolls, Instant at) {}

    private static final class Open {
        final Cursor cursor;
        final Listed listed;
        /** How many savepoints it was declared inside of, and still is. */
        int depth;

        Open(Cursor cursor, Listed listed, int depth) {
            this.cursor = cursor;
            this.listed = listed;
            this.depth = depth;
        }
    }

    public List<Listed> list() {
        return open.values().stream().map(each -> each.listed).toList();
    }

    public @Nullable Cursor find(String name) {
        Open found = open.get(name);
        return found == null ? null : found.cursor;
    }

    /** Whether it has outlived its transaction. */
    public boolean isHeld(String name) {
        Open found = open.get(name);
        return found != null && found.depth == HELD;
    }

    public void requireRoom() {
        if (open.size() >= MOST) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a session can have at most " + MOST + " cursors")
                    .withHint("CLOSE those that it has finished with.");
        }
    }

    public void add(Cursor cursor, Listed listed, Transaction transaction) {
        open.put(listed.name, new Open(cursor, listed, transaction.savepointDepth()));
    }

    /** Returns whether there was one. */
    public boolean close(String name) {
        Open found = open.remove(name);
        if (found != null) {
            found.cursor.close();
        }
        return found != null;
    }

    public void closeAll() {
        closeIf(cursor -> true);
    }

    /** What was declared inside a released savepoint now belongs to the one around it. */
    public void afterRelease(Transaction transaction) {
        open.values().forEach(cursor -> cursor.depth = Math.min(cursor.depth, transaction.savepointDepth()));
    }

    /** Closes those that were declared since the last savepoint or, if there is none, in the transaction. */
    public void dropRolledBack(Transaction transaction) {
        dropFrom(transaction.savepointDepth());
    }

    /** Closes those that were opened inside so many savepoints, or more. */
    public void dropFrom(int depth) {
        closeIf(cursor -> cursor.depth >= depth);
    }

    /** This must come while the transaction is open: tasks can only be read or stopped inside it. */
    public void beforeCommit() {
        closeIf(cursor -> cursor.depth != HELD && (!cursor.listed.holdable || cursor.cursor.hasFailed()));
        open.values().forEach(cursor -> cursor.cursor.hold());
    }

    public void afterCommit() {
        open.values().forEach(cursor -> cursor.depth = HELD);
    }

    public void dropUncommitted() {
        closeIf(cursor -> cursor.depth != HELD);
    }

    private void closeIf(Predicate<Open> ends) {
        if (open.isEmpty()) {
            return;
        }
        List<Open> ending = open.values().stream().filter(ends).toList();
        open.values().removeAll(ending);
        ending.forEach(cursor -> cursor.cursor.close());
    }
}
