package io.howdah.coordinator.execution.stage;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.write.TriggerQueue;
import io.howdah.coordinator.execution.write.TriggerQueue.Change;
import io.howdah.coordinator.execution.write.TriggerQueue.Version;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.RecordText;
import io.howdah.model.Row;
import io.howdah.model.RowWriter;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.planner.plan.SteppedWrite.Repeats;
import io.howdah.planner.plan.SteppedWrite.RowByRow;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Runs one {@link SteppedWrite}. */
final class SteppedRun implements AutoCloseable {
    private static final String CARDINALITY_VIOLATION = "21000";

    private final PlanRun run;
    private final SteppedWrite write;
    private final Relation table;
    private final TriggerQueue queue;
    private final Statement statement;
    private final Spool returned = new Spool();

    /** The places of the row versions that it has been at, where it could come to one again. */
    private final Set<List<?>> visited = new HashSet<>();

    private long count;
    private boolean hasFired;

    /** The run that it is a part of. */
    interface Statement {
        /** @param server null for the stage's own */
        Spool run(Stage stage, @Nullable Server server);

        /** Moves the rows that were given a key of another worker. */
        void relocate(Server from);

        /** Brings a reference table's copies up to date. */
        void copy();

        @Nullable
        Pins pins();
    }

    /** The first columns of a row that {@link RowByRow#source} gives. */
    private record Candidate(Row row) {
        Server server() {
            return new Server(row.integer(1));
        }

        List<?> place() {
            return List.of(server(), row.text(3), row.text(4));
        }

        @Nullable
        Version oldRow() {
            return version(row, 4);
        }

        @Nullable
        String newRow() {
            return row.nullable(6);
        }
    }

    SteppedRun(PlanRun run, SteppedWrite write, Statement statement) {
        this.run = run;
        this.write = write;
        this.table = write.table();
        this.queue = run.tally().triggers();
        this.statement = statement;
    }

    /** Returns how many rows it has changed. */
    long run() {
        switch (write.way()) {
            case SteppedWrite.AtOnce atOnce -> {
                try (Spool changed = statement.run(atOnce.stage(), null)) {
                    statement.copy();
                    count = changed.rows();
                    written(Iterables.partition(changed.decoded(), TriggerQueue.ROWS_IN_QUERY));
                }
            }
            case RowByRow rows -> {
                try (Spool candidates = statement.run(rows.source(), null)) {
                    queue.beforeStatement(write);
                    for (Row row : candidates.decoded()) {
                        if (row.nullable(0) != null) {
                            run(rows, new Candidate(row));
                        }
                    }
                }
            }
        }
        queue.afterStatement(write);
        return count;
    }

    /** The rows for {@link SteppedWrite#returned}. */
    RowStream returned() {
        return returned.reader()::get;
    }

    private void run(RowByRow rows, Candidate candidate) {
        SteppedWrite.Choice choice = rows.choices().get(candidate.row.integer(0));
        Version oldRow = choice.operation() == Operation.INSERT ? null : candidate.oldRow();
        for (int i = 0; i < rows.carried().size(); i++) {
            run.arguments().set(rows.carried().get(i), candidate.row.nullable(SteppedWrite.CANDIDATE_WIDTH + i));
        }
        SteppedWrite.RowQuery query = choice.newRow();
        String newRow = query == null ? candidate.newRow() : evaluate(query);
        if (oldRow != null && isRepeat(rows, candidate)) {
            return;
        }
        Server conflict =
                change(rows, candidate, new Change(oldRow, newRow == null ? null : new Version(null, newRow)));
        SteppedWrite.Upsert upsert = rows.upsert();
        if (conflict != null && upsert != null) {
            resolve(rows, upsert, conflict);
        }
    }

    private boolean isRepeat(RowByRow rows, Candidate candidate) {
        boolean repeat = rows.repeats() != Repeats.NEVER && visited.contains(candidate.place());
        if (repeat && rows.repeats() == Repeats.REFUSED) {
            throw new SqlError(CARDINALITY_VIOLATION, "MERGE command cannot affect row a second time")
                    .withHint("Ensure that not more than one source row matches any one target row.");
        }
        return repeat;
    }

    /** Returns the server where an insert has met a conflict. */
    private @Nullable Server change(RowByRow rows, Candidate candidate, Change wanted) {
        SteppedWrite.Slots slots = rows.slots();
        run.arguments().set(slots.tableOid(), candidate.row.nullable(2));
        run.arguments().set(slots.place(), candidate.row.nullable(3));
        Stage unchanged = rows.unchanged();
        if (unchanged != null && wanted.oldRow() != null && hasFired && only(unchanged, candidate.server()) == null) {
            throw alreadyModified(wanted);
        }
        hasFired = true;
        Change change = queue.beforeRow(write, wanted);
        if (change == null) {
            return null;
        }
        Version oldRow = change.oldRow();
        Version newRow = change.newRow();
        run.arguments().set(slots.oldRow(), oldRow == null ? null : oldRow.text());
        run.arguments().set(slots.newRow(), newRow == null ? null : newRow.text());
        Server server = !table.isSharded()
                ? Server.CATALOG
                : oldRow != null ? candidate.server() : owner(rows, Objects.requireNonNull(newRow));
        String arbiter = rows.arbiter();
        if (arbiter != null && oldRow == null) {
            String row = Objects.requireNonNull(newRow).text();
            return queue.speculate(
                    write, arbiter, rows.upsert() != null, row, server, on -> store(rows, candidate, change, on));
        }
        return store(rows, candidate, change, server) ? null : server;
    }

