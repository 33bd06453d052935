package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.BoundPlan;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.session.cursor.Cursor;
import io.howdah.coordinator.session.cursor.Cursors;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an UPDATE or a DELETE with WHERE CURRENT OF. */
final class CurrentRows {
    private static final String INVALID_CURSOR_STATE = "24000";

    private final Cursors cursors;
    private final QueryEngine queries;

    /** The last row that its cursor did not lock, and that was locked for a write. Its newer versions are the transaction's own. */
    private @Nullable List<?> lastLocked;

    CurrentRows(Cursors cursors, QueryEngine queries) {
        this.cursors = cursors;
        this.queries = queries;
    }

    /** Where the statement has WHERE CURRENT OF, or -1. */
    static int find(Tokens tokens) {
        for (int i = 0; i + 3 < tokens.size(); i++) {
            if (tokens.matches(i, "where", "current", "of")) {
                return i;
            }
        }
        return -1;
    }

    /** @param at as {@link #find} gives it */
    Result run(Tokens statement, int at, List<Argument> arguments, Transaction transaction) {
        String name = statement.name(at + 3);
        Cursor cursor = cursors.find(name);
        DataStatement everyRow = new DataStatement(new Tokens(Syntax.without(statement, at, at + 4)));
        Result onCatalog = queries.<@Nullable Result>withPlan(
                transaction,
                everyRow,
                arguments,
                false,
                bound -> cursor == null && bound.prepared().plan().body() instanceof Plan.OnCatalog
                        ? queries.execute(new BoundPlan(
                                bound.prepared(), bound.run(), bound.command(), statement, bound.values(), false))
                        : null);
        if (onCatalog != null) {
            return onCatalog;
        }
        int target = target(statement, at);
        Table table = new Tables(transaction.links()).require(Syntax.name(statement, target));
        Cursor.Position row = position(name, cursor, table, transaction.links());
        transaction.becomeCompound();
        String place = newestPlace(row, table, transaction);

        int afterName = Syntax.after(statement, Syntax.afterName(statement, target), "*");
        int alias = Syntax.after(statement, afterName, "as");
        String own = Quote.name(
                alias > afterName || !statement.isAny(alias, "set", "using", "where")
                        ? statement.name(alias)
                        : table.label());
        List<Argument> all = new ArrayList<>(arguments);
        String sql = statement.sql().substring(0, statement.end(at)) + " " + isAt(own, row, place, all)
                + statement.sql().substring(statement.end(at + 3));
        return queries.run(transaction, new DataStatement(new Tokens(sql)), all);
    }

    /** Where the name of the table stands that the clause at this place belongs to. */
    private static int target(Tokens statement, int clause) {
        int verb = 0;
        for (int i = 0; i < clause; i = statement.skip(i) > clause ? i + 1 : statement.skip(i)) {
            boolean starts = (i == 0 || statement.isAny(i - 1, "(", ")"))
                    && (statement.is(i, "update") || statement.matches(i, "delete", "from"));
            verb = starts ? i : verb;
        }
        return Syntax.after(statement, verb + (statement.is(verb, "update") ? 1 : 2), "only");
    }

    private Cursor.Position position(String name, @Nullable Cursor cursor, Table table, Links links) {
        if (cursor == null
                && links.query(Server.CATALOG, "SELECT 1 FROM pg_catalog.pg_cursors WHERE name = $1", name)
                        .isEmpty()) {
            throw new SqlError("34000", "cursor \"" + name + "\" does not exist");
        }
        if (cursors.isHeld(name)) {
            throw new SqlError(INVALID_CURSOR_STATE, "cursor \"" + name + "\" is held from a previous transaction");
        }
        long root = links.query(
                        Server.CATALOG,
                        "SELECT coalesce(pg_catalog.pg_partition_root($1::oid)::oid, $1::oid)",
                        table.id())
                .getFirst()
                .number(0);
        List<Cursor.Position> found = cursor == null
                ? List.of()
                : cursor.positions().stream()
                        .filter(each -> each.root() == root)
                        .toList();
        if (found.isEmpty() && !table.isSharded()) {
            throw SqlError.unsupported(
                    "WHERE CURRENT OF cannot use cursor \"" + name + "\" for \"" + table.label() + "\"",
                    "Fetch the row's primary key, and name the row by that.");
        }
        if (found.size() != 1 || found.getFirst().place().isEmpty()) {
            throw new SqlError(
                    INVALID_CURSOR_STATE,
                    "cursor \"%s\" is not a simply updatable scan of table \"%s\"".formatted(name, table.label()));
        }
        return found.getFirst();
    }

    /** Only a lock keeps a row's old versions from being removed, and their places from being used again. */
    private String newestPlace(Cursor.Position row, Table table, Transaction transaction) {
        List<?> locked = List.of(transaction.links().id(), row);
        if (!row.maker().isEmpty() && !locked.equals(lastLocked)) {
            requireAt(row, row.place(), " AND t.xmin::text = " + Quote.literal(row.maker()), table, transaction);
            lastLocked = locked;
            return row.place();
        }
        String newest = transaction
                .links()
                .query(
                        new Server(Integer.parseInt(row.server())),
                        "SELECT pg_catalog.currtid2($1::oid::regclass::text, $2::tid)",
                        row.table(),
                        row.place())
                .getFirst()
                .text(0);
        if (transaction.locks().hasMovedRows()) {
            requireAt(row, newest, "", table, transaction);
        }
        return newest;
    }

    private void requireAt(Cursor.Position row, String place, String condition, Table table, Transaction transaction) {
        List<Argument> arguments = new ArrayList<>();
        String sql = "SELECT 1 FROM %s t WHERE %s%s FOR NO KEY UPDATE"
                .formatted(table.name(), isAt("t", row, place, arguments), condition);
        try (Result found = queries.run(transaction, new DataStatement(new Tokens(sql)), arguments)) {
            if (found.drain() == 0) {
                throw SqlError.unsupported(
                        "WHERE CURRENT OF cannot follow a row that has changed since the cursor read it",
                        "Declare the cursor FOR UPDATE, and change the row's distribution key last.");
            }
        }
    }

    private static String isAt(String alias, Cursor.Position row, String place, List<Argument> arguments) {
        int given = arguments.size();
        List.of(row.server(), row.table(), place).forEach(value -> arguments.add(Argument.of(value)));
        return "howdah.is_at(%s.tableoid, %1$s.ctid, $%2$d, $%3$d, $%4$d)"
                .formatted(alias, given + 1, given + 2, given + 3);
    }
}
