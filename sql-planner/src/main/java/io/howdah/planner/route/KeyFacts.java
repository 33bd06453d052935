package io.howdah.planner.route;

import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.rewrite.PushFilters;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.write.WriteRows;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds, for a table's column, the constants outside of which no row matters to the statement's answer. They come from
 * equalities and IN lists, and are carried across joins and into and out of subqueries.
 *
 * <p>Leaving out a row that does not matter can only add or change other rows that the same conditions then discard.
 * So a worker that owns none of a key's values need not be asked.
 */
public final class KeyFacts {
    /** A longer list reaches every worker anyway. */
    private static final int MOST_VALUES = 1000;

    private final ExpressionTypes types;
    private final PolicyKeys policies;
    private final Map<String, From.Named> leaves = new HashMap<>();
    private final Map<Column, Fact> found = new HashMap<>();
    private final Map<Column, Optional<Fact>> guarantees = new HashMap<>();

    /**
     * The column is one of the values, or an element of one of the arrays.
     *
     * @param unless null if the statement itself says so. If {@link PolicyKeys} do, the conditions under which they say nothing
     */
    public record Fact(
            KeyType type,
            List<Expr> values,
            List<Expr> arrays,
            @Nullable List<Expr> unless) {
        public Fact(KeyType type, List<Expr> values, List<Expr> arrays) {
            this(type, values, arrays, null);
        }

        boolean isOfPolicy() {
            return unless != null;
        }

        /** A policy's keys cannot always be used, so the statement's own come first. */
        boolean isBetterThan(Fact other) {
            return isOfPolicy() == other.isOfPolicy() ? size() < other.size() : other.isOfPolicy();
        }

        int size() {
            return values.size() + MOST_VALUES / 2 * arrays.size();
        }
    }

    public KeyFacts(Statement statement, ExpressionTypes types, PolicyKeys policies) {
        this.policies = policies;
        this.types = types;
        new Rewriter() {
            @Override
            public From from(From from) {
                if (from instanceof From.Named named) {
                    leaves.put(named.alias(), named);
                }
                return super.from(from);
            }
        }.statement(statement);
        new Descent(Map.of()).statement(statement);
    }

    /** The keys of the only rows of a hashed table that matter. */
    public Optional<RoutingKeys> keys(From.Table table) {
        return table.relation().placement() instanceof Placement.Hashed hashed
                ? table.key().map(found::get).map(fact -> KeyValues.of(hashed.group(), fact))
                : Optional.empty();
    }

    /** The one value of a table's column that matters, if there is such. */
    @Nullable
    Fact only(Column column) {
        Fact fact = found.get(column);
        return fact != null && fact.size() == 1 && !fact.isOfPolicy() ? fact : null;
    }

    /** Conditions that the table's rows must meet to matter. */
    public List<Expr> implied(From.Table table) {
        List<Expr> implied = new ArrayList<>();
        for (var attribute : table.relation().attributes()) {
            Fact fact = only(table.column(attribute));
            if (fact != null) {
                implied.add(new Expr.Binary(
                        "=", table.column(attribute), fact.values().getFirst()));
            }
        }
        return implied;
    }

    /** What is true of an expression in every row of a block with this FROM and WHERE. */
    @Nullable
    Fact about(Expr expr, @Nullable From from, List<Expr> where) {
        return valueOf(expr, close(Map.of(), from, where));
    }

    /** What is true of an output in every row of a query. */
    public @Nullable Fact about(Query query, int output) {
        return switch (query) {
            case Select select
            when ListParameters.isValues(select) -> {
                Expr array = ListParameters.valuesOf(select, output);
                yield array == null ? constant(select.outputs().get(output)) : elements(array);
            }
            case Select select ->
                select.grouping() != null && select.grouping().sets() != null
                        ? null
                        : about(select.outputs().get(output), select.from(), select.where());
            case Query.Values values ->
                values.rows().size() > MOST_VALUES
                        ? null
                        : union(values.rows().stream()
                                .map(row -> Optional.ofNullable(constant(row.get(output))))
                                .toList());
            case Query.SetOperation operation ->
                union(operation.arms().stream()
                        .map(arm -> Optional.ofNullable(about(arm, output)))
                        .toList());
            case Query.With with -> about(with.body(), output);
        };
    }

    private @Nullable Fact valueOf(Expr expr, Map<Column, Fact> facts) {
        if (expr instanceof Expr.Cast(Column column, String type) && facts.containsKey(column)) {
            Fact fact = facts.get(column);
            return KeyType.of(type, false).equals(fact.type()) ? fact : null;
        }
        return expr instanceof Column column ? facts.get(column) : constant(expr);
    }

