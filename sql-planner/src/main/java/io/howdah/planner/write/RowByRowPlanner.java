package io.howdah.planner.write;

import com.google.common.collect.Sets;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.Catalog;
import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.planner.plan.SteppedWrite.Repeats;
import io.howdah.planner.route.KeyFacts;
import io.howdah.planner.route.KeyValues;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Attribute;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a write that the coordinator does as PostgreSQL's executor would. It reads the {@link Candidates}, whose rows are
 * locked by then. For each it makes the new row, fires the BEFORE triggers, and has a server store that one row.
 */
final class RowByRowPlanner {
    private final PlanDraft planning;
    private final Write write;
    private final Write.Target target;
    private final Relation table;
    private final List<Expr> needed;
    private final Candidates candidates;
    private final Expr.Parameter oldRow;
    private final Expr.Parameter newRow;
    private final Expr.Parameter tableOid;
    private final Expr.Parameter place;
    private final Expr.Parameter key;
    private final List<Expr> carried = new ArrayList<>();
    private final List<Integer> carriedAs = new ArrayList<>();

    /** @param needed what RETURNING is computed from */
    RowByRowPlanner(PlanDraft planning, Ready ready, List<Expr> needed) {
        this.planning = planning;
        this.write = ready.write();
        this.target = write.target();
        this.table = target.relation();
        this.needed = needed;
        this.candidates = Candidates.of(ready, planning);
        this.oldRow = planning.sessionValues.reserve(table.sql());
        this.newRow = planning.sessionValues.reserve(table.sql());
        this.tableOid = planning.sessionValues.reserve("bigint");
        this.place = planning.sessionValues.reserve("tid");
        this.key = planning.sessionValues.reserve(
                table.key().map(column -> column.type().sql()).orElse("text"));
    }

    SteppedWrite.RowByRow plan() {
        List<SteppedWrite.Choice> choices = new ArrayList<>();
        List<Expr> cases = new ArrayList<>(List.of(new Expr.Text("WHEN -1 THEN NULL")));
        for (Candidates.Clause clause : candidates.clauses()) {
            Expr row = clause.operation() == Operation.DELETE ? Expr.Text.NULL : newRow(clause);
            boolean late = Contents.of(row).isVolatile()
                    || (candidates.sites() != null && Contents.of(row).needsCatalog());
            cases.add(Expr.of("WHEN " + choices.size() + " THEN ?", late ? Expr.Text.NULL : row));
            choices.add(new SteppedWrite.Choice(
                    clause.operation(),
                    late ? query(RowValues.withInputs(this::carry).expr(row)) : null));
        }
        Map<Operation, Stage> writes = new EnumMap<>(Operation.class);
        write.operations().forEach(operation -> writes.put(operation, oneRow(operation, Set.of())));
        SteppedWrite.Narrow narrow = narrow();

        List<Expr> outputs = new ArrayList<>(List.of(candidates.choice()));
        outputs.addAll(candidates.oldRow());
        outputs.add(Expr.of("CASE ? ? END", candidates.choice(), new Expr.Phrase(cases)));
        outputs.addAll(carried);
        if (planning.movesKeys(target.table()) && table.placement() instanceof Placement.Hashed hashed) {
            planning.stages.lockGroup(hashed.group().id());
        }
        return new SteppedWrite.RowByRow(
                candidates.read(outputs, planning),
                choices,
                carriedAs,
                new SteppedWrite.Slots(
                        oldRow.number(), newRow.number(), tableOid.number(), place.number(), key.number()),
                writes,
                narrow,
                unchanged(),
                routingKey(),
                upsert(),
                arbiter(),
                repeats());
    }

