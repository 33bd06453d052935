package io.howdah.sql.canonical;

import io.howdah.model.Quote;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The whole rows of FROM items that the tree does not keep as they were written. */
final class WholeRows {
    private WholeRows() {}

    /** A subquery's row is an anonymous record, and only its text leads to the view's own type. */
    static Expr ofView(From.Derived item, Relation view) {
        Expr row = new Expr.Cast(new Expr.Cast(Column.of(item.alias(), Column.Form.WHOLE_ROW), "text"), view.sql());
        return view.isTemporary() ? new Expr.CatalogOnly(row, Routine.Place.CATALOG) : row;
    }

    /** A row with these fields, or NULL where an outer join has found no row of the item. */
    static Expr built(From item, List<String> names, List<? extends Expr> values) {
        List<Column> parts = Contents.leaves(item).stream()
                .map(leaf -> Column.of(leaf.alias(), Column.Form.WHOLE_ROW))
                .toList();
        return Expr.of(
                "(SELECT howdah_row FROM (SELECT ?) AS howdah_row(?) WHERE pg_catalog.num_nonnulls(?) > 0)",
                Expr.commas(values),
                new Expr.Text(Quote.names(names)),
                Expr.commas(parts));
    }

    /** Canonical SQL gives a repeated name a number, which the fields of a row must not show. */
    static List<String> fieldNames(List<String> canonical, List<String> own) {
        List<String> names = new ArrayList<>(canonical);
        for (int i = 0; i < Math.min(names.size(), own.size()); i++) {
            if (!names.get(i).equals(own.get(i))
                    && canonical.contains(own.get(i))
                    && names.get(i).matches(Pattern.quote(own.get(i)) + "_[0-9]+")) {
                names.set(i, own.get(i));
            }
        }
        return names;
    }
}
