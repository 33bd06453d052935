package io.howdah.planner.write;

import io.howdah.model.ErrorFields;
import io.howdah.model.Placement;
import io.howdah.planner.Catalog;
import io.howdah.planner.PlannerOptions.Caller;
import io.howdah.planner.Refusals;
import io.howdah.planner.relational.SubqueryPlanner;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses a statement's {@link WriteMode}: the cheapest in which nothing could tell it from one PostgreSQL's run. */
public final class WriteModes {
    private final Catalog catalog;
    private final Caller caller;
    private final Contents contents;
    private boolean proved;

    public WriteModes(Statement statement, Catalog catalog, Caller caller) {
        this.catalog = catalog;
        this.caller = caller;
        this.contents = Contents.of(statement);
    }

    /** @param isLent whether a write may run as another role than its triggers must */
    public WriteMode choose(Predicate<Write> isLent) {
        Optional<String> forRows = first(this::forRows);
        Optional<String> why = forRows.or(this::forTriggers)
                .or(() -> first(WriteModes::forKey))
                .or(() -> first(write -> write.target().relation().hasTriggers() && isLent.test(write)
                        ? Stream.of("the write needs another role's rights")
                        : Stream.empty()))
                .or(() -> new WriteOrder(catalog)
                        .early(contents.writes())
                        .map(early -> early + " must wait for the later writes of the WITH"));
        if (why.isEmpty()) {
            String names = contents.writes().stream()
                    .map(write -> write.target().relation())
                    .filter(Relation::hasTriggers)
                    .flatMap(table -> catalog.stepping(table.root()).names().stream())
                    .distinct()
                    .collect(Collectors.joining(", "));
            return proved
                    ? new WriteMode(WriteMode.Kind.PROVED, "they keep to the distribution key of their row", false)
                    : new WriteMode(
                            WriteMode.Kind.NATIVE, names.isEmpty() ? "" : "nothing else is needed by " + names, false);
        }
        boolean byRow = forRows.isPresent() || contents.writes().stream().anyMatch(this::runsCodeForRows);
        boolean onlyKeys = !byRow && caller != Caller.FOREIGN_KEY && isPlainInsert();
        contents.writes().forEach(write -> requireSteppable(write, byRow, onlyKeys, why.get()));
        return new WriteMode(
                byRow ? WriteMode.Kind.ROW_BY_ROW : onlyKeys ? WriteMode.Kind.SPANNING_KEYS : WriteMode.Kind.AT_ONCE,
                why.get(),
                contents.writes().stream().anyMatch(write -> has(write, AfterEvents.Stepping::beforeStatement)));
    }

    /** Turning triggers off would cost a connection its kept plans, and each foreign key a round trip. */
    private boolean isPlainInsert() {
        return contents.writes().size() == 1
                && contents.keyed().isEmpty()
                && contents.writes().getFirst() instanceof Write.Insert insert
                && insert.onConflict() == null
                && insert.target().relation().isSharded()
                && !insert.target().relation().hasTriggers();
    }

    /** A reason that holds even where one server has all of the statement's own tables. */
    public Optional<String> forTriggers() {
        return caller == Caller.FOREIGN_KEY
                ? Optional.of("it is the action of a foreign key")
                : first(this::forTriggers).or(() -> first(this::forSpanningKeys));
    }

    private Optional<String> first(Function<Write, Stream<String>> reasons) {
        return contents.writes().stream().flatMap(reasons).findFirst();
    }

    private Stream<String> forSpanningKeys(Write write) {
        Relation table = write.target().relation();
        return write.operations().stream()
                .filter(table.stepped()::contains)
                .flatMap(operation -> Stream.ofNullable(
                                catalog.stepping(table.root()).spanning().get(operation))
                        .filter(key -> operation != Operation.UPDATE || mayChange(write, key)))
                .map(AfterEvents.Spanning::reason);
    }

    /** Some clients assign to every column, the distribution key too. A key has all columns if a trigger may set one of its own. */
    private static boolean mayChange(Write write, AfterEvents.Spanning key) {
        Relation table = write.target().relation();
        Set<String> columns = new HashSet<>(write.updatedColumns());
        table.key()
                .filter(column -> column.type().hasIdenticalEquals() && !WritePlanner.changesKey(write))
                .ifPresent(column -> columns.remove(column.name()));
        return (table.hasTriggers()
                        && key.columns().size() == table.attributes().size())
                || !Collections.disjoint(key.columns(), columns);
    }

    private Stream<String> forTriggers(Write write) {
        Relation table = write.target().relation();
        if (write.target().viewRows() != null) {
            return Stream.of("view \"" + table.name() + "\" has INSTEAD OF triggers");
        }
        if (!table.hasTriggers() && table.placement() instanceof Placement.Local) {
            return Stream.empty();
        }
        Cascades cascades = Cascades.of(write, catalog);
        Stream<String> moving = cascades.actions().stream()
                .filter(Cascades.Action::movesChild)
                .map(action -> "foreign key \"" + action.key().name() + "\" may change a distribution key");
        return table.hasTriggers()
                ? Stream.concat(cascades.changes().stream().flatMap(this::forTriggers), moving)
                : moving;
    }

