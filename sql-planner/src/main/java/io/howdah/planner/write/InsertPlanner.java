package io.howdah.planner.write;

import io.howdah.model.ColocationGroup;
import io.howdah.model.Placement;
import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.relational.SubqueryLocalizer;
import io.howdah.planner.route.KeyFacts;
import io.howdah.planner.route.KeyValues;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans INSERT: its rows are computed like any query's, and then sent to the workers that own their keys. */
public final class InsertPlanner {
    static final Expr ANY_HASH = Expr.of("(pg_catalog.random() * 4294967295 - 2147483648)::integer");

    private final PlanDraft planning;

    public InsertPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    /** The keys of all rows that it inserts, if they are constants. */
    public Optional<RoutingKeys> keys(Write.Insert insert) {
        return insert.target().relation().placement() instanceof Placement.Hashed hashed
                ? keysOf(
                        insert.target().relation(),
                        hashed.group(),
                        planning.facts.about(insert.source(), keyPosition(insert)))
                : Optional.empty();
    }

    public static Optional<RoutingKeys> keysOf(Relation table, ColocationGroup group, KeyFacts.@Nullable Fact fact) {
        if (fact == null || !fact.type().equals(group.keyType())) {
            return Optional.empty();
        }
        if (storesAsGiven(table)) {
            return Optional.of(KeyValues.of(group, fact));
        }
        String stored = table.key().orElseThrow().storedType();
        return Optional.of(KeyValues.of(
                group,
                new KeyFacts.Fact(
                        fact.type(), cast(fact.values(), stored), cast(fact.arrays(), stored + "[]"), fact.unless())));
    }

    private static List<Expr> cast(List<Expr> values, String type) {
        return values.stream().<Expr>map(value -> new Expr.Cast(value, type)).toList();
    }

    /** Whether a value of the key's type is stored unchanged. A modifier may round it, or trim its spaces. */
    private static boolean storesAsGiven(Relation table) {
        return !table.key().orElseThrow().storedType().contains("(");
    }

    static int keyPosition(Write.Insert insert) {
        return keyPosition(insert.target().relation(), insert.fields());
    }

    public static int keyPosition(Relation table, List<Write.Field> fields) {
        return IntStream.range(0, fields.size())
                .filter(i ->
                        table.key().filter(fields.get(i).attribute()::equals).isPresent())
                .findFirst()
                .orElseThrow(() -> Refusals.generatedKey(table));
    }

    /** The hash of a value as the table will store it. */
    static Expr storedHash(Relation table, ColocationGroup group, Expr value) {
        return PlanDraft.hash(new Expr.Cast(value, table.key().orElseThrow().storedType()), group.keyType());
    }

    /** Whether each worker can run the statement as it stands, because its source rows are where they belong. */
    public boolean isColocated(Write.Insert insert) {
        PlanDraft trial = planning.again(PlanDraft.Mode.NORMAL);
        LocatedQuery source = new QueryPlanner(trial).plan(insert.source());
        return !trial.hasMoves() && isInPlace(insert, source) && hasSimpleTail(insert);
    }

    /** Whether ON CONFLICT and RETURNING need nothing that a worker lacks. */
    static boolean hasSimpleTail(Write.Insert insert) {
        Contents tail = Contents.of(new Write.Insert(
                insert.target(),
                insert.fields(),
                new Select(List.of(), null, List.of()),
                insert.onConflict(),
                insert.returning()));
        return !tail.needsCatalog()
                && tail.tables().stream()
                        .allMatch(table -> table.relation().placement() instanceof Placement.Reference);
    }

    private boolean isInPlace(Write.Insert insert, LocatedQuery source) {
        Relation table = insert.target().relation();
        return switch (table.placement()) {
            case Placement.Random random ->
                source.locus().isOnWorkers()
                        && random.group().shards().workers().containsAll(planning.catalog.workers());
            case Placement.Hashed hashed ->
                source.locus() instanceof Locus.Hashed from
                        && from.group().id() == hashed.group().id()
                        && from.keys().contains(new Expr.Ordinal(keyPosition(insert)))
                        && keepsKey(table, source.query());
            default -> false;
        };
    }

    /** A key that already has the column's type and modifier is not changed by storing it. */
    private static boolean keepsKey(Relation table, Query source) {
        String stored = table.key().orElseThrow().storedType();
        Contents contents = Contents.of(source);
        return storesAsGiven(table)
                || (contents.moved().isEmpty()
                        && contents.tables().stream()
                                .flatMap(read -> read.relation().key().stream())
                                .allMatch(key -> key.storedType().equals(stored)));
    }

