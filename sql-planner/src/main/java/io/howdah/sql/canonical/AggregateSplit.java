package io.howdah.sql.canonical;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Gives a block's aggregation a block of its own, so that what follows it is planned like any other SELECT.
 *
 * <pre>
 * SELECT k, sum(x) / 2 FROM t GROUP BY k HAVING count(*) > 1
 *   becomes
 * SELECT c1, c2 / 2 FROM (SELECT k, sum(x), count(*) FROM t GROUP BY 1) groups(c1, c2, c3) WHERE c3 > 1
 * </pre>
 */
final class AggregateSplit {
    private static final Routine ANY_VALUE = Routine.aggregate("any_value");

    private final Source source;
    private final Select select;
    private final Set<String> aliases;
    /** The keys, and then the aggregates. */
    private final List<Expr> outputs = new ArrayList<>();

    private String groupBy = "";
    private int common;
    private boolean hasSets;
    private boolean hasAggregate;

    AggregateSplit(Source source, Select select) {
        this.source = source;
        this.select = select;
        this.aliases = select.from() == null ? Set.of() : Contents.aliases(select.from());
    }

    void groupBy(int from, int to, Function<Tokens.Range, Expr> expressions) {
        boolean distinct = source.tokens().is(from, "DISTINCT");
        Map<Boolean, List<Tokens.Range>> items = source.tokens().split(distinct ? from + 1 : from, to).stream()
                .collect(Collectors.partitioningBy(this::isSet));
        String plain = items(items.getOrDefault(false, List.of()), expressions);
        common = outputs.size();
        String rest = items(items.getOrDefault(true, List.of()), expressions);
        hasSets = !rest.isEmpty();
        groupBy = (distinct ? "DISTINCT " : "") + plain + (plain.isEmpty() ? "" : ", ") + rest;
    }

    private int bracket(Tokens.Range item) {
        Tokens tokens = source.tokens();
        return item.from()
                + (tokens.isAny(item.from(), "ROLLUP", "CUBE") ? 1 : tokens.is(item.from() + 1, "SETS") ? 2 : 0);
    }

    private boolean isSet(Tokens.Range item) {
        int open = bracket(item);
        return open > item.from()
                || (source.tokens().is(open, "(")
                        && source.tokens().skip(open) == item.to()
                        && !source.opensQuery(open)
                        && source.inside(open).size() != 1);
    }

    private String items(List<Tokens.Range> items, Function<Tokens.Range, Expr> expressions) {
        return items.stream().map(item -> item(item, expressions)).collect(Collectors.joining(", "));
    }

    private String item(Tokens.Range item, Function<Tokens.Range, Expr> expressions) {
        if (isSet(item)) {
            int open = bracket(item);
            return source.tokens().text(item.from(), open) + "(" + items(source.inside(open), expressions) + ")";
        }
        Expr key = expressions.apply(item);
        if (key instanceof Expr.Cast(Expr.Text constant, String type)
                && select.outputs().contains(constant)) {
            key = constant;
        }
        Expr spelling = source.spelled(key);
        return Integer.toString(position(outputs.stream()
                        .filter(earlier -> source.spelled(earlier).equals(spelling))
                        .findFirst()
                        .orElse(key))
                + 1);
    }