    private Stream<String> forTriggers(Cascades.Change change) {
        String reason = catalog.stepping(change.root()).reasons().get(change.operation());
        if (reason != null && keepsToRows(change)) {
            proved = true;
            reason = null;
        }
        boolean readsDepth = reason == null
                && caller == Caller.TRIGGER
                && Stream.concat(
                                Stream.of(change.root()),
                                Cascades.reached(catalog.triggers(change.root()).any(), catalog).stream())
                        .anyMatch(root -> catalog.stepping(root).readsDepth());
        return Stream.ofNullable(readsDepth ? "a trigger calls pg_trigger_depth()" : reason);
    }

    /** The proof holds while each row stays on its worker, and no code that is only declared can write beside it. */
    private boolean keepsToRows(Cascades.Change change) {
        return contents.writes().stream()
                        .allMatch(write -> write.target().relation().isSharded() && !WritePlanner.changesKey(write))
                && contents.calls().stream()
                        .map(Expr.Call::routine)
                        .noneMatch(routine -> routine.reach() == Place.SHARD_LOCAL && routine.keyed() == null)
                && catalog.triggersKeepToRow(change.root(), change.operation());
    }

    private static Stream<String> forKey(Write write) {
        ErrorFields reason = write.target().relation().restrictions().get(Operation.UPDATE_KEY);
        return reason != null && WritePlanner.changesKey(write) ? Stream.of(reason.message()) : Stream.empty();
    }

    private Stream<String> forRows(Write write) {
        Relation table = write.target().relation();
        if (write instanceof Write.Insert insert && insert.onConflict() != null) {
            if (table.stepped().contains(Operation.INSERT)
                    && catalog.stepping(table.root()).hasGlobalIndex()) {
                return Stream.of("a row may conflict with one on another worker");
            }
            List<Expr> exprs = RowValues.ofConflict(insert.onConflict());
            String why = WritePlanner.changesKey(write)
                    ? "it may change the distribution key"
                    : table.isSharded() || Contents.of(exprs).hasSteppedCalls()
                            ? SubqueryPlanner.whyCatalog(exprs)
                            : null;
            if (why != null) {
                return Stream.of("in ON CONFLICT DO UPDATE, " + why);
            }
        }
        if (write instanceof Write.Insert insert
                && insert.hasOneRow()
                && write.updates().isEmpty()
                && contents.writes().size() == 1) {
            return Stream.empty();
        }
        return RowValues.calls(write).stream()
                .filter(routine ->
                        routine.stepped() ? routine.reach().isVolatile() : routine.reach() == Place.CATALOG_VOLATILE)
                .filter(routine -> CallOrder.meets(routine, table, catalog))
                .map(routine -> routine.sql() + "() may use \"" + table.name() + "\"");
    }

    /** Whether a trigger comes before each row, or a quiet stage would call a function that writes, with triggers off. */
    private boolean runsCodeForRows(Write write) {
        Relation table = write.target().relation();
        AfterEvents.Tables used = catalog.triggers(table.root()).any();
        return has(write, AfterEvents.Stepping::beforeRow)
                || write.target().viewRows() != null
                || (has(write, AfterEvents.Stepping::beforeStatement)
                        && !write.operations().equals(List.of(Operation.INSERT))
                        && (used.any() || Cascades.reached(used, catalog).contains(table.root())))
                || contents.has(Place.SHARD_LOCAL)
                || (!table.isSharded()
                        && (contents.has(Place.CATALOG_VOLATILE)
                                || table.attributes().stream()
                                        .anyMatch(column -> Contents.of(RowValues.defaultOf(column, catalog))
                                                .has(Place.CATALOG_VOLATILE))));
    }

    private boolean has(Write write, Function<AfterEvents.Stepping, Set<Operation>> triggers) {
        return !Collections.disjoint(
                write.operations(),
                triggers.apply(catalog.stepping(write.target().relation().root())));
    }

    private void requireSteppable(Write write, boolean byRow, boolean onlyKeys, String why) {
        Relation table = write.target().relation();
        AfterEvents.Stepping facts = catalog.stepping(table.root());

        Optional<String> obstacle = table.policiesWrite()
                        || (facts.policiesDiffer()
                                && (byRow || !WritePlanner.readsTarget(write))
                                && !(write instanceof Write.Insert insert && insert.onConflict() == null))
                ? Optional.of(
                        table.policiesWrite() ? "a policy that writes" : "other policies for writing than for reading")
                : write.operations().stream()
                        .map(facts.obstacles()::get)
                        .filter(found -> found != null && !onlyKeys)
                        .findFirst();
        if (obstacle.isPresent()) {
            throw Refusals.unsteppable(table, why, obstacle.get());
        }
    }
}
