package io.howdah.sql.tree;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression, parsed as far as the planner has use for. Equal trees are the same expression. */
public sealed interface Expr {

    /** No name holds a NUL, so one can mark a place in SQL that has names. */
    String GAP = "\0";

    /** A constant, a keyword or a symbol. */
    record Text(String sql) implements Expr {
        public static final Expr NULL = new Text("NULL");
        public static final Expr TRUE = new Text("true");
        public static final Expr DEFAULT = new Text("DEFAULT");
    }

    /** Aliases are unique in a statement, so this means the same wherever it stands. Its type may not be known. */
    record Column(
            String alias, String name, Form form, @Nullable ValueType type) implements Expr {
        public enum Form {
            PLAIN,
            WHOLE_ROW,
            /** A sharded row's ctid, made unique among the workers. */
            ROW_ID,
            /** A sharded row's table, in a type that travels by name. */
            TABLE_NAME,
            /** The name of the server that a foreign table's row is on. */
            FOREIGN_SERVER,
            /** With the two below, where a row version is: on which server, in which table, and at which place. */
            SERVER,
            TABLE_OID,
            TID
        }

        public Column(String alias, String name, @Nullable ValueType type) {
            this(alias, name, Form.PLAIN, type);
        }

        public static Column of(String alias, Form form) {
            ValueType type = switch (form) {
                case PLAIN, WHOLE_ROW, FOREIGN_SERVER -> null;
                case ROW_ID, TID -> ValueType.TID;
                case TABLE_NAME -> ValueType.REGCLASS;
                case SERVER -> ValueType.INTEGER;
                case TABLE_OID -> ValueType.BIGINT;
            };
            return new Column(alias, "", form, type);
        }

        public Column under(String otherAlias) {
            return new Column(otherAlias, name, form, type);
        }
    }

    /** Numbered from 1. */
    record Parameter(int number, String type) implements Expr {}

    /** One of a query's own outputs, counted from 0. */
    record Ordinal(int index) implements Expr {}

    record Cast(Expr value, String type) implements Expr {}

    /** A built-in operator. In {@code x = ANY (a)} the operator is {@code = ANY}. */
    record Binary(String operator, Expr left, Expr right) implements Expr {}

    record Junction(Connective connective, List<Expr> terms) implements Expr {}

    enum Connective {
        AND,
        OR
    }

    record Array(List<Expr> elements) implements Expr {}

    /** @param order what follows ORDER BY, inside the call or in its WITHIN GROUP */
    record Call(
            Routine routine,
            boolean distinct,
            List<Expr> arguments,
            @Nullable Expr order,
            boolean withinGroup,
            @Nullable Expr filter,
            @Nullable Window window)
            implements Expr {
        public Call(Routine routine, Expr... arguments) {
            this(routine, false, Arrays.asList(arguments), null, false, null, null);
        }

        public boolean isAggregate() {
            return routine.kind() == Routine.Kind.AGGREGATE && window == null;
        }

        public boolean is(String builtIn) {
            return routine.sql().equals(builtIn);
        }
    }

    /** @param rest its ORDER BY and its frame */
    record Window(List<Expr> partition, Expr rest) {}

    /** A subquery. A quantified one compares {@code test} with its rows by {@code operator}, such as IN or {@code > ALL}. */
    record SubLink(Kind kind, List<Expr> test, String operator, Query query) implements Expr {
        public enum Kind {
            SCALAR,
            EXISTS,
            ARRAY,
            QUANTIFIED
        }

        public SubLink(Kind kind, Query query) {
            this(kind, List.of(), "", query);
        }

        public SubLink with(Query other) {
            return new SubLink(kind, test, operator, other);
        }
    }

    /** Something other than a call that only the catalog can evaluate, for the reason that {@code reach} gives. */
    record CatalogOnly(Expr value, Routine.Place reach) implements Expr {}

    /** Any other syntax, as its parts in order. */
    record Phrase(List<Expr> parts) implements Expr {}

    /** Builds an expression from SQL in which each {@code ?} stands for the next of the parts. */
    static Expr of(String pattern, Expr... parts) {
        return around(pattern.replace("?", GAP), parts);
    }

    /** The same with a {@link #GAP} for each part. */
    static Expr around(String sql, Expr... parts) {
        List<Expr> phrase = new ArrayList<>();
        String[] texts = sql.split(GAP, -1);
        for (int i = 0; i < texts.length; i++) {
            phrase.add(new Text(texts[i]));
            if (i < parts.length) {
                phrase.add(parts[i]);
            }
        }
        return new Phrase(phrase);
    }

    /** The items with commas between them. */
    static Expr commas(List<? extends Expr> items) {
        return of(String.join(",", Collections.nCopies(items.size(), "?")), items.toArray(Expr[]::new));
    }

    static Expr all(List<Expr> terms) {
        return terms.isEmpty() ? Text.TRUE : terms.size() == 1 ? terms.getFirst() : new Junction(Connective.AND, terms);
    }

    /** The terms that AND joins here, however they are nested. */
    default List<Expr> conjuncts() {
        if (this instanceof Junction(Connective connective, List<Expr> terms) && connective == Connective.AND) {
            return terms.stream().flatMap(term -> term.conjuncts().stream()).toList();
        }
        return List.of(this);
    }
}
