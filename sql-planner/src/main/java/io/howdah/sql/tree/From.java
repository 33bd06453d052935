package io.howdah.sql.tree;

import io.howdah.sql.tree.Expr.Column;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An item of a FROM clause. Views, USING and aliases on joins are resolved by the time there is one. */
public sealed interface From {
    /** The most items whose JOINs PostgreSQL reorders by default. It reorders a list of any length. */
    int MOST_REORDERED = 8;

    /** An item that its columns name by its alias. */
    sealed interface Named extends From {
        String alias();
    }

    /** @param sample what follows TABLESAMPLE */
    record Table(
            Relation relation,
            String alias,
            boolean only,
            @Nullable Expr sample) implements Named {
        public Column column(Relation.Attribute attribute) {
            return new Column(alias, attribute.name(), attribute.type());
        }

        public Optional<Column> key() {
            return relation.key().map(this::column);
        }
    }

    /**
     * A subquery. A barrier is one that no filter from outside may be evaluated in.
     *
     * @param view the one that it stands for, as the parser leaves it
     */
    record Derived(Query query, String alias, List<Column> columns, boolean barrier, Relation.@Nullable View view)
            implements Named {
        public Derived(Query query, String alias, List<Column> columns, boolean barrier) {
            this(query, alias, columns, barrier, null);
        }

        public Derived asView(Relation.View of) {
            return new Derived(query, alias, columns, barrier, of);
        }

        public Derived with(Query other) {
            return new Derived(other, alias, columns, barrier, view);
        }
    }

    /** A function, or a construct such as JSON_TABLE. {@code columnList} is what follows the alias. */
    record Function(Expr call, String alias, String columnList) implements Named {}

    record CteReference(String name, String alias, List<Column> columns) implements Named {}

    /** A RIGHT JOIN is a LEFT one with its sides swapped. */
    record Join(Type type, From left, From right, List<Expr> on) implements From {
        public enum Type {
            INNER,
            LEFT,
            FULL
        }
    }

    /** The rows of {@code source} that pass {@code where}, computed by an earlier stage. Their columns keep their names. */
    record Moved(int id, From source, List<Expr> where) implements From {}

    /** Adds the items that an inner join joins, in their order, and its conditions. */
    static void flatten(From from, List<From> items, List<Expr> conditions) {
        if (from instanceof Join join && join.type() == Join.Type.INNER) {
            flatten(join.left(), items, conditions);
            flatten(join.right(), items, conditions);
            conditions.addAll(join.on());
        } else {
            items.add(from);
        }
    }

    /** The cross product of one item or more, in their order. */
    static From cross(List<From> items) {
        return items.stream().reduce(From::cross).orElseThrow();
    }

    static From cross(@Nullable From left, From right) {
        return left == null ? right : new Join(Join.Type.INNER, left, right, List.of());
    }
}