    Ready plan(Write.Insert insert) {
        Relation table = insert.target().relation();
        LocatedQuery source = new QueryPlanner(planning).plan(insert.source());
        boolean ordered = table.isSharded()
                && (!insert.returning().isEmpty() || planning.writes.isStepped())
                && !source.locus().isOnWorkers()
                && !insert.hasOneRow();
        LocatedFrom rows = planning.place(source, "new");
        int width = insert.fields().size();
        List<Expr> drawn = source.locus().isOnWorkers()
                ? List.of()
                : Contents.of(insert.returning()).calls().stream()
                        .filter(InsertPlanner::readsDrawn)
                        .<Expr>map(call -> call)
                        .distinct()
                        .toList();
        rows = withOutputs(rows, drawn, source, "drawn");
        rows = withOutputs(
                rows, ordered ? List.of(Expr.of("pg_catalog.row_number() OVER ()")) : List.of(), source, "numbered");
        List<Column> columns = StageBuilder.columns(rows);
        LocatedFrom sent = send(insert, source, rows);

        // RETURNING cannot see the source, so settings carry each row's further columns past the insert.
        List<Expr> numbering = new ArrayList<>();
        Map<Expr, Expr> carried = new HashMap<>();
        for (int i = width; i < columns.size(); i++) {
            String setting = i - width < drawn.size() ? "'howdah.drawn_" + i + "'" : "'howdah.row'";
            numbering.add(
                    Expr.of("pg_catalog.set_config(" + setting + ", (?)::text, true) IS NOT NULL", columns.get(i)));
            if (i - width < drawn.size()) {
                carried.put(drawn.get(i - width), Expr.of("pg_catalog.current_setting(" + setting + ")::bigint"));
            }
        }
        Write.OnConflict conflict = insert.onConflict() == null ? null : placed(insert.onConflict(), table);
        Write.Insert placed = new Write.Insert(
                insert.target(),
                insert.fields(),
                sent.filter(numbering).select(columns.subList(0, width)),
                conflict,
                Rewriter.replacing(carried).exprs(insert.returning()));
        Sites sites = new Sites.Receivers(((From.Moved) sent.from()).id());
        if (!table.isSharded()) {
            sites = new Sites.Catalog();
        } else if (Contents.of(placed.withReturning(List.of())).moved().size() > 1) {
            sites = new Sites.Workers(planning.catalog.workers());
        }
        return new Ready(
                placed,
                conflict == null ? Stage.Role.APPLY : Stage.Role.APPLY_IN_ORDER,
                sites,
                ordered ? Expr.of("pg_catalog.current_setting('howdah.row')::bigint") : null);
    }

    /** Whether it gives what a sequence gave last, which for RETURNING is when that row was made. */
    static boolean readsDrawn(Expr.Call call) {
        return (call.is("currval") || call.is("lastval"))
                && !Contents.of(call.arguments()).isCorrelated();
    }

    private LocatedFrom withOutputs(LocatedFrom rows, List<Expr> more, LocatedQuery source, String alias) {
        return more.isEmpty()
                ? rows
                : planning.place(
                        new LocatedQuery(
                                rows.select(LocatedFrom.concat(StageBuilder.columns(rows), more)), source.locus()),
                        alias);
    }

    private LocatedFrom send(Write.Insert insert, LocatedQuery source, LocatedFrom rows) {
        Relation table = insert.target().relation();
        StageBuilder stages = planning.stages;
        if (isInPlace(insert, source)) {
            return stages.send(rows, new Output.Keep(), null, "the source is colocated with the target");
        }
        return switch (table.placement()) {
            case Placement.Hashed hashed ->
                stages.send(
                        rows,
                        new Output.ByHash(hashed.group().shards()),
                        storedHash(
                                table,
                                hashed.group(),
                                StageBuilder.columns(rows).get(keyPosition(insert))),
                        "each new row goes to the owner of its key");
            case Placement.Random random ->
                stages.send(
                        rows,
                        new Output.ByHash(random.group().shards()),
                        ANY_HASH,
                        "new rows are spread over the workers");
            default -> stages.send(rows, new Output.Broadcast(), null, "the target is written on the catalog");
        };
    }

    private Write.OnConflict placed(Write.OnConflict conflict, Relation table) {

        Rewriter subqueries = SubqueryLocalizer.beside(
                planning, table.isSharded() ? Locus.strewn() : Locus.catalog(), "ON CONFLICT reads it", null);
        return new Write.OnConflict(
                conflict.arbiter(), subqueries.assignments(conflict.assignments()), subqueries.exprs(conflict.where()));
    }
}
