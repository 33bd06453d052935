package io.howdah.sql.canonical;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Routine;

/** PostgreSQL prints the conversions of a ROW that is assigned to a column as casts, and those would cut long strings. */
final class AssignedRows {
    private AssignedRows() {}

    static Expr withoutCasts(Expr value) {
        return value instanceof Expr.Call call && call.is("ROW")
                ? new Expr.Call(
                        call.routine(),
                        call.arguments().stream().map(AssignedRows::field).toArray(Expr[]::new))
                : value;
    }

    private static Expr field(Expr field) {
        if (!(field instanceof Expr.Cast(Expr value, String type))) {
            return field;
        }
        if (isString(type) && type.contains("(")) {
            return value instanceof Expr.Text ? new Expr.Cast(value, type.endsWith("[]") ? "text[]" : "text") : value;
        }
        boolean givenAsString = switch (value) {
            case Expr.Cast cast -> isString(cast.type());
            case Expr.Parameter parameter -> isString(parameter.type());
            case Expr.Column column ->
                column.type() != null && isString(column.type().sql());
            default -> value instanceof Expr.Array;
        };
        return givenAsString && type.contains(".")
                ? new Expr.Call(Routine.scalar("howdah.assigned"), value, new Expr.Cast(Expr.Text.NULL, type))
                : field;
    }

    private static boolean isString(String type) {
        return type.matches("(text|character|bpchar)\\b[^.]*");
    }
}
