package io.howdah.e2e.random;

import java.util.List;
import java.util.stream.Collectors;

/**
 * An expression.
 *
 * @param key whether it is likely to be a distribution column
 */
record Value(String sql, Type type, boolean key) {
    /** Equal values of one type print alike, so it does not matter which of them a group or a tie keeps. */
    enum Type {
        INTEGER,
        NUMERIC,
        TEXT
    }

    Value(String sql, Type type) {
        this(sql, type, false);
    }

    static String commas(List<Value> values) {
        return values.stream().map(Value::sql).collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        return sql;
    }
}
