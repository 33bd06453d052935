package io.howdah.e2e.random;

import io.howdah.e2e.random.Value.Type;
import java.util.List;

/** A table, a FROM item or a query, and about how many rows it has at most. */
record Table(String sql, List<Value> columns, double rows) {
    /** Those of {@code random-tables.sql}. The commonest kinds are listed twice. */
    static final List<Table> SMALL = List.of(
            of("h1", "k", 24),
            of("h1", "k", 24),
            of("h2", "k", 16),
            of("h2", "k", 16),
            of("wide_key", "k", 18),
            of("apart", "k", 20),
            of("by_id", "id", 14),
            of("by_text", "s", 20),
            of("by_varchar", "s", 12),
            of("by_numeric", "n", 16),
            of("parted", "k", 18),
            of("empty", "k", 10),
            of("strewn", "k", 20),
            of("ref", "k", 12),
            of("ref", "k", 12),
            of("loc", "k", 12));

    static final Table REFERENCE = of("ref", "k", 12);

    static final List<Table> VIEWS = List.of(
            of("v_filter", "k", 20),
            of("v_key", "k", 10),
            of("v_barrier", "k", 16),
            of("v_group", "k", 12),
            of("v_outer", "id", 16),
            of("v_union", "k", 20),
            of("v_top", "k", 10));

    /** Too large to travel in a statement's text. */
    static final List<Table> LARGE =
            List.of(of("big", "k", 1300), of("big_stale", "a", 1100), of("big_local", "k", 1100));

    private static Table of(String name, String key, double rows) {
        return new Table(
                name,
                List.of("id", "k", "a", "b", "n", "s").stream()
                        .map(column -> new Value(
                                column,
                                column.equals("n") ? Type.NUMERIC : column.equals("s") ? Type.TEXT : Type.INTEGER,
                                column.equals(key)))
                        .toList(),
                rows);
    }

    /** As a FROM item. */
    Table as(String alias) {
        return new Table(
                sql + " " + alias,
                columns.stream()
                        .map(column -> new Value(alias + "." + column.sql(), column.type(), column.key()))
                        .toList(),
                rows);
    }

    Table withSql(String other) {
        return new Table(other, columns, rows);
    }

    List<Type> types() {
        return columns.stream().map(Value::type).toList();
    }
}
