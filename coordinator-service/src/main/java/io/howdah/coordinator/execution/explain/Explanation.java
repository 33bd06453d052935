package io.howdah.coordinator.execution.explain;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What EXPLAIN says of a plan that uses workers, in any format.
 *
 * @param planningMillis null unless a summary was asked for
 * @param executionMillis null unless it also ran
 */
record Explanation(
        PlanKind kind,
        List<String> notes,
        List<Part> stages,
        @Nullable Double planningMillis,
        @Nullable Double executionMillis) {

    /**
     * One stage.
     *
     * @param id counted from 1, in the order that they run
     * @param exact false if fewer of the servers may turn out to run it
     * @param inputs the stages whose rows it reads
     * @param repeats whether it runs again until enough rows are locked
     * @param segments the SQL for each foreign segment that it reads, in place of {@code sql}
     * @param plans one server's estimate, or each task's real plan with the slowest first
     */
    record Part(
            int id,
            String role,
            List<String> servers,
            int tasks,
            boolean exact,
            List<Integer> inputs,
            boolean repeats,
            String sql,
            SortedMap<String, String> segments,
            Flow output,
            @Nullable Sort sort,
            List<ServerPlan> plans,
            @Nullable Actual actual) {}

    /** @param why what made the rows move; or empty */
    record Flow(Movement movement, List<Integer> readers, String why) {}

    enum Movement {
        NONE("none"),
        RESULT("to the client"),
        STEP("to the coordinator"),
        KEEP("kept in place for"),
        GATHER("gathered for"),
        BROADCAST("broadcast to"),
        REPARTITION("repartitioned by hash for"),
        RETURN("returned to their rows' servers for"),
        SINGLE("sent to one server for");

        final String phrase;

        Movement(String phrase) {
            this.phrase = phrase;
        }
    }

    /** How rows from several workers get their order. */
    record Sort(Method method, boolean comparedOnCatalog) {}

    enum Method {
        STREAMING,
        EAGER,
        CATALOG_SORT
    }

    /**
     * @param output what PostgreSQL's EXPLAIN gave there
     * @param millis null if it did not run, or timing is off
     */
    record ServerPlan(
            String server,
            String output,
            boolean ran,
            @Nullable Double millis) {}

    /** @param millis null if timing is off */
    record Actual(
            int tasks, long rows, long bytes, @Nullable Double millis) {}

    /** A constant's name as EXPLAIN prints it. */
    static String label(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', ' ');
    }
}
