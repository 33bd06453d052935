package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.constraint.HiddenFlags;
import io.howdah.coordinator.schema.constraint.Restrictions;
import io.howdah.coordinator.schema.ddl.NewColumn.Fill;
import io.howdah.coordinator.schema.ddl.SchemaStatements.Queries;
import io.howdah.coordinator.schema.placement.RowSecurity;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.sql.statement.AlterAction;
import io.howdah.sql.statement.AlterAction.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the rows on the workers the values in one statement's new columns that one PostgreSQL would give them. */
final class NewColumns {
    private final Transaction transaction;
    private final Links links;
    private final Table table;
    private final List<NewColumn> columns;
    /** Those that the workers add with a stand-in for their default. */
    private final List<NewColumn> substituted = new ArrayList<>();

    NewColumns(Transaction transaction, Table table, List<NewColumn> columns) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.table = table;
        this.columns = columns;
    }

    boolean differByServer() {
        return columns.stream().anyMatch(column -> column.fill().isPerRow());
    }

    AlterAction forWorkers(AlterAction action) {
        Optional<NewColumn> added = action.subjectOf(Kind.ADD_COLUMN)
                .flatMap(name -> columns.stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst());
        if (added.isEmpty()) {
            return action;
        }
        NewColumn column = added.orElseThrow();
        if (column.fill() == Fill.ONCE) {
            substituted.add(column);
            String value = links.query(Server.CATALOG, "SELECT (" + column.expression() + ")::" + column.type())
                    .getFirst()
                    .nullable(0);
            return action.withDefault(Quote.literal(value));
        }
        // A serial or identity column comes with a sequence that can still give the worker's rows values for now.
        boolean ownSequence = !action.hasDefault()
                && (column.ownDefault() || column.expression().isEmpty());
        if (needsBackfill(column) && !ownSequence) {
            substituted.add(column);
            return action.withDefault("NULL").nullable();
        }
        return action;
    }

    /** The statements that follow the rewritten actions. */
    List<String> restoreDefaults() {
        return substituted.stream()
                .map(column -> "ALTER TABLE " + table.name() + " ALTER " + Quote.name(column.name())
                        + (column.ownDefault() ? " SET DEFAULT " + column.expression() : " DROP DEFAULT"))
                .toList();
    }

    boolean needBackfill() {
        return columns.stream().anyMatch(this::needsBackfill);
    }

    /** Leaves the table to be reconciled again. */
    void backfill(Queries planned) {
        List<NewColumn> wanting = columns.stream().filter(this::needsBackfill).toList();
        StoredRows.requireAllVisible(links, table);
        if (StoredRows.mayHaveRows(links, table)) {
            // Adding a column fires no trigger, and no policy hides rows from it.
            RowSecurity security = RowSecurity.of(links, table);
            onWorkers(Stream.concat(
                    new Tables(links)
                            .tree(table).stream()
                                    .flatMap(part -> Stream.of(Guards.pauseTriggers(part), Guards.dropTriggers(part))),
                    Stream.of(security.unforced().set())));
            // The planner must not route by a policy that the workers no longer apply.
            HiddenFlags.record(links, List.of(table));
            onWorkers(wanting.stream().flatMap(this::makeRoom));
            new Restrictions(transaction).lift(table);
            planned.run(
                    wanting.stream()
                            .map(column -> Quote.name(column.name()) + " = DEFAULT")
                            .collect(Collectors.joining(", ", "UPDATE " + table.name() + " SET ", "")),
                    TypedValues.NONE);
            onWorkers(Stream.of(security.set()));
            HiddenFlags.record(links, List.of(table));
        }
        onWorkers(wanting.stream()
                .filter(substituted::contains)
                .flatMap(column -> column.notNull().stream()
                        .map(name -> "ALTER TABLE %s ADD CONSTRAINT %s NOT NULL %s"
                                .formatted(table.name(), Quote.name(name), Quote.name(column.name())))));
    }

    /** The numbers that each worker has given its rows for now must not collide with the real ones in a unique index. */
    private Stream<String> makeRoom(NewColumn column) {
        boolean unique =
                !links.query(Server.CATALOG, """
                SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
                WHERE indrelid = $1 AND attname = $2 AND indisunique
                """, table.id(), column.name()).isEmpty();
        return unique && !substituted.contains(column)
                ? Stream.of("UPDATE %s SET %s = -%2$s".formatted(table.name(), Quote.name(column.name())))
                : Stream.empty();
    }

    private boolean needsBackfill(NewColumn column) {
        return table.isSharded() && column.fill() == Fill.FROM_CATALOG;
    }

    private void onWorkers(Stream<String> statements) {
        var steps = statements.map(Op::execute).toList();
        links.callAll(links.workers(), worker -> steps);
    }
}
