package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Columns;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKey;
import io.howdah.coordinator.schema.constraint.ForeignKeys;
import io.howdah.coordinator.schema.ddl.SchemaStatements.Queries;
import io.howdah.coordinator.schema.placement.RowMover;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.schema.placement.UnloggedTables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.AlterAction;
import io.howdah.sql.statement.AlterAction.Kind;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** ALTER TABLE, some of whose actions would not give the same result if each server ran them as they are written. */
final class AlterTable {
    private final Transaction transaction;
    private final Links links;
    private final Queries planned;
    private final Tables tables;
    private final Tokens statement;
    private final String name;
    private final String head;
    private final List<AlterAction> actions;

    AlterTable(Transaction transaction, Queries planned, Tokens statement) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.planned = planned;
        this.tables = new Tables(transaction.links());
        this.statement = statement;
        int at = Syntax.after(statement, Syntax.after(statement, 2, "if", "exists"), "only");
        boolean bracketed = statement.is(at, "(");
        this.name = Syntax.name(statement, bracketed ? at + 1 : at);
        int first = bracketed ? statement.skip(at) : Syntax.after(statement, Syntax.afterName(statement, at), "*");
        this.head = statement.text(0, first);
        this.actions = statement.split(first, statement.size()).stream()
                .map(range -> AlterAction.of(statement.text(range.from(), range.to())))
                .toList();
    }

    void run() {
        Optional<Table> found = name.isEmpty() ? Optional.empty() : tables.named(name);
        if (found.filter(Table::temporary).isPresent()) {
            TemporaryObjects.run(transaction, statement);
        } else if (found.filter(Table::isTable).isEmpty() || actions.isEmpty()) {
            SchemaChange.everywhere(transaction, statement);
        } else if (Partitions.concerns(actions.getFirst())) {
            // A partition is dealt out by its parent's map, which must be read once no shard can move.
            transaction.layout().hold();
            new Partitions(transaction, tables.require(found.orElseThrow().oid()), statement, actions.getFirst()).run();
        } else if (addsColumns() && actions.stream().anyMatch(AlterAction::followsNewColumns)) {
            inTwoStatements();
        } else {
            alter(found.orElseThrow());
        }
    }

    /** New columns must have their values before constraints check them, or their defaults change. */
    private void inTwoStatements() {
        Map<Boolean, List<AlterAction>> parts =
                actions.stream().collect(Collectors.partitioningBy(AlterAction::followsNewColumns));
        try {
            for (boolean later : List.of(false, true)) {
                new AlterTable(transaction, planned, new Tokens(sql(parts.getOrDefault(later, List.of())))).run();
            }
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }

    private void alter(Table before) {
        SchemaChange change = new SchemaChange(transaction, statement);
        if (statement.contains("set", "logged")) {
            UnloggedTables.requireWhole(links, before);
        }
        List<String> existing = List.of();
        if (addsColumns() && !links.characteristics().readOnly()) {
            links.execute(Server.CATALOG, "LOCK " + before.name() + " IN ACCESS EXCLUSIVE MODE");
            existing = new ArrayList<>(Columns.of(links, before).all());
            existing.removeAll(droppedColumns());
        }
        onCatalog(before);
        Table table = tables.require(before.oid());
        List<Table> touched = change.check();
        Retyping retyping = new Retyping(links, table, actions);
        retyping.check();
        refuseUnsafeChecks(table);
        NewColumns columns = new NewColumns(
                transaction, table, addsColumns() ? NewColumn.except(links, table, existing) : List.of());

        // Where the catalog has computed each row's values, the workers take its rows.
        boolean copyAgain = table.isReference() && (columns.differByServer() || retyping.computesValues());
        if (copyAgain) {
            StoredRows.requireAllVisible(links, table);
            new RowMover(links, table).deleteFrom(links.workers());
        }
        List<String> script = new ArrayList<>(retyping.preparation());
        List<AlterAction> rewritten = forWorkers(table, columns);
        if (!rewritten.isEmpty()) {
            script.add(rewritten.equals(actions) ? statement.sql() : sql(rewritten));
        }
        script.addAll(columns.restoreDefaults());
        onWorkers(change, script, table, touched);
        if (copyAgain) {
            new RowMover(links, table).copyTo(links.workers());
        }
        change.reconcile();
        retyping.checkRows();
        if (columns.backfill(planned)) {
            change.reconcile();
        }
    }

    /** A foreign key to a distributed table is validated against an empty shell here. */
    private void onCatalog(Table table) {
        boolean validates =
                statement.contains("references") || statement.contains("validate") || statement.contains("enforced");
        boolean toShell = validates && !table.isSharded() && mayReferToSharded(table);
        try {
            links.execute(Server.CATALOG, statement.sql());
        } catch (SqlError e) {
            throw toShell && e.is(SqlState.FOREIGN_KEY_VIOLATION)
                    ? SqlError.unsupported(
                            "\"" + table.label()
                                    + "\" has rows, and cannot refer to a distributed table unless it is one",
                            "Distribute it first, or make the other a reference table.")
                    : e;
        }
    }

    private boolean mayReferToSharded(Table table) {
        for (int i = 0; i < statement.size(); i++) {
            if (statement.is(i, "references")
                    && statement.isName(i + 1)
                    && tables.named(Syntax.name(statement, i + 1))
                            .filter(Table::isSharded)
                            .isPresent()) {
                return true;
            }
        }
        return ForeignKeys.around(links, List.of(table)).stream().anyMatch(key -> !key.isSound());
    }

    private void onWorkers(SchemaChange change, List<String> script, Table table, List<Table> touched) {
        List<ForeignKey> keys = ForeignKeys.around(links, touched);
        try {
            change.onWorkers(script);
        } catch (SqlError e) {
            if (!e.is(SqlState.FOREIGN_KEY_VIOLATION)) {
                throw script.equals(List.of(statement.sql())) ? e : e.withPosition(0);
            }
            // The worker may have looked for a parent row that it does not have.
            for (ForeignKey key : keys) {
                if (!key.isSound() && key.name().equals(e.fields().constraint())) {
                    throw key.refusal();
                }
            }
            throw table.isSharded()
                    ? e
                    : SqlError.unsupported(
                            "the workers cannot check a foreign key in the middle of this statement",
                            "Add or drop the foreign key in a statement of its own.");
        }
    }

    private List<AlterAction> forWorkers(Table table, NewColumns columns) {
        List<String> foreignKeys = table.isReference() ? foreignKeyNames(table) : List.of();
        List<AlterAction> rewritten = new ArrayList<>();
        // Only the catalog enforces a reference table's own foreign keys.
        for (AlterAction action : actions) {
            if (table.isReference() && action.addsForeignKey() && !action.has("enforced")) {
                rewritten.add(AlterAction.of(action.sql() + " NOT ENFORCED"));
            } else if (action.subjectOf(Kind.VALIDATE, Kind.ENFORCE)
                    .filter(foreignKeys::contains)
                    .isEmpty()) {
                rewritten.add(columns.forWorkers(action));
            }
        }
        return rewritten;
    }

    private List<String> foreignKeyNames(Table table) {
        return links.query(
                        Server.CATALOG,
                        "SELECT array_agg(conname) FROM pg_constraint WHERE conrelid = $1 AND contype = 'f'",
                        table.id())
                .getFirst()
                .list(0);
    }

    /** The workers are about to run these expressions over their rows. */
    private void refuseUnsafeChecks(Table table) {
        for (AlterAction action : actions) {
            boolean runsNow = (action.has("check") && !action.has("not", "valid"))
                    || action.has("stored")
                    || action.has("set", "expression");
            if (runsNow && table.isSharded()) {
                Reach reach = new RoutineFacts(links).reachOfCalls(action.sql());
                reach.hazard().ifPresent(hazard -> {
                    throw SqlError.unsupported("an expression for \"" + table.label() + "\" " + hazard, reach.remedy());
                });
            }
        }
    }

    private boolean addsColumns() {
        return actions.stream()
                .anyMatch(action -> action.subjectOf(Kind.ADD_COLUMN).isPresent());
    }

    private List<String> droppedColumns() {
        return actions.stream()
                .flatMap(action -> action.subjectOf(Kind.DROP_COLUMN).stream())
                .toList();
    }

    private String sql(List<AlterAction> some) {
        return some.stream().map(AlterAction::sql).collect(Collectors.joining(", ", head + " ", ""));
    }
}
