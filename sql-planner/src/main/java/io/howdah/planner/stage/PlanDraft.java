package io.howdah.planner.stage;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.ShardMap;
import io.howdah.planner.Catalog;
import io.howdah.planner.PlannerOptions;
import io.howdah.planner.plan.Output;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.rewrite.IgnoredOrders;
import io.howdah.planner.rewrite.SessionValues;
import io.howdah.planner.route.KeyFacts;
import io.howdah.planner.route.PolicyKeys;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.write.WriteMode;
import io.howdah.planner.write.WritePlanner;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt to plan a statement: what its rules share, and the moves that they have decided on. */
public final class PlanDraft {

    public final Catalog catalog;
    public final Aliases aliases;
    public final PlannerOptions options;
    public final Mode mode;
    public final WriteMode writes;
    public final Lending lending;
    public final ExpressionTypes types;
    public final MoveEstimates sizes;
    public final KeyFacts facts;
    public final SessionValues sessionValues;
    public final StageBuilder stages;

    private final Statement statement;
    private final Set<Column> columns;
    private final Set<String> unordered;
    private final Set<String> rekeyed = new HashSet<>();
    private final List<ColocationGroup> groups = new ArrayList<>();
    private final Map<Integer, Motion> motions = new HashMap<>();
    private final Set<Integer> readAsSets = new HashSet<>();

    public enum Mode {
        NORMAL,
        /** One worker runs the whole statement. */
        ROUTED,
        /** Only tables move, and to the catalog. Their columns can always be stored, so this always works. */
        GATHER,
        /** Groups, windows and DISTINCT are formed wherever their rows are. */
        SHARD_LOCAL
    }

    /**
     * How rows get from one stage to another.
     *
     * @param address what decides each row's destination, if the route needs that
     * @param index the columns that the reader looks rows up by
     */
    public record Motion(
            Locus source, Output.Route route, @Nullable Expr address, List<Column> index, String why) {}

    public PlanDraft(
            Statement statement,
            Catalog catalog,
            Aliases aliases,
            PlannerOptions options,
            SessionValues sessionValues,
            WriteMode writes,
            Lending lending,
            Mode mode) {
        this.writes = writes;
        this.lending = lending;
        this.statement = statement;
        this.catalog = catalog;
        this.aliases = aliases;
        this.options = options;
        this.sessionValues = sessionValues;
        this.mode = mode;
        Contents contents = Contents.of(statement);
        this.columns = contents.columns();
        this.unordered = IgnoredOrders.aliasesIn(statement);
        this.types = new ExpressionTypes(catalog);
        this.sizes = new MoveEstimates(catalog, columns, options.forced());
        this.facts = new KeyFacts(
                statement, types, new PolicyKeys(contents, catalog, types, options.caller(), writes.isStepped()));
        this.stages = new StageBuilder(this);
        contents.writes().forEach(write -> noteGroup(write.target().table()));
        contents.tables().forEach(this::noteGroup);
        contents.writes().stream()
                .filter(WritePlanner::changesKey)
                .forEach(write -> rekeyed.add(write.target().table().alias()));
    }

    private void noteGroup(From.Table table) {
        if (table.relation().placement() instanceof Placement.Hashed hashed) {
            groups.add(hashed.group());
        }
    }

    /** A fresh attempt at the same statement. */
    public PlanDraft again(Mode other) {
        return new PlanDraft(statement, catalog, aliases, options, sessionValues, writes, lending, other);
    }

    /** An attempt at another form of the statement. */
    public PlanDraft of(Statement rewritten) {
        return new PlanDraft(rewritten, catalog, aliases, options, sessionValues, writes, lending, mode);
    }

    /** Whether one PostgreSQL can plan the statement. A seal would stop it, so each table gives way to its row type. */
    public boolean isAcceptedWhole() {
        Rewriter unsealed = new Rewriter() {
            @Override
            public From from(From from) {
                return from instanceof From.Table table
                        ? new From.Function(
                                new Expr.Text("pg_catalog.unnest(ARRAY[NULL::"
                                        + table.relation().sql() + "])"),
                                table.alias(),
                                "")
                        : super.from(from);
            }
        };
        return !(statement instanceof Query query)
                || !Contents.of(query).writes().isEmpty()
                || catalog.rows(unsealed.query(query), false).isPresent();
    }

    /** Whether a value that moves could be told from one of its domain's base type. */
    boolean mayTellDomains() {
        return Contents.of(statement).calls().stream()
                .anyMatch(call -> call.is("pg_typeof") || call.routine().sql().contains("."));
    }

    public Locus locusOf(From.Table table) {
        return switch (table.relation().placement()) {
            case Placement.Local local -> Locus.catalog();
            case Placement.Reference reference -> usesSystemColumns(table) ? Locus.catalog() : Locus.replicated();
            case Placement.Random random -> Locus.strewn();
            case Placement.Foreign foreign -> throw new IllegalStateException("its segments are read first");
            case Placement.Hashed hashed ->
                new Locus.Hashed(hashed.group(), Set.of(table.key().orElseThrow()), Set.of());
        };
    }

    /** Each copy of a reference table has its own ctid and xmin. */
    private boolean usesSystemColumns(From.Table table) {
        return stages.isAddressed(table.alias())
                || columns.stream()
                        .anyMatch(column -> column.alias().equals(table.alias())
                                && column.form() != Column.Form.WHOLE_ROW
                                && table.relation().attribute(column.name()).isEmpty());
    }