    /** The row's text. Reading it as the table's type applies the columns' modifiers and domains, as an assignment does. */
    private Expr newRow(Candidates.Clause clause) {
        Map<String, Expr> assigned = new HashMap<>();
        for (Write.Assignment assignment : clause.assignments()) {
            for (int i = 0; i < assignment.fields().size(); i++) {
                Write.Field field = assignment.fields().get(i);
                if (field.path() != null) {
                    throw Refusals.partOfColumn(table, planning.writes.why());
                }
                assigned.put(field.attribute().name(), valueOf(assignment, i));
            }
        }
        List<Expr> values = new ArrayList<>();
        for (Attribute column : table.attributes()) {
            Expr value = assigned.getOrDefault(
                    column.name(),
                    clause.operation() == Operation.INSERT
                            ? Expr.Text.DEFAULT
                            : target.table().column(column));
            value = value.equals(Expr.Text.DEFAULT) ? RowValues.defaultOf(column, planning.catalog) : value;
            values.add(column.converted(column.generated() ? Expr.Text.NULL : value));
        }
        Expr row = new Expr.Cast(Expr.of("pg_catalog.concat(ROW(?))", Expr.commas(values)), table.sql());
        Expr text = Expr.of("pg_catalog.concat(?)", row);
        return table.isTemporary() ? new Expr.CatalogOnly(text, Routine.Place.CATALOG) : text;
    }

    private Expr valueOf(Write.Assignment assignment, int field) {
        if (assignment.fields().size() == 1 || !(assignment.value() instanceof Expr.SubLink link)) {
            return assignment.value();
        }
        if (Contents.of(link).isVolatile()) {
            throw Refusals.partOfColumn(table, planning.writes.why());
        }
        From.Derived row = planning.aliases.derive(link.query(), "row");
        return link.with(new Select(List.of(row.columns().get(field)), row, List.of()));
    }

    /** A parameter that has, for each candidate in turn, a value which is computed with it. */
    private Expr carry(Expr value) {
        ValueType type =
                planning.types.toStore(List.of(value), candidates.from()).getFirst();
        Expr.Parameter parameter = planning.sessionValues.reserve(type.domain().isEmpty() ? type.sql() : type.domain());
        carried.add(value);
        carriedAs.add(parameter.number());
        return type.collation().isEmpty()
                ? parameter
                : Expr.of("(? COLLATE ?)", parameter, new Expr.Text(type.collation()));
    }

    private static SteppedWrite.RowQuery query(Expr value) {
        Contents contents = Contents.of(value);
        if (!contents.moved().isEmpty()) {
            throw Refusals.withQueryOnConflict();
        }
        return new SteppedWrite.RowQuery(
                SqlWriter.whole(new Select(List.of(value), null, List.of())),
                !contents.tables().isEmpty()
                        || contents.calls().stream()
                                .anyMatch(call -> call.routine().reach() == Routine.Place.CATALOG));
    }

    private SteppedWrite.@Nullable Narrow narrow() {
        Set<String> kept =
                Sets.difference(planning.catalog.stepping(table.root()).uniqueColumns(), write.updatedColumns());
        List<Integer> places = IntStream.range(0, table.attributes().size())
                .filter(i -> kept.contains(table.attributes().get(i).name())
                        && !table.attributes().get(i).generated())
                .boxed()
                .toList();
        return places.isEmpty() || !write.operations().contains(Operation.UPDATE)
                ? null
                : new SteppedWrite.Narrow(places, oneRow(Operation.UPDATE, kept));
    }

    private @Nullable Stage unchanged() {
        return table.view() != null || write instanceof Write.Insert || !mayRewriteRows()
                ? null
                : planning.stages.stage(
                        new Select(List.of(Expr.Text.TRUE), target.table(), isAt(tableOid, place)),
                        new Parts(Stage.Role.REREAD, sites(), new Output.Client(1, 0, null), null));
    }

