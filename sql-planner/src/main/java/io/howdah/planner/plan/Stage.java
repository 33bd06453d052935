package io.howdah.planner.plan;

import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One SQL statement, run as a task on each of some servers.
 *
 * @param tables the tables that it reads
 * @param target the table that it changes, or whose rows it locks
 * @param calls null unless it calls a function that the coordinator steps through
 * @param rights the role that lends it those: a read only for its tables, and any other stage for all that it does; or empty
 */
public record Stage(
        Role role,
        Sites sites,
        Template sql,
        Output output,
        List<Relation> tables,
        Reads reads,
        WorkerCode code,
        @Nullable Target target,
        @Nullable Calls calls,
        String rights)
        implements Step {

    /**
     * What the functions and triggers that a stage runs on a worker may do there.
     *
     * @param doesAnything whether they may also change settings, or use any table
     * @param proved whether its triggers may run there although they use distributed tables
     */
    public record WorkerCode(boolean writes, boolean asksTime, boolean doesAnything, boolean proved) {
        public static final WorkerCode NONE = new WorkerCode(false, false, false, false);
    }

    /**
     * The calls of a stage on the catalog that the coordinator makes: the stepped ones, and every other that is volatile.
     *
     * @param independent whether no call's result decides which others are made
     */
    public record Calls(List<Routine> routines, boolean independent) {
        public boolean isVolatile() {
            return routines.stream().anyMatch(routine -> routine.reach().isVolatile());
        }

        /** Whether any function must see the statement's own snapshot. */
        public boolean sharesSnapshot() {
            return routines.stream().anyMatch(routine -> !routine.reach().isVolatile());
        }
    }

    /** What it reads besides inputs. */
    public enum Reads {
        NOTHING,
        SYSTEM_CATALOGS,
        USERS_ROWS
    }

    public boolean needsSnapshot() {
        return reads != Reads.NOTHING;
    }

    public enum Role {
        /** Reads at the statement's snapshot. */
        READ,
        /** Reads and writes or locks in one statement, whose snapshot is therefore its own. */
        DIRECT,
        /** Locks the rows that an input names, one server after another. */
        LOCK,
        /** Reads the newest versions of rows that are locked. */
        REREAD,
        /** Returns a row if a locked row changed in a way that the statement must start again for. */
        RECHECK,
        /** Writes what an input says. */
        APPLY,
        /** Like APPLY, but may wait for rows, and so visits one server after another. */
        APPLY_IN_ORDER
    }

    /**
     * @param counted whether the rows that it changes are the statement's row count
     * @param movesKeys whether it may leave rows on a worker that does not own their new key
     */
    public record Target(Relation relation, String command, boolean counted, boolean movesKeys, Fires fires) {
        public boolean quiet() {
            return fires == Fires.NOTHING;
        }

        /** The command of a lock that no policy applies to. */
        public static final String UNFILTERED_LOCK = "LOCK";

        /** For a stage that changes no row which its statement counts or moves. */
        public static Target locking(Relation relation, String command) {
            return new Target(relation, command, false, false, Fires.ALL);
        }
    }

    /** Which of a table's triggers, and so of its foreign keys, its server fires. */
    public enum Fires {
        ALL,
        /** All but the guard for keys that span servers, which the coordinator sees to. */
        UNGUARDED,
        NOTHING
    }

    /** Whether it may run a trigger or a shard-local function. */
    public boolean runsCode() {
        return code.doesAnything
                || (target != null && !target.quiet() && target.relation().hasTriggers());
    }

    /** Whether a policy or a check that it runs may ask the time. */
    public boolean asksTime() {
        return code.asksTime
                || (target != null && target.relation().clockUse() != Relation.ClockUse.NONE)
                || tables.stream().anyMatch(table -> table.clockUse() == Relation.ClockUse.ALL);
    }
}
