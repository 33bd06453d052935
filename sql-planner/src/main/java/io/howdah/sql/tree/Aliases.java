package io.howdah.sql.tree;

import io.howdah.sql.tree.Expr.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Hands out the aliases of one statement, so that none is used twice. */
public final class Aliases {
    /** Leaves room for a number within PostgreSQL's 63 bytes, whatever the characters. */
    private static final int LONGEST = 18;

    private final Set<String> taken = new HashSet<>(Set.of("old", "new", Write.OnConflict.EXCLUDED));

    public String fresh(String wanted) {
        if (taken.add(wanted)) {
            return wanted;
        }
        String stem = wanted.length() > LONGEST ? "t" : wanted;
        for (int number = taken.size(); ; number++) {
            if (taken.add(stem + "_" + number)) {
                return stem + "_" + number;
            }
        }
    }

    /** Makes a query a FROM item, with columns c1, c2 and so on. */
    public From.Derived derive(Query query, String wanted) {
        return derive(
                query,
                wanted,
                IntStream.rangeClosed(1, query.width()).mapToObj(i -> "c" + i).toList(),
                false);
    }

    public From.Derived derive(Query query, String wanted, List<String> names, boolean barrier) {
        String alias = fresh(wanted);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            ValueType type =
                    query instanceof Query.Select select && select.outputs().get(i) instanceof Column passed
                            ? passed.type()
                            : null;
            columns.add(new Column(alias, names.get(i), type));
        }
        return new From.Derived(query, alias, columns, barrier);
    }
}
