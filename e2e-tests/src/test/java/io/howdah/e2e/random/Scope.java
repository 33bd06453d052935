package io.howdah.e2e.random;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a part of a query may use.
 *
 * @param own the columns of its block
 * @param outer the columns of enclosing blocks
 * @param depth how many more levels of subqueries it may have
 * @param rows about how often it is evaluated, which bounds what it may read
 */
record Scope(List<Value> own, List<Value> outer, List<Table> ctes, int depth, double rows) {
    Scope with(List<Value> columns, double times) {
        return new Scope(columns, outer, ctes, depth, rows * times);
    }

    Scope with(Table cte) {
        return new Scope(own, outer, concat(ctes, List.of(cte)), depth, rows);
    }

    Scope correlated() {
        return new Scope(List.of(), concat(own, outer), ctes, depth - 1, rows);
    }

    Scope uncorrelated() {
        return new Scope(List.of(), List.of(), ctes, depth - 1, 1);
    }

    Scope flat() {
        return new Scope(own, outer, ctes, 0, rows);
    }

    static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
