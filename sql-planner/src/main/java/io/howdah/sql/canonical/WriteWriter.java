package io.howdah.sql.canonical;

import static io.howdah.model.Quote.name;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Write;
import io.howdah.sql.tree.Write.Assignment;
import io.howdah.sql.tree.Write.Field;
import java.util.List;

/** Writes INSERT, UPDATE, DELETE and MERGE back as SQL. */
final class WriteWriter {
    private final SqlWriter out;

    WriteWriter(SqlWriter out) {
        this.out = out;
    }

    void write(Write write) {
        switch (write) {
            case Write.Insert insert -> insert(insert);
            case Write.Change change -> change(change);
            case Write.Merge merge -> merge(merge);
        }
        if (!write.returning().isEmpty()) {
            Write.Target target = write.target();
            out.add(" RETURNING WITH (OLD AS " + name(target.oldAlias()) + ", NEW AS " + name(target.newAlias())
                    + ") ");
            out.exprs(write.returning());
        }
    }

    private void insert(Write.Insert insert) {
        // A view may say ONLY, which means nothing to an INSERT.
        From.Table table = insert.target().table();
        out.add("INSERT INTO ").table(new From.Table(table.relation(), table.alias(), false, null));
        fields(insert.fields());
        out.add(" OVERRIDING SYSTEM VALUE ").query(insert.source());
        Write.OnConflict conflict = insert.onConflict();
        if (conflict != null) {
            out.add(" ON CONFLICT ").expr(conflict.arbiter());
            out.add(conflict.assignments().isEmpty() ? " DO NOTHING" : " DO UPDATE SET ");
            assignments(conflict.assignments());
            out.conditions(" WHERE ", conflict.where());
        }
    }

    private void change(Write.Change change) {
        boolean deletes = change.assignments().isEmpty();
        out.add(deletes ? "DELETE FROM " : "UPDATE ")
                .table(change.target().table())
                .add(deletes ? "" : " SET ");
        assignments(change.assignments());
        if (change.from() != null) {
            out.add(deletes ? " USING " : " FROM ").from(change.from());
        }
        out.conditions(" WHERE ", change.where());
    }

    private void merge(Write.Merge merge) {
        out.add("MERGE INTO ").table(merge.target().table()).add(" USING ").from(merge.source());
        out.add(" ON ").expr(Expr.all(merge.on()));
        for (Write.When when : merge.whens()) {
            out.add(" WHEN " + when.match().name().replace('_', ' ')).conditions(" AND ", when.condition());
            out.add(" THEN " + when.action().name().replace('_', ' '));
            List<Assignment> values = when.assignments();
            if (when.action() == Write.Action.UPDATE) {
                out.add(" SET ");
                assignments(values);
            } else if (when.action() == Write.Action.INSERT && values.isEmpty()) {
                out.add(" DEFAULT VALUES");
            } else if (when.action() == Write.Action.INSERT) {
                fields(values.stream().map(value -> value.fields().getFirst()).toList());
                out.add(" OVERRIDING SYSTEM VALUE VALUES (");
                out.exprs(values.stream().map(Assignment::value).toList()).add(")");
            }
        }
    }

    private void assignments(List<Assignment> assignments) {
        out.list(assignments, ", ", assignment -> {
            if (assignment.fields().size() == 1) {
                field(assignment.fields().getFirst());
            } else {
                fields(assignment.fields());
            }
            out.add(" = ").expr(assignment.value());
        });
    }

    private void fields(List<Field> fields) {
        if (!fields.isEmpty()) {
            out.add(" (").list(fields, ", ", this::field).add(")");
        }
    }

    private void field(Field field) {
        out.add(name(field.attribute().name()));
        if (field.path() != null) {
            out.expr(field.path());
        }
    }
}
