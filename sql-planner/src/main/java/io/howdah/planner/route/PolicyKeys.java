package io.howdah.planner.route;

import io.howdah.model.KeyType;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.Catalog;
import io.howdah.planner.PlannerOptions.Caller;
import io.howdah.planner.route.KeyFacts.Fact;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Write;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the keys to which row security keeps a table, as {@code USING (tenant = current_setting('app.tenant')::bigint)} does.
 * The worker still enforces the policies. So these values only choose it, and must be those that it would compute.
 */
public final class PolicyKeys {
    private static final Set<String> ROLE = Set.of("CURRENT_USER", "CURRENT_ROLE", "USER", "SESSION_USER");

    /** Their text names one value, so {@code key::text = x} holds only where the key is {@code x}. */
    private static final Map<KeyType, String> READ_BACK = Map.of(KeyType.INTEGER, "bigint", KeyType.UUID, "uuid");

    private final Catalog catalog;
    private final ExpressionTypes types;
    private final Contents statement;
    private final boolean usable;
    private final Map<String, Optional<Fact>> found = new HashMap<>();

    /** @param stepped whether the coordinator fires the statement's triggers */
    public PolicyKeys(Contents statement, Catalog catalog, ExpressionTypes types, Caller caller, boolean stepped) {
        this.catalog = catalog;
        this.types = types;
        this.statement = statement;
        boolean mayChangeSettings = statement.has(Place.CATALOG_VOLATILE)
                || statement.has(Place.SHARD_LOCAL)
                || (stepped
                        && statement.writes().stream()
                                .anyMatch(write -> write.target().relation().hasTriggers()));
        // The action of a foreign key is not subject to policies.
        this.usable = !mayChangeSettings && caller != Caller.FOREIGN_KEY;
    }

    Optional<Fact> of(From.Table table) {
        Relation relation = table.relation();
        return usable && relation.access().isFiltered() && relation.key().isPresent() && !relation.policiesWrite()
                ? found.computeIfAbsent(
                        table.alias(),
                        alias -> operation(alias)
                                .flatMap(operation -> catalog.policies(relation, operation))
                                .flatMap(this::ofQuery))
                : Optional.empty();
    }

    /** The one whose policies are sure to filter the table. Those for SELECT filter a write only if it reads a column. */
    private Optional<Operation> operation(String alias) {
        Write write = statement.writes().stream()
                .filter(each -> each.target().table().alias().equals(alias))
                .findFirst()
                .orElse(null);
        return switch (write) {
            case null -> Optional.of(Operation.SELECT);
            case Write.Insert insert -> Optional.empty();
            case Write.Change change -> Optional.of(change.operations().getFirst());
            // The other policies raise errors there, and hide nothing. A condition that has the source is not a view's.
            case Write.Merge merge ->
                Optional.of(Operation.SELECT)
                        .filter(select -> Predicates.equalities(merge.on()).stream()
                                .anyMatch(equality -> equality.left() instanceof Column column
                                        && column.alias().equals(alias)
                                        && Predicates.isOver(equality.right(), Contents.aliases(merge.source()))));
        };
    }

    private Optional<Fact> ofQuery(String canonical) {
        Query.Select select;
        try {
            select = (Query.Select) StatementParser.parse(canonical, catalog, new Aliases());
        } catch (SqlError e) {
            if (e.is(SqlState.FEATURE_NOT_SUPPORTED) || e.is(SqlState.INSUFFICIENT_PRIVILEGE)) {
                return Optional.empty();
            }
            throw e;
        }
        return select.from() instanceof From.Table table
                ? table.key()
                        .flatMap(key -> ofCondition(new Portable().expr(Expr.all(select.where())), key))
                        .filter(fact -> fact.size() > 0)
                : Optional.empty();
    }

    private Optional<Fact> ofCondition(Expr condition, Column key) {
        KeyType type = Objects.requireNonNull(Objects.requireNonNull(key.type()).keyType());
        if (Contents.of(condition).isConstant()) {
            // Such as a policy for administrators. While it holds, any row may pass.
            return Optional.of(new Fact(type, List.of(), List.of(), List.of(condition)));
        }
        if (condition instanceof Expr.Junction(Expr.Connective connective, List<Expr> terms)) {
            List<Optional<Fact>> each =
                    terms.stream().map(term -> ofCondition(term, key)).toList();
            return connective == Expr.Connective.OR
                    ? Optional.ofNullable(KeyFacts.union(each))
                    : each.stream()
                            .flatMap(Optional::stream)
                            .min(Comparator.comparing((Fact fact) -> fact.size() == 0)
                                    .thenComparingInt(fact -> Objects.requireNonNull(fact.unless())
                                            .size())
                                    .thenComparingInt(Fact::size));
        }
        if (condition instanceof Expr.Binary(String operator, Expr left, Expr right)) {
            if (operator.equals("=")) {
                return ofValue(left, right, key, type, false).or(() -> ofValue(right, left, key, type, false));
            }
            return operator.equals("= ANY") ? ofValue(left, right, key, type, true) : Optional.empty();
        }
        return Optional.empty();
    }

    private Optional<Fact> ofValue(Expr side, Expr given, Column key, KeyType type, boolean array) {
        boolean asText = side instanceof Expr.Cast(Expr inner, String to)
                && to.equals("text")
                && Predicates.bare(inner).equals(key)
                && READ_BACK.containsKey(type);
        if (!Contents.of(given).isConstant()
                || !(asText || Predicates.bare(side).equals(key))) {
            return Optional.empty();
        }
        Expr value = given;
        if (asText) {
            value = new Expr.Cast(given, READ_BACK.get(type) + (array ? "[]" : ""));
        } else if (given instanceof Expr.Text(String word) && ROLE.contains(word)) {
            value = new Expr.Cast(given, "text");
        }
        if (!type.equals(array ? KeyValues.typeOfElements(value, types) : KeyValues.typeOf(value, types))) {
            return Optional.empty();
        }
        return Optional.of(
                array
                        ? new Fact(type, List.of(), List.of(value), List.of())
                        : new Fact(type, List.of(value), List.of(), List.of()));
    }

    /** Makes constants of just those expressions that the catalog and the workers agree on. */
    private final class Portable extends Rewriter {
        @Override
        public Expr expr(Expr original) {
            Expr expr = super.expr(Predicates.withoutSubquery(original));
            if (expr instanceof Expr.CatalogOnly(Expr.Text word, Place reach) && ROLE.contains(word.sql())) {
                return word;
            }
            if (!(expr instanceof Expr.Call call) || call.routine().kind() != Routine.Kind.SCALAR) {
                return expr;
            }
            boolean builtIn = !call.routine().sql().contains(".");
            if (builtIn ? SettingCalls.settingOf(call).isPresent() : catalog.needsOnlySettings(call.routine())) {
                return new Expr.Call(
                        Routine.scalar(call.routine().sql()), call.arguments().toArray(Expr[]::new));
            }
            // IMMUTABLE is only a claim.
            return builtIn ? call : new Expr.CatalogOnly(call, Place.CATALOG);
        }
    }
}
