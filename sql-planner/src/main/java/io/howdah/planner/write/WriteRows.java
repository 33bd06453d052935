package io.howdah.planner.write;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A write as the SELECT that finds its rows and evaluates its expressions. */
public final class WriteRows {
    private WriteRows() {}

    public static Select of(Write.Change change) {
        From table = change.target().scanned();
        return new Select(
                expressions(change, change.assignments(), List.of()),
                change.from() == null ? table : From.cross(table, change.from()),
                change.where());
    }

    public static Select of(Write.Merge merge) {
        List<Write.Assignment> assignments = merge.whens().stream()
                .flatMap(when -> when.assignments().stream())
                .toList();
        List<Expr> conditions = merge.whens().stream()
                .flatMap(when -> when.condition().stream())
                .toList();
        return new Select(expressions(merge, assignments, conditions), join(merge, merge.source()), List.of());
    }

    /** The pairs that a MERGE considers. */
    static From join(Write.Merge merge, From source) {
        From table = merge.target().scanned();
        boolean inserts = has(merge, Write.Match.NOT_MATCHED);
        if (has(merge, Write.Match.NOT_MATCHED_BY_SOURCE)) {
            return new From.Join(inserts ? From.Join.Type.FULL : From.Join.Type.LEFT, table, source, merge.on());
        }
        return new From.Join(inserts ? From.Join.Type.LEFT : From.Join.Type.INNER, source, table, merge.on());
    }

    private static boolean has(Write.Merge merge, Write.Match match) {
        return merge.whens().stream().anyMatch(when -> when.match() == match);
    }

    /** RETURNING and the checks see the new row, about which nothing is known, so their columns get other aliases. */
    private static List<Expr> expressions(Write write, List<Write.Assignment> assignments, List<Expr> conditions) {
        List<Expr> exprs = new ArrayList<>(conditions);
        for (Write.Assignment assignment : assignments) {
            exprs.add(assignment.value());
            assignment.fields().stream()
                    .map(Write.Field::path)
                    .filter(path -> path != null)
                    .forEach(exprs::add);
        }
        Write.Target target = write.target();
        Rewriter changed = Rewriter.renaming(Set.of(target.table().alias()), target.newAlias());
        exprs.addAll(changed.exprs(write.returning()));
        target.checks().forEach(check -> exprs.add(changed.expr(check.condition())));
        return exprs;
    }
}
