package io.howdah.sql.canonical;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.canonical.Scope.Binding;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Attribute;
import io.howdah.sql.tree.Relation.CheckOption;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The table that a write goes to, through any simple views.
 *
 * @param binding the named relation's columns, as expressions over the table's
 * @param filters the views' conditions
 * @param defaults the defaults that views give to the table's columns
 */
record WriteTarget(
        From.Table table,
        Binding binding,
        List<Expr> filters,
        boolean barrier,
        List<Write.Check> checks,
        Map<String, String> defaults) {

    static WriteTarget resolve(Source source, Relation relation, String alias, boolean only, Operation operation) {
        return resolve(source, relation, alias, only, operation, false);
    }

    private static WriteTarget resolve(
            Source source, Relation relation, String alias, boolean only, Operation operation, boolean cascaded) {
        List<String> names = relation.attributes().stream().map(Attribute::name).toList();
        Relation.View view = relation.view();
        if (view == null || view.hasRules() || view.instead().contains(operation)) {
            From.Table table = new From.Table(relation, source.aliases().fresh(alias), only, null);
            return new WriteTarget(table, FromParser.binding(table, names), List.of(), false, List.of(), Map.of());
        }
        // PostgreSQL has accepted the statement, so the view is SELECT columns FROM one relation WHERE conditions.
        Source definition = source.definitionOf(relation);
        var tokens = definition.tokens();
        int end = definition.first(0, tokens.size(), "ORDER BY");
        int where = tokens.find(0, end, "WHERE");
        int from = tokens.find(0, where, "FROM");
        int name = from + (tokens.is(from + 1, "ONLY") ? 2 : 1);
        int nameEnd = tokens.is(name + 1, ".") ? name + 3 : name + 1;
        Relation base = definition.relation(name, nameEnd);
        WriteTarget inner = resolve(
                source,
                base,
                alias,
                name > from + 1,
                operation,
                cascaded || view.checkOption() == CheckOption.CASCADED);

        Scope scope = new Scope(null);
        scope.bind(
                tokens.name(nameEnd < where ? nameEnd : nameEnd - 1),
                inner.renamed(nameEnd < where ? definition.names(nameEnd + 1) : List.of()));
        List<Expr> outputs = new QueryParser(definition, scope).outputs(1, from, new ArrayList<>());
        List<Expr> conditions = new ExpressionParser(definition, scope).conditions(where + 1, end);

        List<Expr> filters = new ArrayList<>(inner.filters);
        filters.addAll(inner.guarded(conditions));
        List<Write.Check> checks = new ArrayList<>(inner.checks);
        if (!conditions.isEmpty() && (cascaded || view.checkOption() != CheckOption.NONE)) {
            checks.add(new Write.Check(relation.name(), Expr.all(conditions)));
        }
        Map<String, String> defaults = new HashMap<>(inner.defaults);
        for (int i = 0; i < names.size(); i++) {
            String own = relation.attributes().get(i).defaultSql();
            if (own != null && outputs.get(i) instanceof Column column) {
                defaults.put(column.name(), own);
            }
        }
        var columns = FromParser.zip(names, outputs);
        Binding binding = new Binding(inner.table.alias(), columns, FromParser.row(columns), null);
        return new WriteTarget(
                inner.table, binding, filters, inner.barrier || view.securityBarrier(), checks, defaults);
    }

    /** Null unless the write ends at a view's INSTEAD OF triggers. */
    From.@Nullable Derived viewRows(Source source) {
        Relation relation = table.relation();
        Relation.View view = relation.view();
        return view == null || view.hasRules()
                ? null
                : new From.Derived(
                        QueryParser.view(source, relation),
                        table.alias(),
                        relation.attributes().stream().map(table::column).toList(),
                        view.securityBarrier(),
                        view);
    }

    private Binding renamed(List<String> names) {
        return names.isEmpty()
                ? binding
                : new Binding(
                        binding.alias(),
                        FromParser.zip(names, List.copyOf(binding.columns().values())),
                        binding.wholeRow(),
                        binding.others());
    }

    /** Keeps conditions that could reveal a row from being evaluated on those that a security barrier hides. */
    List<Expr> guarded(List<Expr> conditions) {
        return conditions.stream()
                .map(condition -> !barrier || revealsNothing(condition)
                        ? condition
                        : Expr.of("CASE WHEN ? THEN ? END", Expr.all(filters), condition))
                .toList();
    }

    private static boolean revealsNothing(Expr condition) {
        return condition instanceof Expr.Binary(String operator, Column column, Expr value)
                && operator.equals("=")
                && (value instanceof Column || Contents.of(value).isConstant());
    }

    /** The columns of another version of the row, such as the one that RETURNING calls old. */
    Binding version(String alias) {
        Rewriter renaming = Rewriter.renaming(Set.of(table.alias()), alias);
        Function<String, Expr> others = binding.others();
        return new Binding(
                alias,
                FromParser.zip(
                        List.copyOf(binding.columns().keySet()),
                        renaming.exprs(List.copyOf(binding.columns().values()))),
                renaming.expr(binding.wholeRow()),
                others == null ? null : name -> renaming.expr(others.apply(name)));
    }

    /** The table's column that a name in the statement stands for. */
    Attribute attribute(String name) {
        return binding.column(name)
                .flatMap(value ->
                        value instanceof Column column ? table.relation().attribute(column.name()) : Optional.empty())
                .orElseThrow(() -> new SqlError(
                        SqlState.SERIALIZATION_FAILURE, "the table changed while the statement was planned"));
    }

    /** What DEFAULT means for the column. */
    Expr defaultOf(Attribute attribute, Source source) {
        String sql =
                defaults.getOrDefault(attribute.name(), Objects.requireNonNullElse(attribute.defaultSql(), "NULL"));
        Source text = source.of(sql);
        return new ExpressionParser(text, new Scope(null))
                .parse(0, text.tokens().size());
    }

    /** Whether leaving the column out of an INSERT on a worker would not give it the right value. */
    boolean needsDefault(Attribute attribute, Source source) {
        if (attribute.generated()) {
            return false;
        }
        Relation relation = table.relation();
        return defaults.containsKey(attribute.name())
                || relation.key().filter(attribute::equals).isPresent()
                || (relation.isSharded()
                        && Contents.of(defaultOf(attribute, source)).needsCatalog());
    }
}
