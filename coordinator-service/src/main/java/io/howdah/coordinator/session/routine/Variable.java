package io.howdah.coordinator.session.routine;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.plpgsql.Declared;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A variable, or a parameter. */
final class Variable {
    final String name;
    final Type type;
    final boolean notNull;

    /** PostgreSQL has checked the plain assignments to it. */
    boolean constant;

    /** That of a record has a type of its own. */
    Value value;

    /** With the names that its query sees, if it was declared as a cursor. */
    @Nullable
    BoundCursor cursor;

    record BoundCursor(Declared.Cursor declared, Namespace scope) {}

    Variable(String name, Type type, boolean notNull) {
        this.name = name;
        this.type = type;
        this.notNull = notNull;
        this.value = new Value(type, null);
    }

    void requireAssignable() {
        if (constant) {
            throw new SqlError("22005", "variable \"" + name + "\" is declared CONSTANT");
        }
    }

    /** The value of a field, of a field's field, and so on. */
    Value at(List<String> fields) {
        Value part = value;
        for (String field : fields) {
            int place = placeOf(part, field);
            part = part.fields().get(place);
        }
        return part;
    }

    /** @param converted gives the new value, for the type that it must have */
    void set(List<String> fields, Function<Type, Value> converted) {
        Value next = fields.isEmpty() ? converted.apply(type) : with(value, fields, converted);
        if (notNull && next.text() == null) {
            throw new SqlError("22004", "null value cannot be assigned to variable \"" + name + "\" declared NOT NULL");
        }
        value = next;
    }

    private Value with(Value row, List<String> fields, Function<Type, Value> converted) {
        int place = placeOf(row, fields.getFirst());
        List<Value> values = row.fields();
        Value old = values.get(place);
        values.set(
                place,
                fields.size() == 1
                        ? converted.apply(old.type())
                        : with(old, fields.subList(1, fields.size()), converted));
        return Value.ofRow(row.type(), values);
    }

    static SqlError unassigned(String record) {
        return new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "record \"" + record + "\" is not assigned yet")
                .withDetail("The tuple structure of a not-yet-assigned record is indeterminate.");
    }

    private int placeOf(Value row, String field) {
        if (row.type().fields() == null && row.text() == null) {
            throw unassigned(name);
        }
        int place = row.type().placeOf(field);
        if (place < 0) {
            throw new SqlError("42703", "record \"" + name + "\" has no field \"" + field + "\"");
        }
        return place;
    }
}