    /** Walks down, with the facts that enclosing blocks give about their own columns. */
    private final class Descent extends Rewriter {
        private final Map<Column, Fact> outer;

        Descent(Map<Column, Fact> outer) {
            this.outer = outer;
        }

        @Override
        public Query query(Query query) {
            descend(query, Map.of());
            return query;
        }

        @Override
        public Write write(Write write) {
            From.Table target = write.target().table();
            leaves.put(target.alias(), target);
            switch (write) {
                case Write.Insert insert -> super.write(insert);
                case Write.Change change -> block(WriteRows.of(change), Map.of());
                case Write.Merge merge -> block(WriteRows.of(merge), Map.of());
            }
            return write;
        }

        /** @param wanted by output, the only values that the reader keeps */
        private void descend(Query query, Map<Integer, Fact> wanted) {
            switch (query) {
                case Select select -> block(select, wanted);
                case Query.SetOperation operation -> operation.arms().forEach(arm -> descend(arm, wanted));
                case Query.Values values -> super.query(values);
                case Query.With with -> {
                    with.ctes().forEach(this::cte);
                    descend(with.body(), wanted);
                }
            }
        }

        private void block(Select select, Map<Integer, Fact> wanted) {
            Map<Column, Fact> given = new HashMap<>(outer);
            wanted.forEach((output, fact) -> {
                if (PushFilters.isTransparent(select, output)
                        && Predicates.bare(select.outputs().get(output)) instanceof Column column
                        && select.from() != null
                        && Contents.aliases(select.from()).contains(column.alias())) {
                    add(given, column, fact);
                }
            });
            Map<Column, Fact> facts = close(given, select.from(), select.where());
            Descent inside = new Descent(facts);
            if (select.from() != null) {
                inside.enter(select.from());
            }
            inside.exprs(select.ownExprs());
            for (Expr condition : select.where()) {
                if (condition instanceof Expr.SubLink link && link.operator().equals("IN")) {
                    inside.exprs(link.test());
                    inside.descend(link.query(), inside.byPosition(link.test()));
                } else {
                    inside.expr(condition);
                }
            }
        }

        private void enter(From from) {
            switch (from) {
                case From.Table table -> {
                    table.relation().attributes().stream()
                            .map(table::column)
                            .filter(outer::containsKey)
                            .forEach(column -> found.put(column, outer.get(column)));
                    super.from(table);
                }
                case From.Derived derived -> descend(derived.query(), byPosition(derived.columns()));
                case From.Join join -> {
                    boolean full = join.type() == From.Join.Type.FULL;
                    Descent left = full ? new Descent(close(outer, join.left(), List.of())) : this;
                    // An outer join's own condition says which rows matter only on its nullable side.
                    Descent right = join.type() == From.Join.Type.INNER
                            ? this
                            : new Descent(close(outer, join.right(), full ? List.of() : join.on()));
                    left.enter(join.left());
                    right.enter(join.right());
                    exprs(join.on());
                }
                default -> super.from(from);
            }
        }

        private Map<Integer, Fact> byPosition(List<? extends Expr> exprs) {
            Map<Integer, Fact> facts = new HashMap<>();
            for (int i = 0; i < exprs.size(); i++) {
                if (Predicates.bare(exprs.get(i)) instanceof Column column && outer.containsKey(column)) {
                    facts.put(i, outer.get(column));
                }
            }
            return facts;
        }
    }