    /** @param kept columns to leave out */
    private Stage oneRow(Operation operation, Set<String> kept) {
        Set<String> own = Set.of(target.table().alias(), target.oldAlias(), target.newAlias());
        List<Expr> returned = needed.stream()
                .map(value -> value.equals(WritePlanner.MERGE_ACTION)
                        ? new Expr.Text(Quote.literal(operation.name()))
                        : value instanceof Column column && own.contains(column.alias()) ? value : carry(value))
                .toList();
        if (table.view() != null) {
            Rewriter rows = fromRows(Map.of(
                    target.table().alias(), operation == Operation.DELETE ? oldRow : newRow,
                    target.oldAlias(), oldRow,
                    target.newAlias(), newRow));
            List<Expr> outputs = LocatedFrom.concat(
                    Collections.nCopies(SteppedWrite.CHANGE_WIDTH, Expr.Text.NULL), rows.exprs(returned));
            return stage(new Select(outputs, null, List.of()), outputs.size(), operation);
        }
        List<Expr> outputs = LocatedFrom.concat(
                new SteppedWritePlanner(planning)
                        .change(target, operation == Operation.UPDATE, operation == Operation.INSERT),
                returned);
        From.Derived given = planning.aliases.derive(new Select(List.of(newRow), null, List.of()), "row");
        // The catalog would refuse any value for an identity that is GENERATED ALWAYS.
        List<Write.Assignment> values = table.attributes().stream()
                .filter(column -> !column.generated() && !kept.contains(column.name()))
                .filter(column -> operation == Operation.INSERT
                        || table.isSharded()
                        || !column.identity()
                        || write.updatedColumns().contains(column.name()))
                .map(column -> new Write.Assignment(
                        List.of(new Write.Field(column, null)),
                        field(given.columns().getFirst(), column.name())))
                .toList();
        Write one = switch (operation) {
            case INSERT ->
                new Write.Insert(
                        target,
                        values.stream().map(value -> value.fields().getFirst()).toList(),
                        new Select(values.stream().map(Write.Assignment::value).toList(), given, List.of()),
                        probe(),
                        outputs);
            case UPDATE -> new Write.Change(target, values, given, isAt(tableOid, place), outputs);
            default -> new Write.Change(target, List.of(), null, isAt(tableOid, place), outputs);
        };
        return stage(one, outputs.size(), operation);
    }

    private Stage stage(Statement statement, int width, Operation operation) {
        Stage.Target written = new Stage.Target(
                table, operation.name(), false, false, table.view() == null ? Stage.Fires.NOTHING : Stage.Fires.ALL);
        return planning.stages.stage(
                statement, new Parts(Stage.Role.APPLY, sites(), new Output.Client(width, 0, null), written));
    }

    private Sites sites() {
        return table.isSharded() ? new Sites.Workers(planning.catalog.workers()) : new Sites.Catalog();
    }

    private List<Expr> isAt(Expr oid, Expr tuple) {
        String alias = target.table().alias();
        return List.of(
                new Expr.Binary("=", Column.of(alias, Column.Form.TID), tuple),
                new Expr.Binary("=", Column.of(alias, Column.Form.TABLE_OID), oid));
    }

    /** For DO UPDATE, a clause that locks the conflicting row, changes nothing, and leaves a note of it. */
    private Write.@Nullable OnConflict probe() {
        Write.OnConflict conflict = write instanceof Write.Insert insert ? insert.onConflict() : null;
        if (conflict == null || conflict.assignments().isEmpty()) {
            return conflict;
        }
        // The column decides how strongly the row is locked.
        Write.Field field = conflict.assignments().getFirst().fields().getFirst();
        String alias = target.table().alias();
        Expr note = Expr.of(
                "pg_catalog.set_config('howdah.conflict', ARRAY[?::text, ?::text, ?]::text, true) IS NULL",
                Column.of(alias, Column.Form.TABLE_OID),
                Column.of(alias, Column.Form.TID),
                SteppedWritePlanner.text(Write.OnConflict.EXCLUDED));
        Expr same = field.attribute().generated() || field.attribute().identity()
                ? Expr.Text.DEFAULT
                : target.table().column(field.attribute());
        return new Write.OnConflict(
                conflict.arbiter(), List.of(new Write.Assignment(List.of(field), same)), List.of(note));
    }