    /**
     * @param unusedWindows an aggregate in one still makes the block a grouped one
     * @param grouped whether the block has GROUP BY or HAVING
     */
    Select apply(List<Expr> having, List<Expr> unusedWindows, boolean grouped) {
        int keys = outputs.size();
        String alias = source.aliases().fresh("groups");
        Substitution substitution = new Substitution(alias, keys);
        Select upper = substitution.ownExprs(select);
        List<Expr> where = substitution.exprs(having);
        substitution.exprs(unusedWindows);
        if (!grouped && !hasAggregate) {
            return select;
        }
        Select lower = new Select(outputs, select.from(), select.where())
                .withGrouping(new Query.Grouping(keys, common, hasSets && !"()".equals(groupBy) ? groupBy : null));
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            columns.add(column(alias, i));
        }
        return upper.withSource(new From.Derived(lower, alias, columns, false), where);
    }

    private int position(Expr output) {
        if (!outputs.contains(output)) {
            outputs.add(output);
        }
        return outputs.indexOf(output);
    }

    private Column column(String alias, int position) {
        return new Column(alias, "c" + (position + 1), outputs.get(position) instanceof Column key ? key.type() : null);
    }

    private final class Substitution extends Rewriter {
        private final String alias;
        private final List<Expr> keys;
        /** What to compare with in their place, if any has a subquery. */
        private final List<Expr> spellings;
        /** The aliases of the subqueries that the walk is inside. */
        private final Set<String> inner = new HashSet<>();

        private int depth;

        Substitution(String alias, int keys) {
            this.alias = alias;
            // A constant is the same with or without grouping, unless a grouping set makes it NULL.
            this.keys = outputs.subList(0, keys).stream()
                    .filter(key -> hasSets || !Contents.of(key).isConstant())
                    .toList();
            this.spellings = Contents.of(this.keys).hasSubLink()
                    ? this.keys.stream().map(source::spelled).toList()
                    : List.of();
        }

        private boolean varies(Contents key) {
            return key.uses(aliases) || key.isVolatile() || key.returnsSet();
        }

        @Override
        public Expr expr(Expr expr) {
            int key = spellings.isEmpty() ? keys.indexOf(expr) : spellings.indexOf(source.spelled(expr));
            if (key >= 0 && (isWhole(expr) || varies(Contents.of(expr)))) {
                return column(alias, position(keys.get(key)));
            }
            if (expr instanceof Expr.Call call && call.isAggregate() && belongsHere(call)) {
                hasAggregate = true;
                if (Contents.of(call).isVolatile() && !call.is("GROUPING")) {
                    // Each has calls of its own.
                    outputs.add(call);
                    return column(alias, outputs.size() - 1);
                }
                return column(alias, position(call.is("GROUPING") ? overKeys(call) : call));
            }
            if (expr instanceof Column column && aliases.contains(column.alias())) {
                // PostgreSQL allows it because it depends on a primary key, which moved rows do not have.
                return column(alias, position(new Expr.Call(ANY_VALUE, column)));
            }
            return super.expr(expr);
        }

        /** Inside GROUPING, PostgreSQL prints a column that USING merged as the columns that it comes from. */
        private Expr overKeys(Expr.Call grouping) {
            return new Expr.Call(
                    grouping.routine(),
                    grouping.arguments().stream().map(this::keyFor).toArray(Expr[]::new));
        }

        private Expr keyFor(Expr argument) {
            if (spellings.contains(source.spelled(argument))) {
                return keys.get(spellings.indexOf(source.spelled(argument)));
            }
            Set<Column> columns = Contents.of(argument).columns();
            List<Expr> merged = keys.stream()
                    .filter(key -> {
                        Contents contents = Contents.of(key);
                        return contents.columns().containsAll(columns)
                                && contents.calls().stream().anyMatch(call -> call.is("COALESCE"));
                    })
                    .toList();
            return keys.contains(argument) || merged.size() != 1 ? argument : merged.getFirst();
        }

        @SuppressWarnings("ReferenceEquality") // An equal constant inside a larger output is not the key.
        private boolean isWhole(Expr expr) {
            return depth == 0 && select.outputs().stream().anyMatch(output -> output == expr);
        }

        /** An aggregate belongs to the innermost block whose columns it uses. */
        private boolean belongsHere(Expr.Call call) {
            Contents contents = Contents.of(call);
            return contents.usesOuterColumns() ? contents.uses(aliases) && !contents.uses(inner) : depth == 0;
        }

        @Override
        public Query query(Query query) {
            if (query instanceof Select block && block.from() != null) {
                inner.addAll(Contents.aliases(block.from()));
            }
            depth++;
            Query rewritten = super.query(query);
            depth--;
            return rewritten;
        }
    }
}
