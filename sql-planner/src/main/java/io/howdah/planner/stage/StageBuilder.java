package io.howdah.planner.stage;

import io.howdah.model.GroupLock;
import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.Step;
import io.howdah.planner.rewrite.FreeJoinOrder;
import io.howdah.planner.rewrite.JoinScalarAggregates;
import io.howdah.planner.rewrite.SemiJoinUnreadTables;
import io.howdah.planner.route.KeyedCalls;
import io.howdah.planner.write.WriteMode;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a planned tree into stages at its moved items. Each sends just the columns that its reader uses. */
public final class StageBuilder {
    private final PlanDraft planning;
    private final List<Step> steps = new ArrayList<>();
    private final List<Step> postponed = new ArrayList<>();
    private final Map<Integer, List<Column>> built = new HashMap<>();
    private final Map<Integer, Locus> stored = new HashMap<>();
    private final Set<Integer> lockedGroups = new TreeSet<>();
    private final InputGuards guards = new InputGuards();
    private final Set<String> addressed = new HashSet<>();

    private String fence = "";

    StageBuilder(PlanDraft planning) {
        this.planning = planning;
    }

    /** The columns of a placed subquery. */
    public static List<Column> columns(LocatedFrom rows) {
        return ((From.Derived) Contents.leaves(rows.from()).getFirst()).columns();
    }

    /** The columns that say where a table's row is. A reference table's rows are then read on the catalog. */
    public List<Column> address(From.Table table) {
        addressed.add(table.alias());
        return List.of(
                Column.of(table.alias(), Column.Form.SERVER),
                Column.of(table.alias(), Column.Form.TABLE_OID),
                Column.of(table.alias(), Column.Form.TID));
    }

    boolean isAddressed(String alias) {
        return addressed.contains(alias);
    }

    /** Has the stages that the work adds run with the rights of a fenced view's owner, unless that is empty. */
    public <T> T within(String owner, Supplier<T> work) {
        String outer = fence;
        fence = owner.isEmpty() ? outer : owner;
        T result = work.get();
        fence = outer;
        return result;
    }

    public void lockGroup(int group) {
        lockedGroups.add(group);
    }

    /** Adds the stage for a placed subquery now, with all of its columns, so that several later ones can read it. */
    public LocatedFrom send(LocatedFrom rows, Output.Route route, @Nullable Expr address, String why) {
        From.Moved moved = planning.move(rows, route, address, List.of(), why);
        produce(moved, columns(rows));
        return stored(
                moved,
                route instanceof Output.Keep
                        ? rows.locus()
                        : route instanceof Output.Broadcast ? Locus.catalog() : Locus.strewn());
    }

    /**
     * Adds a stage whose rows stay where they are.
     *
     * @param shape a subquery with the types of the statement's outputs
     */
    public LocatedFrom keep(Statement statement, From.Derived shape, Locus locus, Function<Output, Parts> parts) {
        return keep(shape, locus, send -> stage(statement, parts.apply(send)));
    }

    /** The same for any step. */
    public LocatedFrom keep(From.Derived shape, Locus locus, Function<Output.Send, Step> step) {
        From.Moved moved = planning.move(new LocatedFrom(shape, locus), new Output.Keep(), null, List.of(), "");
        built.put(moved.id(), shape.columns());
        add(step.apply(new Output.Send(moved.id(), stored(shape.columns(), shape), List.of(), new Output.Keep(), "")));
        return stored(moved, locus);
    }

    /** Adds a stage that was made elsewhere, and that fills this input with these columns. */
    public void supply(From.Moved input, List<Column> columns, Locus locus, Function<Output, Stage> stage) {
        PlanDraft.Motion motion = planning.motion(input);
        built.put(input.id(), columns);
        stored.put(input.id(), locus);
        add(stage.apply(
                new Output.Send(input.id(), stored(columns, input.source()), List.of(), motion.route(), motion.why())));
    }

    public void add(Step step) {
        steps.add(step);
    }

    /** What a stage is, besides its statement. */
    public record Parts(Stage.Role role, Sites sites, Output output, Stage.@Nullable Target target) {}

    private LocatedFrom stored(From.Moved moved, Locus locus) {
        stored.put(moved.id(), locus);
        return new LocatedFrom(moved, locus);
    }

    public Locus locusOf(From.Moved input) {
        return Objects.requireNonNull(stored.get(input.id()));
    }

    public void read(LocatedQuery planned, Output output) {
        add(planned.query(), new Parts(Stage.Role.READ, sites(planned.query(), planned.locus()), output, null));
    }