    /** Adds what the conditions and the item's own rows say, and follows equalities until nothing is new. */
    private Map<Column, Fact> close(Map<Column, Fact> given, @Nullable From from, List<Expr> where) {
        Map<Column, Fact> facts = new HashMap<>(given);
        List<Expr> conditions = Predicates.withCommonTerms(
                from == null ? where : LocatedFrom.concat(where, Predicates.holdingIn(from)));
        conditions.forEach(condition -> stated(condition).forEach((column, fact) -> add(facts, column, fact)));
        List<Predicates.Equality> equalities = Predicates.equalities(conditions);
        if (from != null) {
            guaranteed(from, facts);
        }
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Predicates.Equality equality : equalities) {
                if (equality.left() instanceof Column left
                        && equality.right() instanceof Column right
                        && facts.containsKey(left)) {
                    changed |= add(facts, right, facts.get(left));
                }
            }
        }
        return facts;
    }

    private void guaranteed(From from, Map<Column, Fact> facts) {
        if (from instanceof From.Table table) {
            // Reading the policies costs a few queries.
            table.key()
                    .filter(key -> !facts.containsKey(key))
                    .ifPresent(key -> policies.of(table).ifPresent(fact -> add(facts, key, fact)));
        } else if (from instanceof From.Derived derived) {
            for (int i = 0; i < derived.columns().size(); i++) {
                Column column = derived.columns().get(i);
                if (!guarantees.containsKey(column)) {
                    guarantees.put(column, Optional.ofNullable(about(derived.query(), i)));
                }
                guarantees.getOrDefault(column, Optional.empty()).ifPresent(fact -> add(facts, column, fact));
            }
        } else if (from instanceof From.Join join && join.type() != From.Join.Type.FULL) {
            guaranteed(join.left(), facts);
            if (join.type() == From.Join.Type.INNER) {
                guaranteed(join.right(), facts);
            }
        }
    }

    /** What one condition says outright. */
    private Map<Column, Fact> stated(Expr condition) {
        Map<Column, Fact> facts = new HashMap<>();
        for (Predicates.Equality equality : Predicates.equalities(List.of(condition))) {
            if (equality.left() instanceof Column column) {
                Optional.ofNullable(constant(equality.right())).ifPresent(fact -> facts.put(column, fact));
            }
        }
        if (condition instanceof Expr.Binary(String operator, Expr left, Expr array)
                && operator.equals("= ANY")
                && Predicates.bare(left) instanceof Column column) {
            Optional.ofNullable(elements(array)).ifPresent(fact -> facts.put(column, fact));
        }
        List<List<Expr>> arms = Predicates.arms(condition);
        if (!arms.isEmpty() && arms.size() <= MOST_VALUES) {
            List<Map<Column, Fact>> each =
                    arms.stream().map(arm -> close(Map.of(), null, arm)).toList();
            for (Column column : each.getFirst().keySet()) {
                Optional.ofNullable(union(each.stream()
                                .map(arm -> Optional.ofNullable(arm.get(column)))
                                .toList()))
                        .ifPresent(fact -> facts.put(column, fact));
            }
        }
        return facts;
    }

    private @Nullable Fact elements(Expr array) {
        Expr list = array instanceof Expr.Cast(Expr.Array inner, String type) && type.equals("text[]") ? inner : array;
        if (list instanceof Expr.Array(List<Expr> elements)
                && elements.stream().noneMatch(Expr.Array.class::isInstance)) {
            Fact fact = elements.isEmpty() || elements.size() > MOST_VALUES
                    ? null
                    : union(elements.stream()
                            .map(element -> Optional.ofNullable(constant(element)))
                            .toList());
            return fact == null || list.equals(array) || fact.type().equals(KeyType.TEXT) ? fact : null;
        }
        KeyType type = Contents.of(array).isConstant() ? KeyValues.typeOfElements(array, types) : null;
        return type == null ? null : new Fact(type, List.of(), List.of(array));
    }

    @Nullable
    Fact constant(Expr expr) {
        KeyType type = Contents.of(expr).isConstant() ? KeyValues.typeOf(expr, types) : null;
        return type == null ? null : new Fact(type, List.of(expr), List.of());
    }

    static @Nullable Fact union(List<Optional<Fact>> facts) {
        List<Expr> values = new ArrayList<>();
        List<Expr> arrays = new ArrayList<>();
        List<Expr> unless = null;
        for (Optional<Fact> fact : facts) {
            if (fact.isEmpty()
                    || !fact.get().type().equals(facts.getFirst().orElseThrow().type())) {
                return null;
            }
            values.addAll(fact.get().values());
            arrays.addAll(fact.get().arrays());
            List<Expr> own = fact.get().unless();
            if (own != null) {
                unless = unless == null ? own : LocatedFrom.concat(unless, own);
            }
        }
        return new Fact(facts.getFirst().orElseThrow().type(), values, arrays, unless);
    }

    /** Keeps the fact if it is the narrowest so far, and if equal values of the column hash as the constants do. */
    private boolean add(Map<Column, Fact> facts, Column column, Fact fact) {
        Fact known = facts.get(column);
        if ((known != null && !fact.isBetterThan(known))
                || !types.of(column, leaves.get(column.alias()))
                        .map(ValueType::keyType)
                        .equals(Optional.of(fact.type()))) {
            return false;
        }
        facts.put(column, fact);
        return true;
    }
}
