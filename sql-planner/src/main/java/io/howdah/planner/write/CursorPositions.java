package io.howdah.planner.write;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a cursor's query one more output if WHERE CURRENT OF could use it. For each table that the query locks, or for the
 * one that it scans, that has the root's OID, the server, the table's OID there, the place and, if the row is not locked, its xmin.
 *
 * <pre>
 * SELECT a FROM t FOR UPDATE   becomes   SELECT a, '16400 2 16391 (0,7) ;' FROM t FOR UPDATE
 * </pre>
 */
public final class CursorPositions {
    private CursorPositions() {}

    public static Statement apply(Statement statement) {
        if (!(statement instanceof Query.Select select)
                || select.from() == null
                || select.width() == 0
                || select.grouping() != null
                || select.finish().distinctOn() != null
                || !select.windows().isEmpty()) {
            return statement;
        }
        List<Expr> positions = new ArrayList<>();
        for (From.Named leaf : Contents.leaves(select.from())) {
            boolean locked =
                    select.locks().stream().anyMatch(lock -> lock.alias().equals(leaf.alias()));
            if (leaf instanceof From.Table table
                    && (locked
                            || (select.from() instanceof From.Table
                                    && table.relation().isSharded()))) {
                positions.add(Expr.of(
                        "'" + table.relation().root() + " ', ?, ' ', ?, ' ', ?, ' ', ?, ';'",
                        Column.of(table.alias(), Column.Form.SERVER),
                        Column.of(table.alias(), Column.Form.TABLE_OID),
                        Column.of(table.alias(), Column.Form.TID),
                        locked ? Expr.Text.NULL : new Column(table.alias(), "xmin", null)));
            }
        }
        List<Expr> outputs = new ArrayList<>(select.outputs());
        outputs.add(Expr.of("pg_catalog.concat(?)", Expr.commas(positions)));
        return positions.isEmpty() ? statement : select.withOutputs(outputs);
    }
}