    public void add(Statement statement, Parts parts) {
        add(stage(statement, parts));
    }

    /** Adds the stages that fill its inputs, and returns the statement's own. */
    public Stage stage(Statement statement, Parts parts) {
        Contents contents = Contents.of(statement);
        Map<Integer, List<Column>> inputs = new HashMap<>();
        for (From.Moved moved : contents.moved()) {
            if (!built.containsKey(moved.id())) {
                Set<String> aliases = Contents.aliases(moved);
                produce(
                        moved,
                        contents.columns().stream()
                                .filter(column -> aliases.contains(column.alias()))
                                .toList());
            }
            inputs.put(moved.id(), built.get(moved.id()));
        }
        Stage.Target target = parts.target();
        boolean policiesWrite =
                contents.tables().stream().anyMatch(table -> table.relation().policiesWrite())
                        || (target != null && target.relation().policiesWrite());
        List<OneKey> keyed = contents.keyed();
        if (planning.mode != PlanDraft.Mode.ROUTED && !KeyedCalls.areForOwnRows(contents)) {
            throw Refusals.shardLocalAfterMove();
        }
        boolean declared = contents.calls().stream()
                .map(Expr.Call::routine)
                .anyMatch(routine -> routine.reach() == Routine.Place.SHARD_LOCAL && routine.keyed() == null);
        boolean shardLocal = (declared || policiesWrite) && !(parts.sites() instanceof Sites.Catalog);
        if (shardLocal && parts.target() == null && !inputs.isEmpty()) {
            throw Refusals.shardLocalAfterMove();
        }
        guards.note(statement, parts.role() == Stage.Role.READ ? parts.output() : new Output.None());
        return new Stage(
                parts.role(),
                parts.sites(),
                SqlWriter.stage(GhostFilter.apply(tuned(statement, parts), contents, planning), inputs),
                parts.output(),
                Stream.concat(
                                contents.tables().stream().map(From.Table::relation),
                                keyed.stream().flatMap(proof -> proof.tables().stream()))
                        .distinct()
                        .toList(),
                !contents.needsSnapshot()
                        ? Stage.Reads.NOTHING
                        : contents.readsUsersRows() ? Stage.Reads.USERS_ROWS : Stage.Reads.SYSTEM_CATALOGS,
                new Stage.WorkerCode(
                        shardLocal || keyed.stream().anyMatch(OneKey::writes),
                        keyed.stream().anyMatch(OneKey::asksTime),
                        shardLocal || keyed.stream().anyMatch(OneKey::firesTriggers),
                        (!shardLocal && keyed.stream().anyMatch(OneKey::firesTriggers))
                                || (target != null && planning.writes.kind() == WriteMode.Kind.PROVED)),
                parts.target(),
                StageCalls.of(statement, contents, parts),
                planning.lending.rightsOf(contents, parts, planning.writes.isStepped(), fence));
    }

    /** Gives the server's own planner more to choose from. A routed statement stays as it was written. */
    private Statement tuned(Statement statement, Parts parts) {
        return planning.mode == PlanDraft.Mode.NORMAL && parts.role() == Stage.Role.READ
                ? new FreeJoinOrder()
                        .statement(
                                new SemiJoinUnreadTables().statement(new JoinScalarAggregates().statement(statement)))
                : statement;
    }

    private void produce(From.Moved moved, List<Column> columns) {
        PlanDraft.Motion motion = planning.motion(moved);
        built.put(moved.id(), columns);
        List<Expr> outputs = new ArrayList<>(columns.isEmpty() ? List.of(Expr.Text.TRUE) : columns);
        if (motion.address() != null) {
            outputs.addFirst(motion.address());
        }
        List<Integer> index = motion.index().stream()
                .map(columns::indexOf)
                .filter(position -> position >= 0)
                .toList();
        Query.Select rows = new Query.Select(outputs, moved.source(), moved.where());
        read(
                new LocatedQuery(
                        dropsDuplicates(moved, columns) ? distinct(rows, columns, motion) : rows, motion.source()),
                new Output.Send(moved.id(), stored(columns, moved.source()), index, motion.route(), motion.why()));
    }

