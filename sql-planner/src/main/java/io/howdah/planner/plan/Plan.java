package io.howdah.planner.plan;

import io.howdah.model.ErrorFields;
import io.howdah.model.GroupLock;
import io.howdah.model.Oids;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one statement runs. It is a value: good for any parameters, and for as long as the schema version holds.
 *
 * @param sessionValues a query for the catalog, whose one row gives further parameters such as now(), and then
 *     the times at which the transaction and the statement began
 * @param measurements the sizes, statistics and other facts that it reads, which are further parameters too
 * @param inserted the keys of the rows that it inserts, if they are constants and it is not routed by them
 */
public record Plan(
        @Nullable Template sessionValues,
        List<Measurement> measurements,
        Body body,
        @Nullable SameKey sameKey,
        Effects effects,
        @Nullable RoutingKeys inserted) {
    /** The SQLSTATE with which a body fails that was planned for keys that stay as they are. */
    public static final String KEY_CHANGES = "HD004";

    /** Among the refusals, that for a function which would see, in PostgreSQL, the rows that its statement has written so far. */
    public static final String OWN_ROWS = "own rows";

    public static Plan onCatalog(Effects effects) {
        return onCatalog(OnCatalog.UNKNOWN, effects);
    }

    public static Plan onCatalog(OnCatalog body, Effects effects) {
        return new Plan(null, List.of(), body, null, effects, null);
    }

    /**
     * A cheaper body for an update that assigns to a distribution key.
     *
     * @param parameters two that are equal if the key stays; or none, if only trying can tell
     */
    public record SameKey(Body body, List<Integer> parameters) {}

    /** Without a {@link SameKey}, if these values of the parameters settle that. */
    public Plan given(IntFunction<@Nullable String> values) {
        if (sameKey == null || sameKey.parameters().isEmpty()) {
            return this;
        }
        boolean stays = Objects.equals(
                values.apply(sameKey.parameters().getFirst()),
                values.apply(sameKey.parameters().getLast()));
        return new Plan(sessionValues, measurements, stays ? sameKey.body() : body, null, effects, inserted);
    }

    /** The distribution keys of all the sharded rows that it uses, for statistics. Empty if it does not name them. */
    public List<RoutingKeys> keys() {
        if (inserted != null) {
            return List.of(inserted);
        }
        return switch (body) {
            case OnCatalog catalog -> List.of();
            case Routed routed -> routed.keys();
            case Claimed claimed -> claimed.keys();
            case Optimistic optimistic -> optimistic.direct().keys();
            case Stages stages -> stages.keys();
        };
    }

    /** One that the catalog runs whole may still have a stage, if it has stand-ins. */
    public boolean needsWorkers() {
        return switch (body) {
            case OnCatalog catalog -> false;
            case Stages stages ->
                stages.steps().size() != 1
                        || !(stages.steps().getFirst() instanceof Stage only && only.sites() instanceof Sites.Catalog);
            default -> true;
        };
    }

    public sealed interface Body {}

    /**
     * It needs no worker, so the catalog runs the user's own text. It locks these tables before it checks its version.
     *
     * @param mayLock whether the role that it is planned for may lock them
     * @param needsSnapshot whether it may read a table
     * @param constant whether it gives the same row each time, as the {@code SELECT 1} does by which pools test a connection
     */
    public record OnCatalog(
            List<String> written,
            List<String> read,
            boolean mayLock,
            boolean needsSnapshot,
            boolean readsUsersRows,
            boolean constant)
            implements Body {
        public static final OnCatalog UNKNOWN = new OnCatalog(List.of(), List.of(), true, true, true, false);

        public static OnCatalog of(Statement statement, Contents contents) {
            return new OnCatalog(
                    lockable(contents.writes().stream()
                            .map(write -> write.target().relation())),
                    lockable(contents.tables().stream().map(From.Table::relation)),
                    contents.writes().stream()
                                    .allMatch(write -> mayLock(write.target().relation(), true))
                            && contents.tables().stream().allMatch(table -> mayLock(table.relation(), false)),
                    contents.needsSnapshot(),
                    contents.readsUsersRows(),
                    isConstant(statement));
        }

        private static boolean mayLock(Relation table, boolean toWrite) {
            return !table.lockable() || table.access().letsLock(table.access().role(), toWrite);
        }

        /** No name, setting or cast has a part in an integer. */
        private static boolean isConstant(Statement statement) {
            return statement instanceof Query.Select select
                    && select.equals(new Query.Select(select.outputs(), null, List.of()))
                    && select.outputs().stream()
                            .allMatch(output -> output instanceof Expr.Text(String sql) && sql.matches("[0-9]+"));
        }

        /** PostgreSQL itself locks only the partitions that a statement needs, and nobody changes its own tables. */
        private static List<String> lockable(Stream<Relation> tables) {
            return tables.filter(table -> table.lockable() && table.root() >= Oids.FIRST_USER)
                    .map(table -> "ONLY " + table.sql())
                    .distinct()
                    .toList();
        }
    }

    /** It runs whole on one worker if that one owns all the keys. {@code otherwise} is null if one must. */
    public record Routed(
            List<RoutingKeys> keys, Stages whole, @Nullable Body otherwise) implements Body {}

    /**
     * It is routed by the distribution key that a {@link ClaimLookup} gives.
     *
     * @param needsRow whether it gives and changes nothing unless it finds the claim's row
     * @param readsOneTable whether the time at which it ran cannot show, if it finds no row
     */
    public record Claimed(
            ClaimLookup lookup,
            List<RoutingKeys> keys,
            Stages whole,
            boolean needsRow,
            boolean readsOneTable,
            Body otherwise)
            implements Body {}

    /** A write that runs on all workers at once if it meets no lock, and otherwise takes its locks in worker order. */
    public record Optimistic(Stages direct, Stages ordered) implements Body {}

    /**
     * Steps that run one after another. The last gives the result.
     *
     * @param groupLocks what to take on the catalog first
     * @param guarded for each input that may not be needed, the parameters that take an error of its stage
     * @param note why the plan is not a cheaper one; or empty
     */
    public record Stages(List<Step> steps, List<GroupLock> groupLocks, Map<Integer, Set<Integer>> guarded, String note)
            implements Body {
        public List<Stage> stages() {
            List<Stage> stages = new ArrayList<>(steps.size());
            for (Step step : steps) {
                switch (step) {
                    case Stage stage -> stages.add(stage);
                    case Step.Repeat repeat -> stages.addAll(repeat.stages());
                    case SteppedWrite write -> stages.addAll(write.stages());
                }
            }
            return stages;
        }

        private List<RoutingKeys> keys() {
            List<RoutingKeys> keys = new ArrayList<>(0);
            for (Stage stage : stages()) {
                if (stage.sites() instanceof Sites.Owners owners) {
                    keys.addAll(owners.keys());
                } else if (!(stage.sites() instanceof Sites.Catalog || stage.sites() instanceof Sites.Receivers)) {
                    return List.of();
                }
            }
            return keys;
        }

        public List<SteppedWrite> steppedWrites() {
            List<SteppedWrite> writes = new ArrayList<>(0);
            for (Step step : steps) {
                if (step instanceof SteppedWrite write) {
                    writes.add(write);
                }
            }
            return writes;
        }
    }

    /** Who fires a statement's triggers and foreign keys. */
    public enum Triggers {
        NATIVE,
        /** The coordinator may have to. */
        STEPPED,
        /** The coordinator, with those of the statement for which this one is a foreign key's action. */
        JOINED
    }

    /**
     * What a statement may do besides returning rows.
     *
     * @param command what a read-only transaction calls it in its refusal; empty if it allows it
     * @param writesCatalog whether it changes or locks rows on the catalog
     * @param firesTriggers whether a table that it writes on the catalog may have some
     * @param runsUserCode whether it may run functions or triggers on the catalog that can do anything
     * @param hidesValues whether it writes a table that the role may not read whole
     * @param unlogged the unlogged tables that it uses, other than local ones
     * @param lockedReferences the reference tables whose rows it locks FOR UPDATE, by OID, and whether with NOWAIT
     * @param refusals what to say in place of an error, by its SQLSTATE
     */
    public record Effects(
            String command,
            boolean writesCatalog,
            boolean writesReference,
            boolean firesTriggers,
            Triggers triggers,
            boolean usesSequences,
            boolean runsUserCode,
            boolean hidesValues,
            List<String> unlogged,
            Map<Long, Boolean> lockedReferences,
            Map<String, ErrorFields> refusals) {
        /** For what the planner has not read. */
        public static Effects ofUserCode(boolean writes) {
            return new Effects(
                    "", writes, false, false, Triggers.NATIVE, writes, true, false, List.of(), Map.of(), Map.of());
        }
    }
}
