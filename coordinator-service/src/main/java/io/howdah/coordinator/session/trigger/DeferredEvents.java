package io.howdah.coordinator.session.trigger;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.NamedTables;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.session.trigger.AfterAction.Deferrable;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A transaction's {@link EventQueue}s that have events left, and what SET CONSTRAINTS has said. Each part has as its depth
 * the number of savepoints that it was made inside of, and still is.
 */
public final class DeferredEvents {
    private static final String SCHEMA_OF = """
            SELECT n.oid FROM pg_catalog.unnest(CASE $1::text WHEN '' THEN pg_catalog.current_schemas(true) ELSE ARRAY[$1::name] END)
                WITH ORDINALITY path (nspname, place)
            JOIN pg_catalog.pg_namespace n USING (nspname)
            WHERE EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE connamespace = n.oid AND conname = $2::name)
            ORDER BY place LIMIT 1
            """;

    private final List<Mode> modes = new ArrayList<>();
    private final List<Pending> pending = new ArrayList<>();

    private record Mode(Predicate<Deferrable> covers, boolean defers, int depth) {}

    private static final class Pending {
        final EventQueue queue;
        int depth;
        Set<Deferrable> constraints = Set.of();

        /** With the depth at which each has fired, since a rollback makes it due again. */
        final Map<Deferrable, Integer> fired = new HashMap<>();

        Pending(EventQueue queue, int depth) {
            this.queue = queue;
            this.depth = depth;
        }

        Set<Deferrable> left(Predicate<Deferrable> wanted) {
            return constraints.stream()
                    .filter(constraint -> !fired.containsKey(constraint) && wanted.test(constraint))
                    .collect(Collectors.toSet());
        }
    }

    void opened(EventQueue queue, int depth) {
        pending.add(new Pending(queue, depth));
    }

    void finished(EventQueue queue, Set<Deferrable> waiting) {
        int place = pending.size() - 1;
        while (!pending.get(place).queue.equals(queue)) {
            place--;
        }
        pending.get(place).constraints = Set.copyOf(waiting);
        if (waiting.isEmpty()) {
            pending.remove(place).queue.close();
        }
    }

    boolean isDeferred(Deferrable constraint) {
        return modes.reversed().stream()
                .filter(mode -> mode.covers.test(constraint))
                .map(Mode::defers)
                .findFirst()
                .orElse(constraint.initiallyDeferred());
    }

    /** Comes after the servers have accepted a SET CONSTRAINTS. */
    public void set(Tokens statement, Transaction transaction) {
        int last = statement.size() - 1;
        Predicate<Deferrable> covers = constraint -> statement.is(2, "all");
        for (Tokens.Range item : statement.is(2, "all") ? List.<Tokens.Range>of() : statement.split(2, last)) {
            String name = statement.name(item.to() - 1);
            String schema = item.to() - item.from() > 1 ? statement.name(item.to() - 3) : "";
            for (Row found : transaction.links().query(Server.CATALOG, SCHEMA_OF, schema, name)) {
                covers = covers.or(constraint -> constraint.schema() == found.number(0)
                        && constraint.name().equals(name));
            }
        }
        modes.add(new Mode(covers, statement.is(last, "deferred"), transaction.savepointDepth()));
        fire(constraint -> !isDeferred(constraint), transaction.savepointDepth());
    }

    public void beforeCommit() {
        fire(constraint -> true, 0);
        clear();
    }

    /** Their triggers may add more. */
    private void fire(Predicate<Deferrable> wanted, int depth) {
        for (int i = 0; i < pending.size(); i++) {
            Pending next = pending.get(i);
            Set<Deferrable> due = next.left(wanted);
            if (!due.isEmpty()) {
                due.forEach(constraint -> next.fired.put(constraint, depth));
                next.queue.fireDeferred(due);
            }
        }
    }

    /** As in PostgreSQL, a table with events to come keeps its shape and its rows. */
    public void requireNoneFor(Tokens command, Links links) {
        boolean changesTable = command.is(0, "truncate")
                || command.matches(0, "alter", "table")
                || command.matches(0, "drop", "table");
        if (pending.isEmpty() || !changesTable) {
            return;
        }
        for (String name : NamedTables.of(links, command)) {
            Table table = new Tables(links).require(name);
            if (pending.stream()
                    .anyMatch(each -> !each.left(any -> true).isEmpty() && each.queue.concerns(table.oid()))) {
                throw new SqlError(
                        SqlState.OBJECT_IN_USE,
                        "cannot %s \"%s\" because it has pending trigger events"
                                .formatted(
                                        command.is(0, "truncate")
                                                ? "TRUNCATE"
                                                : Ascii.toUpperCase(command.text(0)) + " TABLE",
                                        table.label()));
            }
        }
    }

    public void afterRollbackTo(int depth) {
        modes.removeIf(mode -> mode.depth >= depth);
        pending.stream().filter(each -> each.depth >= depth).forEach(each -> each.queue.close());
        pending.removeIf(each -> each.depth >= depth);
        pending.forEach(each -> each.fired.values().removeIf(firedAt -> firedAt >= depth));
    }

    public void afterRelease(int depth) {
        modes.replaceAll(mode -> new Mode(mode.covers, mode.defers, Math.min(depth, mode.depth)));
        for (Pending each : pending) {
            each.depth = Math.min(depth, each.depth);
            each.fired.replaceAll((constraint, firedAt) -> Math.min(depth, firedAt));
        }
    }

    public void clear() {
        if (!modes.isEmpty() || !pending.isEmpty()) {
            afterRollbackTo(0);
        }
    }
}