    /** Returns false if an insert has met a conflict. */
    private boolean store(RowByRow rows, Candidate candidate, Change change, Server server) {
        Version oldRow = change.oldRow();
        Row stored = only(stageFor(rows, change), server);
        if (stored == null && oldRow != null) {
            throw alreadyModified(change);
        }
        if (oldRow != null && rows.repeats() != Repeats.NEVER) {
            visited.add(candidate.place());
        }
        if (stored == null) {
            return false;
        }
        if (rows.upsert() != null) {
            visited.add(List.of(server, stored.text(4), stored.text(2)));
        }
        if (stored.flag(5)) {
            statement.relocate(server);
        }
        statement.copy();
        if (table.view() != null) {
            queue.afterRows(write, List.of(List.of(change)));
        }
        count++;
        written(List.of(List.of(stored)));
        return true;
    }

    /** The row was locked, so only this transaction can have changed it. */
    private static SqlError alreadyModified(Change change) {
        return new SqlError(
                        "27000",
                        "tuple to be " + (change.newRow() == null ? "deleted" : "updated")
                                + " was already modified by an operation triggered by the current command")
                .withHint(
                        "Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.");
    }

    private static Stage stageFor(RowByRow rows, Change change) {
        SteppedWrite.Narrow narrow = rows.narrow();
        Version oldRow = change.oldRow();
        Version newRow = change.newRow();
        if (narrow != null && oldRow != null && newRow != null) {
            List<@Nullable String> before = RecordText.fields(oldRow.text());
            List<@Nullable String> after = RecordText.fields(newRow.text());
            if (narrow.kept().stream().allMatch(i -> Objects.equals(before.get(i), after.get(i)))) {
                return narrow.stage();
            }
        }
        return Objects.requireNonNull(rows.writes().get(change.operation()));
    }

    private void resolve(RowByRow rows, SteppedWrite.Upsert upsert, Server server) {
        Row found = only(upsert.conflicting(), server);
        if (found == null) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE,
                    "new row violates row-level security policy (USING expression) for table \"" + table.name() + "\"");
        }
        Candidate conflicting = new Candidate(found);
        Stage older = upsert.older();
        if (visited.contains(conflicting.place())
                || (older != null && found.flag(SteppedWrite.CANDIDATE_WIDTH) && only(older, server) == null)) {
            throw new SqlError(CARDINALITY_VIOLATION, "ON CONFLICT DO UPDATE command cannot affect row a second time")
                    .withHint(
                            "Ensure that no rows proposed for insertion within the same command have duplicate constrained values.");
        }
        Version oldRow = Objects.requireNonNull(conflicting.oldRow());
        run.arguments().set(rows.slots().oldRow(), oldRow.text());
        run.arguments().set(rows.slots().newRow(), conflicting.newRow());
        String newRow = evaluate(upsert.newRow());
        if (newRow != null) {
            change(rows, conflicting, new Change(oldRow, new Version(null, newRow)));
        }
    }

    private Server owner(RowByRow rows, Version newRow) {
        RoutingKeys key = rows.key();
        if (key == null) {
            return new Server(((Placement.Sharded) table.placement())
                    .group()
                    .shards()
                    .ownerOf(ThreadLocalRandom.current().nextInt()));
        }
        int column = table.attributes().indexOf(table.key().orElseThrow());
        run.arguments().set(rows.slots().key(), RecordText.fields(newRow.text()).get(column));
        run.keyHashes().remove(key);
        return run.owners(List.of(key)).first();
    }

    private @Nullable Row only(Stage stage, Server server) {
        try (Spool rows = statement.run(stage, server)) {
            return Iterables.getFirst(rows.decoded(), null);
        }
    }

    private @Nullable String evaluate(SteppedWrite.RowQuery query) {
        List<@Nullable String> values = new ArrayList<>();
        String sql = query.sql().render(parameter -> {
            values.add(run.arguments().get(parameter.number()));
            return "($" + values.size() + "::" + parameter.type() + ")";
        });
        Transaction transaction = run.transaction();
        Pins before = transaction.inheritedPins();
        transaction.inherit(query.readsTables() ? statement.pins() : before);
        try {
            return TriggerQueue.Source.of(transaction.links().session()).evaluate(sql, values);
        } finally {
            transaction.inherit(before);
        }
    }

    private void written(Iterable<List<Row>> batches) {
        if (table.view() == null) {
            queue.afterRows(
                    write,
                    Iterables.transform(
                            batches,
                            rows -> Lists.transform(
                                    rows,
                                    row -> new Change(version(row, 0), version(row, 2), row.list(6), row.flag(7)))));
        }
        if (write.returned() != null) {
            batches.forEach(this::keepReturned);
        }
    }

    private void keepReturned(List<Row> rows) {
        RowWriter out = new RowWriter();
        for (Row row : rows) {
            out.text(Long.toString(returned.rows() + out.rows() + 1));
            row.values().subList(SteppedWrite.CHANGE_WIDTH, row.values().size()).forEach(out::text);
            out.endRow();
        }
        returned.add(out.take());
    }

    private static @Nullable Version version(Row row, int first) {
        String text = row.nullable(first + 1);
        return text == null ? null : new Version(row.nullable(first), text);
    }

    @Override
    public void close() {
        returned.close();
    }
}
