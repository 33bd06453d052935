package io.howdah.planner.stage;

import io.howdah.model.ColocationGroup;
import io.howdah.planner.route.Predicates;
import io.howdah.sql.tree.Expr;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Where a relation's rows are. */
public sealed interface Locus {
    /** @param ordered whether their order is one that the user asked for, and that a move would lose */
    record OnCatalog(boolean ordered) implements Locus {}

    /** Any server can compute all of them. */
    record Replicated() implements Locus {}

    /** Each is on one worker, and no more is known. */
    record Strewn() implements Locus {}

    /**
     * Each is on the worker that owns the hash of any of its keys. A query's keys are {@link Expr.Ordinal}s.
     *
     * @param looseKeys keys that an outer join may have made NULL on any worker: good for a join, not for a GROUP BY
     */
    record Hashed(ColocationGroup group, Set<Expr> keys, Set<Expr> looseKeys) implements Locus {
        public boolean joinsOn(Expr expr) {
            Expr bare = Predicates.bare(expr);
            return keys.contains(bare) || looseKeys.contains(bare);
        }

        Hashed map(Function<Expr, Collection<? extends Expr>> names) {
            return new Hashed(group, rename(keys, names), rename(looseKeys, names));
        }

        /** After an outer join. Only a column is sure to be NULL in the rows that the join makes up. */
        public Hashed nullable() {
            Set<Expr> loose = new HashSet<>(keys);
            loose.addAll(looseKeys);
            loose.removeIf(key -> !(key instanceof Expr.Column));
            return new Hashed(group, Set.of(), loose);
        }

        public Hashed with(Hashed other) {
            return new Hashed(group, union(keys, other.keys), union(looseKeys, other.looseKeys));
        }

        private static Set<Expr> rename(Set<Expr> keys, Function<Expr, Collection<? extends Expr>> names) {
            return keys.stream().<Expr>flatMap(key -> names.apply(key).stream()).collect(Collectors.toSet());
        }

        private static Set<Expr> union(Set<Expr> first, Set<Expr> second) {
            Set<Expr> all = new HashSet<>(first);
            all.addAll(second);
            return all;
        }
    }

    static Locus catalog() {
        return new OnCatalog(false);
    }

    static Locus replicated() {
        return new Replicated();
    }

    static Locus strewn() {
        return new Strewn();
    }

    default boolean isOnWorkers() {
        return this instanceof Hashed || this instanceof Strewn;
    }

    /** Whether rows that agree on these expressions are on one server. */
    default boolean groupsBy(List<Expr> exprs) {
        return !isOnWorkers()
                || (this instanceof Hashed hashed
                        && exprs.stream().anyMatch(expr -> hashed.keys().contains(Predicates.bare(expr))));
    }

    /** The locus of a query that outputs these expressions. */
    default Locus project(List<Expr> outputs) {
        return this instanceof Hashed hashed
                ? hashed.map(key -> IntStream.range(0, outputs.size())
                        .filter(i -> Predicates.bare(outputs.get(i)).equals(key))
                        .mapToObj(Expr.Ordinal::new)
                        .toList())
                : this;
    }

    /** The locus of a query's rows once its outputs are these columns. */
    default Locus named(List<Expr.Column> columns) {
        return this instanceof Hashed hashed
                ? hashed.map(key -> key instanceof Expr.Ordinal(int index) ? List.of(columns.get(index)) : List.of())
                : this;
    }
}