    private @Nullable String arbiter() {
        Write.OnConflict conflict = write instanceof Write.Insert insert ? insert.onConflict() : null;
        return conflict == null || !planning.catalog.stepping(table.root()).hasGlobalIndex()
                ? null
                : SqlWriter.whole(conflict.arbiter()).render(parameter -> "NULL");
    }

    private SteppedWrite.@Nullable Upsert upsert() {
        Write.OnConflict conflict = write instanceof Write.Insert insert ? insert.onConflict() : null;
        if (conflict == null || conflict.assignments().isEmpty()) {
            return null;
        }
        // EXPLAIN evaluates it too, when there is no note.
        String noted = "(NULLIF(pg_catalog.current_setting('howdah.conflict', true), '')::text[])";
        List<Expr> outputs = new ArrayList<>(List.of(new Expr.Text("0")));
        outputs.addAll(Candidates.oldRow(target));
        outputs.add(new Expr.Text(noted + "[3]"));
        outputs.add(Expr.of("howdah.is_own(?)", new Column(target.table().alias(), "xmin", null)));
        Select conflicting = new Select(
                outputs, target.table(), isAt(new Expr.Text(noted + "[1]::bigint"), new Expr.Text(noted + "[2]::tid")));
        Stage older = !mayRewriteRows() && !WritePlanner.changesKey(write)
                ? null
                : planning.stages.stage(
                        conflicting.withOutputs(List.of(Expr.Text.TRUE)),
                        new Parts(Stage.Role.READ, sites(), new Output.Client(1, 0, null), null));
        Expr updated = Expr.of(
                "CASE WHEN ? THEN ? END",
                Expr.all(conflict.where()),
                newRow(new Candidates.Clause(Operation.UPDATE, conflict.assignments())));
        return new SteppedWrite.Upsert(
                planning.stages.stage(
                        conflicting,
                        new Parts(Stage.Role.REREAD, sites(), new Output.Client(outputs.size(), 0, null), null)),
                older,
                query(fromRows(Map.of(target.table().alias(), oldRow, Write.OnConflict.EXCLUDED, newRow))
                        .expr(updated)));
    }

    /** Whether a BEFORE trigger or a function may write the table while the statement runs. */
    private boolean mayRewriteRows() {
        Catalog catalog = planning.catalog;
        Stream<AfterEvents.Tables> byTriggers = Stream.of(
                        catalog.triggers(table.root()).any())
                .filter(used -> !catalog.stepping(table.root()).beforeRow().isEmpty()
                        || !catalog.stepping(table.root()).beforeStatement().isEmpty());
        return Stream.concat(byTriggers, RowValues.calls(write).stream().map(catalog::usedByVolatile))
                .anyMatch(used -> used.any() || Cascades.reached(used, catalog).contains(table.root()));
    }

    /** One that takes the columns of these aliases from whole rows. */
    private Rewriter fromRows(Map<String, Expr> rows) {
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                Expr row = expr instanceof Column column ? rows.get(column.alias()) : null;
                if (row == null || !(expr instanceof Column column)) {
                    return super.expr(expr);
                }
                if (column.form() != Column.Form.WHOLE_ROW
                        && table.attribute(column.name()).isEmpty()) {
                    throw Refusals.systemColumnOnConflict(planning.writes.why());
                }
                return column.form() == Column.Form.WHOLE_ROW ? row : field(row, column.name());
            }
        };
    }

    private static Expr field(Expr row, String name) {
        return Expr.of("(?).?", row, new Expr.Text(Quote.name(name)));
    }

    private @Nullable RoutingKeys routingKey() {
        return table.placement() instanceof Placement.Hashed hashed
                ? KeyValues.of(hashed.group(), new KeyFacts.Fact(hashed.group().keyType(), List.of(key), List.of()))
                : null;
    }

    private Repeats repeats() {
        if (table.view() != null
                || !planning.joins(target.table())
                || write.operations().equals(List.of(Operation.INSERT))) {
            return Repeats.NEVER;
        }
        return write instanceof Write.Change ? Repeats.SKIPPED : Repeats.REFUSED;
    }
}
