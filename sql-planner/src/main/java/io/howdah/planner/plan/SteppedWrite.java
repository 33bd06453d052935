package io.howdah.planner.plan;

import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write whose triggers and foreign keys are the coordinator's work. Its stages say what a server still fires.
 * Each row that they give has the {@link #CHANGE_WIDTH} columns of a change, and then those for {@code returned}.
 *
 * @param operations in the order of their BEFORE STATEMENT triggers
 * @param updated the columns that it assigns to
 * @param counted whether its rows are the statement's row count
 * @param returned the input on the catalog from which RETURNING is computed. Its first column numbers the rows
 */
public record SteppedWrite(
        Relation table,
        List<Operation> operations,
        Set<String> updated,
        boolean counted,
        Output.@Nullable Send returned,
        Way way)
        implements Step {
    /**
     * The old row's table and text, the new row's table and text, the new row's place, whether it must move, the OIDs of the
     * foreign keys that need no further check, and whether a deferred check of the old row may be waiting.
     */
    public static final int CHANGE_WIDTH = 8;

    /** The choice to make, the old row's server, table OID, place, table and text, and the new row's text. */
    public static final int CANDIDATE_WIDTH = 7;

    public sealed interface Way {}

    /** @param firesBefore whether it has BEFORE STATEMENT triggers */
    public record AtOnce(Stage stage, boolean firesBefore) implements Way {}

    /**
     * @param source gives the {@link #CANDIDATE_WIDTH} columns of a candidate, and then the values of {@code carried}
     * @param carried numbers of parameters
     * @param writes each writes the one row that the slots describe
     * @param unchanged gives a row unless the statement's own code has changed that one; null if its code writes no such row
     * @param key that of the slot for it; null unless rows are inserted into a hashed table
     * @param arbiter what stands between ON CONFLICT and DO, if the table has a unique index that spans the workers
     */
    public record RowByRow(
            Stage source,
            List<Choice> choices,
            List<Integer> carried,
            Slots slots,
            Map<Operation, Stage> writes,
            @Nullable Narrow narrow,
            @Nullable Stage unchanged,
            @Nullable RoutingKeys key,
            @Nullable Upsert upsert,
            @Nullable String arbiter,
            Repeats repeats)
            implements Way {}

    /**
     * An update that leaves out the unique columns which the statement does not assign to, and so locks its row only FOR NO KEY
     * UPDATE.
     *
     * @param kept their places in the row
     */
    public record Narrow(List<Integer> kept, Stage stage) {}

    /** @param newRow a query for the new row's text; null if the candidate has that */
    public record Choice(Operation operation, @Nullable RowQuery newRow) {}

    /** @param readsTables whether it needs the statement's snapshot */
    public record RowQuery(Template sql, boolean readsTables) {}

    /** The numbers of the parameters that describe the row which is being written. */
    public record Slots(int oldRow, int newRow, int tableOid, int place, int key) {}

    /**
     * @param conflicting gives the row that an insert has met and locked, as a candidate whose new row is EXCLUDED, and whether
     *     its transaction wrote it
     * @param older gives a row unless this statement's own code has written that one; null if its code writes no such row
     * @param newRow gives NULL if that row stays as it is
     */
    public record Upsert(Stage conflicting, @Nullable Stage older, RowQuery newRow) {}

    /** What happens when a row is a candidate twice. */
    public enum Repeats {
        NEVER,
        SKIPPED,
        REFUSED
    }

    public List<Stage> stages() {
        return switch (way) {
            case AtOnce atOnce -> List.of(atOnce.stage);
            case RowByRow rows -> {
                List<Stage> stages = new ArrayList<>(List.of(rows.source));
                if (rows.upsert != null) {
                    stages.add(rows.upsert.conflicting);
                    Stream.ofNullable(rows.upsert.older).forEach(stages::add);
                }
                Stream.ofNullable(rows.unchanged).forEach(stages::add);
                Stream.ofNullable(rows.narrow).forEach(narrow -> stages.add(narrow.stage));
                stages.addAll(rows.writes.values());
                yield stages;
            }
        };
    }

    /** Whether the coordinator runs other statements before its last row is written. */
    public boolean isInterrupted() {
        return !(way instanceof AtOnce atOnce) || atOnce.firesBefore;
    }

    /** Whether one of those reads at this statement's snapshot. */
    public boolean sharesSnapshot() {
        return way instanceof RowByRow rows
                && ((rows.upsert != null && rows.upsert.newRow.readsTables)
                        || rows.choices.stream()
                                .anyMatch(choice -> choice.newRow != null && choice.newRow.readsTables));
    }
}
