package io.howdah.coordinator.session.cursor;

import com.google.common.math.LongMath;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A position in a query's rows, which moves as a PostgreSQL cursor's does. */
public final class Cursor implements AutoCloseable {
    private final String name;
    private final RowPositions positions;
    private final CursorRows rows;
    private final boolean scrolls;

    /** The row that it is on, counted from 1. Zero is before the first, and one more than the last is after that. */
    private long position;

    private boolean afterLast;
    /** Set while it moves, so that it stays set if that fails part-way. */
    private boolean failed;

    /**
     * Where a table's part of a row is. All but the root are empty if an outer join has found none.
     *
     * @param maker the row's xmin; empty if the cursor has locked it
     */
    public record Position(long root, String server, String table, String place, String maker) {}

    public Cursor(String name, Result source, boolean scrolls) {
        this.name = name;
        this.positions = new RowPositions(source);
        this.rows = new CursorRows(positions, scrolls);
        this.scrolls = scrolls;
    }

    /** The rows are read, and the cursor moves, as the result is. */
    public Result fetch(Motion motion) {
        begin();
        return approach(motion);
    }

    /** Returns how many rows the same FETCH would have given. */
    public long move(Motion motion) {
        begin();
        long count;
        if (motion.count() == 0 && motion.direction() != Motion.Direction.ABSOLUTE) {
            count = isOnRow() ? 1 : 0;
        } else if (motion.equals(new Motion(Motion.Direction.BACKWARD, Motion.ALL)) && position == 0) {
            count = 0;
        } else {
            Scan scan = approach(motion);
            count = scan.forward ? skipForward(scan.wanted) : skipBackward(scan.wanted);
        }
        failed = false;
        return count;
    }

    public List<ResultColumn> columns() {
        return rows.columns();
    }

    /** Those of the row that it is on. */
    public List<Position> positions() {
        if (!isOnRow()) {
            throw new SqlError("24000", "cursor \"" + name + "\" is not positioned on a row");
        }
        return positions.of(position - 1);
    }

    boolean hasFailed() {
        return failed;
    }

    /** Makes it independent of its transaction. */
    void hold() {
        rows.storeRest();
    }

    @Override
    public void close() {
        rows.close();
    }

    private void begin() {
        if (failed) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "portal \"" + name + "\" cannot be run");
        }
        failed = true;
    }

    /** Goes to just before the first row that the motion returns, and gives the scan that is left to do. */
    private Scan approach(Motion motion) {
        long count = motion.count();
        if (count == 0 && motion.direction() != Motion.Direction.ABSOLUTE && isOnRow()) {
            skipBackward(1);
            return forward(1);
        }
        return switch (motion.direction()) {
            case FORWARD -> forward(count);
            case BACKWARD -> backward(count);
            case RELATIVE -> count == 0 ? forward(0) : relative(count);
            case ABSOLUTE -> absolute(count);
        };
    }

    private Scan absolute(long row) {
        if (row < 0) {
            skipForward(Motion.ALL);
            return relative(row);
        }
        if (row > position) {
            return relative(row - position);
        }
        if (position > 0) {
            skipBackward(position - row + 1);
        }
        return forward(row == 0 ? 0 : 1);
    }

    private Scan relative(long distance) {
        if (distance > 0) {
            skipForward(distance - 1);
            return forward(1);
        }
        skipBackward(-distance - 1);
        return backward(1);
    }

    private Scan forward(long count) {
        return new Scan(true, count);
    }

    private Scan backward(long count) {
        requireScrolling();
        return new Scan(false, count);
    }

    private long skipForward(long count) {
        if (afterLast) {
            return 0;
        }
        long passed = rows.countUpTo(LongMath.saturatedAdd(position, count)) - position;
        afterLast = passed < count;
        position += passed + (afterLast ? 1 : 0);
        return passed;
    }

    private long skipBackward(long count) {
        requireScrolling();
        long passed = Math.clamp(position - 1, 0, count);
        position = Math.max(0, position - count);
        afterLast &= count == 0;
        return passed;
    }

    private boolean isOnRow() {
        return position > 0 && !afterLast;
    }

    private void requireScrolling() {
        if (!scrolls) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "cursor can only scan forward")
                    .withHint("Declare it with SCROLL option to enable backward scan.");
        }
    }

    /** The rows that the cursor passes in one direction, a page at a time. */
    private final class Scan implements Result {
        private final boolean forward;
        private long wanted;
        private long count;

        Scan(boolean forward, long wanted) {
            this.forward = forward;
            this.wanted = wanted;
        }

        @Override
        public @Nullable RowBatch next() {
            RowBatch batch = wanted == 0 ? null : forward ? following() : preceding();
            if (batch == null) {
                wanted = 0;
                failed = false;
            } else {
                wanted -= batch.count();
                count += batch.count();
            }
            return batch;
        }

        private @Nullable RowBatch following() {
            // Pages count from 0, so the position is the number of the next row.
            long from = position;
            CursorRows.Page page = afterLast ? null : rows.around(from);
            if (page == null) {
                skipForward(1);
                return null;
            }
            return page.rows(from, from + skipForward(Math.min(wanted, page.end() - from)));
        }

        private @Nullable RowBatch preceding() {
            long to = position - 1;
            CursorRows.Page page = to < 1 ? null : rows.around(to - 1);
            if (page == null) {
                skipBackward(1);
                return null;
            }
            return page.reversed(to - skipBackward(Math.min(wanted, to - page.first())), to);
        }

        @Override
        public List<ResultColumn> columns() {
            return rows.columns();
        }

        @Override
        public long rowCount() {
            return count;
        }

        @Override
        public QueryStats stats() {
            return rows.stats();
        }

        @Override
        public boolean wrote() {
            return false;
        }

        @Override
        public void close() {}
    }
}
