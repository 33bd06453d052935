package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.write.TriggerQueue.Change;
import io.howdah.coordinator.execution.write.TriggerQueue.Version;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation.Operation;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fires the BEFORE or INSTEAD OF triggers for the rows of one write. */
final class BeforeRow {
    private final SessionTriggers session;
    private final SteppedWrite write;
    private final TableTriggers target;

    BeforeRow(SessionTriggers session, SteppedWrite write) {
        this.session = session;
        this.write = write;
        this.target = session.table(write.table().sql());
    }

    /** Null if the row is to be skipped. */
    @Nullable
    Change fire(Change change) {
        Version oldRow = change.oldRow();
        Version newRow = change.newRow();
        if (oldRow == null) {
            String inserted = insert(Objects.requireNonNull(newRow).text());
            return inserted == null ? null : new Change(null, new Version(null, inserted));
        }
        String partition = oldRow.table();
        TableTriggers from = partition == null ? target : session.table(partition);
        if (newRow == null) {
            return fireAll(from, Operation.DELETE, oldRow.text(), null) == null ? null : change;
        }
        String updated = fireAll(from, Operation.UPDATE, oldRow.text(), newRow.text());
        if (updated != null && !target.findPartition().isEmpty() && !isIn(from, updated)) {
            if (fireAll(from, Operation.DELETE, oldRow.text(), null) == null) {
                return null;
            }
            updated = insert(updated);
            if (updated == null) {
                throw SqlError.unsupported(
                        "a trigger that needs the cluster cannot skip the insert of a row that moves between partitions",
                        "Skip the update, or delete the row.");
            }
        }
        return updated == null ? null : new Change(oldRow, new Version(null, updated));
    }

    private @Nullable String insert(String row) {
        TableTriggers into = target.partitionFor(row, session);
        if (into == null) {
            // The write will say that there is none.
            return row;
        }
        String inserted = fireAll(into, Operation.INSERT, null, row);
        if (inserted != null && !inserted.equals(row) && !isIn(into, inserted)) {
            throw new SqlError(
                    "23514", "new row for relation \"" + into.shape().name() + "\" violates partition constraint");
        }
        return inserted;
    }

    private boolean isIn(TableTriggers partition, String row) {
        TableTriggers found = target.partitionFor(row, session);
        return found != null && found.shape().oid() == partition.shape().oid();
    }

    /** The rows are of the target's type. For a delete, any result but null lets it go on. */
    private @Nullable String fireAll(
            TableTriggers table, Operation operation, @Nullable String oldRow, @Nullable String newRow) {
        RowEvent event = new RowEvent(
                table,
                operation,
                oldRow == null ? null : table.withoutGenerated(table.from(target, oldRow), false),
                newRow == null ? null : table.from(target, newRow));
        List<UserTrigger> triggers =
                table.shape().partitioned() ? List.of() : table.before(operation, true, write.updated());
        for (UserTrigger trigger : triggers) {
            if (session.meet(trigger, List.of(event)).getFirst()) {
                String given = trigger.stored().isCompiledFilter()
                        ? onScratchTable(trigger, event)
                        : session.fire(trigger, event, Map.of());
                if (given == null) {
                    return null;
                }
                if (operation == Operation.INSERT
                        && trigger.details().cloned()
                        && !given.equals(event.newRow())
                        && !isIn(table, target.from(table, given))) {
                    throw new SqlError(
                            SqlState.FEATURE_NOT_SUPPORTED,
                            "moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported");
                }
                event = newRow == null ? event : event.withNewRow(table.withoutGenerated(given, true));
            }
        }
        String result = event.newRow();
        return result == null ? oldRow : target.from(table, result);
    }

    /** Only PostgreSQL can call a function in C, so the catalog writes the row to a table of its own, and undoes that. */
    private @Nullable String onScratchTable(UserTrigger trigger, RowEvent event) {
        Links links = session.transaction().links();
        TableTriggers table = event.table();
        String scratch = Quote.name("howdah_scratch", "row_" + links.id());
        String oldRow = event.oldRow();
        String newRow = Objects.requireNonNull(event.newRow());
        String given = "(" + Quote.literal(newRow) + "::" + table.shape().sql() + ")";
        List<String> changed = table.shape().columns().stream()
                .filter(column -> oldRow == null
                        || write.updated().contains(column)
                        || !table.values(oldRow, List.of(column)).equals(table.values(newRow, List.of(column))))
                .toList();
        Tokens definition = new Tokens(trigger.details().definition());
        List<Op> steps = List.of(
                Op.execute("CREATE TABLE %s AS SELECT * FROM pg_catalog.unnest(ARRAY[%s::%s]) LIMIT %d"
                        .formatted(scratch, Quote.literal(oldRow), table.shape().sql(), oldRow == null ? 0 : 1)),
                Op.execute("CREATE TRIGGER %s BEFORE INSERT OR UPDATE ON %s FOR EACH ROW %s"
                        .formatted(
                                Quote.name(trigger.triggerName()),
                                scratch,
                                definition.text(
                                        definition.find(0, definition.size(), "execute", "function"),
                                        definition.size()))),
                Op.query((oldRow == null
                                ? "INSERT INTO %s AS t SELECT %s.*".formatted(scratch, given)
                                : "UPDATE %s t SET (%s) = (SELECT %2$s FROM pg_catalog.unnest(ARRAY[%3$s]))"
                                        .formatted(scratch, Quote.names(changed), given))
                        + " RETURNING pg_catalog.concat(COALESCE(t.*))"));
        List<Row> rows = links.inspect(() -> links.call(Server.CATALOG, steps).rows());
        return rows.isEmpty() ? null : rows.getFirst().text(0);
    }
}