    public boolean hasOneWrite() {
        return Contents.of(statement).writes().size() == 1;
    }

    /** Whether the statement's write to this target may change its distribution key. */
    public boolean movesKeys(From.Table target) {
        return rekeyed.contains(target.alias());
    }

    /** Whether the statement joins this target to other rows, and so may find one of its rows twice. */
    public boolean joins(From.Table target) {
        return Contents.of(statement).writes().stream()
                .anyMatch(write -> write.target().table().alias().equals(target.alias())
                        && !(write instanceof Write.Change change && change.from() == null));
    }

    public QueryPlanner.Reader readerOf(From.Derived derived) {
        return unordered.contains(derived.alias()) ? QueryPlanner.Reader.UNORDERED : QueryPlanner.Reader.ORDERED;
    }

    public boolean hasMoves() {
        return !motions.isEmpty();
    }

    public Motion motion(From.Moved moved) {
        return Objects.requireNonNull(motions.get(moved.id()));
    }

    public From.Moved move(
            LocatedFrom rows, Output.Route route, @Nullable Expr address, List<Column> index, String why) {
        int id = motions.size() + 1;
        motions.put(id, new Motion(rows.locus(), route, address, index, why));
        return new From.Moved(
                id,
                rows.from(),
                LocatedFrom.concat(rows.filters(), rows.implied()).stream()
                        .distinct()
                        .toList());
    }

    /** Notes that the reader cannot tell how often a row comes, so that duplicates need not move. */
    public void readAsSet(From.Moved moved) {
        readAsSets.add(moved.id());
    }

    boolean isReadAsSet(From.Moved moved) {
        return readAsSets.contains(moved.id());
    }

    /** Makes all of the rows available on whichever servers come to read them. */
    public LocatedFrom broadcast(LocatedFrom rows, List<Column> index, String why) {
        if (rows.locus() instanceof Locus.Replicated && isRepeatable(Contents.of(rows.select(List.of())))) {
            return rows;
        }
        return new LocatedFrom(move(rows, new Output.Broadcast(), null, index, why), Locus.replicated());
    }

    public LocatedFrom gather(LocatedFrom rows, String why) {
        return switch (rows.locus()) {
            case Locus.OnCatalog there -> rows;
            case Locus.Replicated anywhere -> rows.at(Locus.catalog());
            default -> broadcast(rows, List.of(), why).at(Locus.catalog());
        };
    }

    public LocatedFrom repartition(LocatedFrom rows, Expr key, ColocationGroup group, List<Column> index, String why) {
        From moved = move(rows, new Output.ByHash(group.shards()), hash(key, group.keyType()), index, why);
        return new LocatedFrom(moved, new Locus.Hashed(group, Set.of(Predicates.bare(key)), Set.of()));
    }

    public static Expr hash(Expr key, KeyType type) {
        String sql = type.hashSql(Expr.GAP);
        return Expr.around(
                sql,
                Collections.nCopies(sql.split(Expr.GAP, -1).length - 1, key).toArray(Expr[]::new));
    }

    /** A group to repartition by: one of the statement's own if possible, since a later join may then need no move. */
    public ColocationGroup groupFor(KeyType type) {
        return groups.stream()
                .filter(group -> group.keyType().equals(type))
                .findFirst()
                .orElseGet(() -> {
                    List<Integer> workers = catalog.workers();
                    groups.add(new ColocationGroup(-1 - groups.size(), type, ShardMap.even(workers.size(), workers)));
                    return groups.getLast();
                });
    }

    /** Repartitions by whichever of the expressions can be hashed, or gathers if none can. */
    public LocatedFrom bringTogether(LocatedFrom rows, List<Expr> by, String why) {
        Expr key = bestKey(rows, by);
        KeyType type = key == null ? null : types.keyType(key, rows);
        return key == null || type == null ? gather(rows, why) : repartition(rows, key, groupFor(type), List.of(), why);
    }

    /** Of those that can be hashed, the one with the most values, since a few would leave some workers with all of the rows. */
    public @Nullable Expr bestKey(LocatedFrom rows, List<Expr> candidates) {
        List<Expr> hashable = candidates.stream()
                .filter(key -> Contents.of(key).isCorrelated() && types.keyType(key, rows) != null)
                .toList();
        return hashable.stream()
                .max(Comparator.<Expr>comparingDouble(key -> sizes.values(key, rows.from()))
                        .thenComparing(key -> KeyType.INTEGER.equals(types.keyType(key, rows))))
                .orElse(null);
    }

    public LocatedFrom place(LocatedQuery planned, String alias) {
        return planned.as(aliases.derive(planned.query(), alias));
    }

    /** The one row of a SELECT without FROM. */
    public From.Derived oneRow() {
        return aliases.derive(new Query.Select(List.of(), null, List.of()), "one");
    }

    /** Whether every server that computes the rows gets the same ones, whatever order it stores its copies in. */
    public static boolean isRepeatable(Contents contents) {
        return !contents.isVolatile()
                && contents.tables().stream().allMatch(table -> table.sample() == null)
                && contents.blocks().stream().allMatch(PlanDraft::picksNoRow)
                && contents.calls().stream()
                        .allMatch(
                                call -> call.window() == null && (!call.isAggregate() || IgnoredOrders.isBlind(call)));
    }

    private static boolean picksNoRow(Query.Select block) {
        List<Expr> distinctOn = block.finish().distinctOn();
        return !block.finish().limits() && (distinctOn == null || distinctOn.isEmpty());
    }
}
