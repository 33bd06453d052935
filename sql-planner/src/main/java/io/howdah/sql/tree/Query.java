package io.howdah.sql.tree;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query. Its outputs have no names: whoever reads it gives them. */
public sealed interface Query extends Statement {
    int width();

    /** One SELECT. The parser gives a grouped one a block of its own, whose outputs are its keys and then its aggregates. */
    record Select(
            List<Expr> outputs,
            @Nullable From from,
            List<Expr> where,
            @Nullable Grouping grouping,
            Finish finish,
            List<Lock> locks)
            implements Query {
        public Select(List<? extends Expr> outputs, @Nullable From from, List<Expr> where) {
            this(List.copyOf(outputs), from, where, null, Finish.NONE, List.of());
        }

        /** All columns of a subquery. */
        public static Select all(From.Derived from) {
            return new Select(from.columns(), from, List.of());
        }

        @Override
        public int width() {
            return outputs.size();
        }

        public Select withOutputs(List<? extends Expr> other) {
            return new Select(List.copyOf(other), from, where, grouping, finish, locks);
        }

        public Select withSource(@Nullable From otherFrom, List<Expr> otherWhere) {
            return new Select(outputs, otherFrom, otherWhere, grouping, finish, locks);
        }

        public Select withGrouping(@Nullable Grouping other) {
            return new Select(outputs, from, where, other, finish, locks);
        }

        public Select withFinish(Finish other) {
            return new Select(outputs, from, where, grouping, other, locks);
        }

        public Select withLocks(List<Lock> other) {
            return new Select(outputs, from, where, grouping, finish, other);
        }

        /** Its outputs, order and limits. */
        public List<Expr> ownExprs() {
            List<Expr> own = new ArrayList<>(outputs);
            own.addAll(finish.distinctOn() == null ? List.of() : finish.distinctOn());
            finish.order().forEach(key -> own.add(key.value()));
            Stream.of(finish.offset(), finish.count()).filter(Objects::nonNull).forEach(own::add);
            return own;
        }

        /** The windows of its own calls. */
        public List<Expr.Window> windows() {
            return ownCalls().stream()
                    .map(Expr.Call::window)
                    .filter(Objects::nonNull)
                    .toList();
        }

        /** Those in its outputs, order and limits, short of subqueries. */
        private List<Expr.Call> ownCalls() {
            List<Expr.Call> calls = new ArrayList<>();
            new Rewriter() {
                @Override
                public Expr expr(Expr expr) {
                    if (expr instanceof Expr.Call call) {
                        calls.add(call);
                    }
                    return super.expr(expr);
                }

                @Override
                public Query query(Query subquery) {
                    return subquery;
                }
            }.ownExprs(this);
            return calls;
        }

        /** Whether it has an aggregate that PostgreSQL takes for this block's, and not for an outer one's. */
        public boolean hasOwnAggregate() {
            Set<String> own = from == null ? Set.of() : Contents.aliases(from);
            return ownCalls().stream()
                    .filter(call -> call.isAggregate() && !call.withinGroup())
                    // A user's aggregate may share its name with a plain function.
                    .filter(call -> !call.routine().sql().contains("."))
                    .map(Contents::of)
                    .anyMatch(aggregate -> !aggregate.isCorrelated() || aggregate.uses(own));
        }

        /** The expression that an ORDER BY or DISTINCT ON item stands for. */
        public Expr resolve(Expr item) {
            return item instanceof Expr.Ordinal(int index) ? outputs.get(index) : item;
        }
    }

    /** @param operator such as UNION ALL or EXCEPT, applied from left to right */
    record SetOperation(String operator, List<Query> arms) implements Query {
        @Override
        public int width() {
            return arms.getFirst().width();
        }

        public boolean isUnionAll() {
            return operator.equals("UNION ALL");
        }
    }

    record Values(List<List<Expr>> rows) implements Query {
        @Override
        public int width() {
            return rows.getFirst().size();
        }
    }

    /** The common table expressions that could not be written out where they are used. */
    record With(List<Cte> ctes, boolean recursive, Query body) implements Query {
        @Override
        public int width() {
            return body.width();
        }
    }

    /**
     * @param name unique in the statement
     * @param clauses its SEARCH and CYCLE clauses
     */
    record Cte(String name, List<String> columns, Statement body, String clauses) {}

    /**
     * @param keys how many of the first outputs are keys
     * @param common how many of the first keys are in every grouping set
     * @param sets the GROUP BY clause, by output numbers, if it has grouping sets
     */
    record Grouping(int keys, int common, @Nullable String sets) {
        public Grouping(int keys) {
            this(keys, keys, null);
        }
    }

    /**
     * What is done to a block's rows last.
     *
     * @param distinctOn null if it is not DISTINCT, and empty if it is on all outputs
     */
    record Finish(
            @Nullable List<Expr> distinctOn,
            List<SortKey> order,
            @Nullable Expr offset,
            @Nullable Expr count,
            boolean withTies) {
        public static final Finish NONE = new Finish(null, List.of(), null, null, false);
        public static final Finish DISTINCT = NONE.withDistinctOn(List.of());

        public boolean limits() {
            return offset != null || count != null;
        }

        public Finish withDistinctOn(@Nullable List<Expr> other) {
            return new Finish(other, order, offset, count, withTies);
        }

        public Finish withOrder(List<SortKey> other) {
            return new Finish(distinctOn, other, offset, count, withTies);
        }

        public Finish withLimit(@Nullable Expr otherOffset, @Nullable Expr otherCount) {
            return new Finish(distinctOn, order, otherOffset, otherCount, withTies && otherCount != null);
        }
    }

    /** @param direction such as DESC NULLS LAST, or empty */
    record SortKey(Expr value, String direction) {}

    /**
     * @param strength such as UPDATE or KEY SHARE
     * @param waiting NOWAIT, SKIP LOCKED or empty
     */
    record Lock(String strength, String alias, String waiting) {}
}
