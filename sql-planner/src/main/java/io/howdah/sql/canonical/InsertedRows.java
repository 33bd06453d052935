package io.howdah.sql.canonical;

import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation.Attribute;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Write.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * Spells out what an INSERT stores: the defaults that a worker could not supply, in the table's order, since that is
 * the order in which PostgreSQL draws from sequences.
 *
 * <p>Values are cast to their columns' types, so that rows agree on them, but without modifiers: a cast would cut a
 * string that the assignment refuses.
 */
final class InsertedRows {
    private final Source source;
    private final List<Field> fields = new ArrayList<>();
    private final List<Slot> slots = new ArrayList<>();

    /** @param given the value's place in the statement's rows, or -1 */
    private record Slot(Field field, int given, Expr fallback) {}

    /** @param ignoresGiven whether it says OVERRIDING USER VALUE */
    InsertedRows(Source source, WriteTarget target, List<Field> listed, boolean ignoresGiven) {
        this.source = source;
        for (Attribute attribute : target.table().relation().attributes()) {
            int before = slots.size();
            for (int i = 0; i < listed.size() && !attribute.generated(); i++) {
                if (listed.get(i).attribute().equals(attribute)) {
                    slots.add(new Slot(
                            listed.get(i),
                            ignoresGiven && attribute.identity() ? -1 : i,
                            target.defaultOf(attribute, source)));
                }
            }
            if (slots.size() == before && target.needsDefault(attribute, source)) {
                slots.add(new Slot(new Field(attribute, null), -1, target.defaultOf(attribute, source)));
            }
        }
        slots.forEach(slot -> fields.add(slot.field()));
    }

    List<Field> fields() {
        return fields;
    }

    Query of(Query rows) {
        if (rows instanceof Query.Values(List<List<Expr>> values)) {
            if (slots.isEmpty()) {
                // VALUES cannot be empty.
                Expr count = Expr.of("pg_catalog.generate_series(1, " + values.size() + ")");
                return new Query.Select(
                        List.of(), new From.Function(count, source.aliases().fresh("rows"), ""), List.of());
            }
            return new Query.Values(values.stream().map(this::row).toList());
        }
        From.Derived given = source.aliases().derive(typeLiterals(rows), "given");
        return new Query.Select(row(List.copyOf(given.columns())), given, List.of());
    }

    List<Expr> row(List<Expr> given) {
        List<Expr> row = new ArrayList<>(slots.size());
        for (Slot slot : slots) {
            Expr value = slot.given() < 0 ? Expr.Text.DEFAULT : given.get(slot.given());
            row.add(typed(value.equals(Expr.Text.DEFAULT) ? slot.fallback() : value, slot.field()));
        }
        return row;
    }

    /** A bare literal in a select list takes its column's type, which a subquery around it would turn to text. */
    private Query typeLiterals(Query rows) {
        if (rows instanceof Query.With with) {
            return new Query.With(with.ctes(), with.recursive(), typeLiterals(with.body()));
        }
        if (!(rows instanceof Query.Select select)) {
            return rows;
        }
        List<Expr> outputs = new ArrayList<>(select.outputs());
        for (Slot slot : slots) {
            if (slot.given() >= 0 && outputs.get(slot.given()) instanceof Expr.Text literal) {
                outputs.set(slot.given(), typed(literal, slot.field()));
            }
        }
        return select.withOutputs(outputs);
    }

    private static Expr typed(Expr value, Field field) {
        String type = field.attribute().type().sql();
        String known = switch (value) {
            case Expr.Column column ->
                column.type() == null ? "" : column.type().sql();
            case Expr.Cast cast -> cast.type();
            case Expr.Parameter parameter -> parameter.type();
            default -> "";
        };
        if (field.path() == null) {
            return known.equals(type) ? value : field.attribute().converted(AssignedRows.withoutCasts(value));
        }
        boolean untyped = value instanceof Expr.Text(String sql) && (sql.equals("NULL") || sql.startsWith("'"));
        return untyped
                ? new Expr.Call(
                        Routine.scalar("COALESCE"),
                        value,
                        Expr.of("(?)?", new Expr.Cast(Expr.Text.NULL, type), field.path()))
                : value;
    }
}