    private boolean dropsDuplicates(From.Moved moved, List<Column> columns) {
        PlanDraft.Motion motion = planning.motion(moved);
        // Estimates under a filter are often far too low, and a row costs much less to hash than to move.
        LocatedFrom rows = new LocatedFrom(moved.source(), motion.source());
        MoveEstimates sizes = planning.sizes;
        return planning.isReadAsSet(moved)
                && !columns.isEmpty()
                && (motion.address() == null
                        || columns.containsAll(Contents.of(motion.address()).columns()))
                && columns.stream()
                        .allMatch(
                                column -> column.type() != null && column.type().hasIdenticalEquals())
                && sizes.pays(() -> sizes.rows(rows) > MoveEstimates.FEW_ROWS
                        && sizes.groups(rows, List.copyOf(columns)) * sizes.workers() * 2 < sizes.rows(rows));
    }

    /** The address is computed afterwards, once for each row that is left. */
    private Query distinct(Query.Select rows, List<Column> columns, PlanDraft.Motion motion) {
        Query.Select distinct = rows.withOutputs(columns).withFinish(Query.Finish.DISTINCT);
        if (motion.address() == null) {
            return distinct;
        }
        From.Derived kept = planning.aliases.derive(distinct, "distinct");
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            names.put(columns.get(i), kept.columns().get(i));
        }
        return new Query.Select(Rewriter.replacing(names).exprs(rows.outputs()), kept, List.of());
    }

    /** COPY cannot tell a row without columns from one empty string, so such a row gets a column. */
    private List<ValueType> stored(List<Column> columns, From source) {
        return columns.isEmpty()
                ? List.of(ValueType.BOOLEAN)
                : planning.types.toStore(columns, source).stream()
                        .map(this::unchecked)
                        .toList();
    }

    /** A cast to a domain checks even its NOT VALID constraints, which stored values need not meet. */
    private ValueType unchecked(ValueType type) {
        return !type.domain().isEmpty()
                        && planning.catalog.hasUnvalidatedCheck(type.domain())
                        && !planning.mayTellDomains()
                ? new ValueType(type.sql(), type.collation(), "", type.keyType(), type.bytewise())
                : type;
    }

    /** A worker is left out if none of its rows matter and no rows are sent to it. */
    public Sites sites(Statement statement, Locus locus) {
        if (!locus.isOnWorkers()) {
            return new Sites.Catalog();
        }
        Sites all = new Sites.Workers(planning.catalog.workers());
        Contents contents = Contents.of(statement);
        if (contents.moved().stream()
                .anyMatch(moved -> !(planning.motion(moved).route() instanceof Output.Broadcast))) {
            return all;
        }
        List<From.Table> tables = new ArrayList<>(contents.tables());
        contents.writes().forEach(write -> tables.add(write.target().table()));
        List<Optional<RoutingKeys>> keys = tables.stream()
                .filter(table -> table.relation().isSharded())
                .map(planning.facts::keys)
                .toList();
        return keys.isEmpty() || keys.contains(Optional.<RoutingKeys>empty())
                ? all
                : new Sites.Owners(
                        keys.stream().flatMap(Optional::stream).distinct().toList());
    }

    public int size() {
        return steps.size();
    }

    /** The stage for a query over inputs that are filled already. An error in filling them is kept in this parameter. */
    public Stage guarded(Query query, Parts parts, int error) {
        guards.assumed = error;
        Stage stage = stage(query, parts);
        guards.assumed = null;
        return stage;
    }

    /** Takes out the stages from this one on, for a stage that runs them only if it must. */
    public List<Stage> takeFrom(int first) {
        List<Step> last = steps.subList(first, steps.size());
        List<Stage> taken = last.stream().map(Stage.class::cast).toList();
        last.clear();
        return taken;
    }

    /** Makes the stages from this one on a loop. */
    public void repeatFrom(int first, Function<List<Stage>, Step.Repeat> loop) {
        List<Step> body = steps.subList(first, steps.size());
        if (!body.stream().allMatch(Stage.class::isInstance)) {
            throw Refusals.nestedLocks();
        }
        Step.Repeat repeat = loop.apply(body.stream().map(Stage.class::cast).toList());
        body.clear();
        steps.add(repeat);
    }

    /** PostgreSQL runs the writes that nothing reads after the others, and the last of them first. */
    public void postponeFrom(int first) {
        List<Step> late = steps.subList(first, steps.size());
        postponed.addAll(0, late);
        late.clear();
    }

    public Plan.Stages build(String note) {
        steps.addAll(steps.getLast() instanceof Stage ? steps.size() - 1 : steps.size(), postponed);
        List<GroupLock> locks =
                lockedGroups.stream().map(group -> new GroupLock(group, false)).toList();
        return new Plan.Stages(
                List.copyOf(steps), locks, guards.errorParameters(), note.isEmpty() ? planning.writes.note() : note);
    }
}
