package io.howdah.sql.canonical;

import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.canonical.Scope.Binding;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Expr.Column.Form;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses a FROM clause, and binds its names in the block's scope. Views become the queries that they stand for. */
final class FromParser {
    private static final Routine COALESCE = Routine.scalar("COALESCE");
    /** Keeps a join's repeated column name apart. No name holds a NUL. */
    private static final String REPEATED = "\0";

    private final Source source;
    private final Tokens tokens;
    private final Scope scope;

    private record Item(From from, Binding binding) {}

    FromParser(Source source, Scope scope) {
        this.source = source;
        this.tokens = source.tokens();
        this.scope = scope;
    }

    /** Null if the clause is absent. */
    @Nullable
    From parse(int from, int to) {
        From all = null;
        for (Tokens.Range range : tokens.split(from, to)) {
            all = From.cross(all, item(range.from(), range.to()).from());
        }
        return all;
    }

    private Item item(int start, int to) {
        int from = tokens.is(start, "LATERAL") ? start + 1 : start;
        if (source.opensQuery(from)) {
            int alias = tokens.skip(from);
            QueryParser.Parsed parsed = new QueryParser(source, scope).parse(from + 1, alias - 1);
            return derived(parsed.query(), tokens.name(alias), renamed(parsed.names(), alias + 1, to), parsed.names());
        }
        if (tokens.is(from, "(")) {
            int alias = tokens.skip(from);
            // PostgreSQL sometimes doubles the brackets of a join that has an alias.
            Item join = tokens.skip(from + 1) == alias - 1 ? item(from + 1, alias - 1) : join(from + 1, alias - 1);
            return alias < to ? aliased(join, alias, to) : join;
        }
        int name = tokens.is(from, "ONLY") ? from + 1 : from;
        int nameEnd = tokens.is(name + 1, ".") ? name + 3 : name + 1;
        boolean keyword = Character.isUpperCase(tokens.text(name).charAt(0));
        return keyword || tokens.is(nameEnd, "(") ? function(from, to) : relation(name, nameEnd, to, name > from);
    }

    private Item relation(int name, int nameEnd, int end, boolean only) {
        int to = tokens.find(nameEnd, end, "TABLESAMPLE");
        String alias = tokens.name(nameEnd < to ? nameEnd : nameEnd - 1);
        boolean qualified = nameEnd > name + 1;
        Optional<Scope.CteBinding> cte = qualified ? Optional.empty() : scope.cte(tokens.name(name));
        if (cte.isPresent()) {
            return cte(cte.get(), alias, renamed(cte.get().columns(), nameEnd + 1, to));
        }
        Relation relation = source.relation(name, nameEnd);
        List<String> ownNames =
                relation.attributes().stream().map(Relation.Attribute::name).toList();
        List<String> names = renamed(ownNames, nameEnd + 1, to);
        // The method's name is followed by a space, so it does not read as a call.
        Expr sample = to < end ? new ExpressionParser(source, scope).phrase(to + 1, end) : null;
        if (relation.view() != null) {
            Query query = QueryParser.view(source, relation);
            // Only a materialized view can be sampled, and it stands for one table.
            if (sample != null && query instanceof Query.Select all && all.from() instanceof From.Table rows) {
                query = all.withSource(new From.Table(rows.relation(), rows.alias(), false, sample), List.of());
            }
            From.Derived view = source.aliases()
                    .derive(query, alias, ownNames, relation.view().securityBarrier())
                    .asView(relation.view());
            return bound(
                    alias,
                    view,
                    new Binding(view.alias(), zip(names, view.columns()), WholeRows.ofView(view, relation), null));
        }

        From.Table table = new From.Table(relation, source.aliases().fresh(alias), only, sample);
        return bound(alias, table, binding(table, names));
    }

    static Binding binding(From.Table table, List<String> names) {
        List<Column> columns =
                table.relation().attributes().stream().map(table::column).toList();
        return binding(table.alias(), names, columns, name -> systemColumn(table, name));
    }

    private static Expr systemColumn(From.Table table, String name) {
        if (table.relation().isForeign() && !name.equals("tableoid")) {
            if (!name.equals(ForeignTable.SERVER_COLUMN)) {
                throw SqlError.unsupported(
                        "a foreign table has no system column \"" + name + "\"",
                        "Read it through a view on each segment.");
            }
            return Column.of(table.alias(), Form.FOREIGN_SERVER);
        }
        boolean sharded = table.relation().isSharded();
        if (sharded && name.equals("ctid")) {
            return Column.of(table.alias(), Form.ROW_ID);
        }
        if (name.equals("tableoid") && !(table.relation().placement() instanceof Placement.Local)) {
            return new Expr.CatalogOnly(
                    new Expr.Cast(Column.of(table.alias(), Form.TABLE_NAME), "oid"), Routine.Place.CATALOG);
        }
        return new Column(table.alias(), name, null);
    }

    private Item cte(Scope.CteBinding cte, String alias, List<String> names) {
        if (cte.inline() != null) {
            return derived(cte.inline().query(), alias, names, cte.columns());
        }
        String fresh = source.aliases().fresh(alias);
        int own = cte.columns().size();
        List<Column> columns = Stream.concat(names.stream().limit(own), cte.added().stream())
                .map(name -> new Column(fresh, name, null))
                .toList();
        From.CteReference reference = new From.CteReference(cte.name(), fresh, columns.subList(0, own));
        List<String> all = Stream.concat(names.stream(), cte.added().stream().skip(names.size() - own))
                .toList();
        return bound(alias, reference, binding(reference, all, cte.columns(), columns));
    }

    private Item derived(Query query, String alias, List<String> names, List<String> own) {
        From.Derived derived = source.aliases().derive(query, alias, names, false);
        return bound(alias, derived, binding(derived, names, own, derived.columns()));
    }

    private static Binding binding(From.Named item, List<String> names, List<String> own, List<Column> columns) {
        List<String> fields = WholeRows.fieldNames(names, own);
        return fields.equals(names)
                ? binding(item.alias(), names, columns, null)
                : new Binding(item.alias(), zip(names, columns), WholeRows.built(item, fields, columns), null);
    }

    private Item function(int from, int to) {
        if (tokens.isAny(from, "JSON_TABLE", "XMLTABLE") && tokens.skip(from + 1) == to) {
            return function(from, to, tokens.text(from).toLowerCase(Locale.ROOT), to, to);
        }
        // The alias is last, or just before the last bracket.
        int last = from;
        while (tokens.skip(last) < to) {
            last = tokens.skip(last);
        }
        int alias = tokens.is(last, "(") ? last - 1 : last;
        return function(from, alias, tokens.name(alias), alias + 1, to);
    }

    private Item function(int from, int callEnd, String alias, int list, int to) {
        Expr call = new ExpressionParser(source, scope).phrase(from, callEnd);
        String fresh = source.aliases().fresh(alias);
        List<String> names = list < to ? source.names(list) : List.of();
        List<Column> columns =
                names.stream().map(name -> new Column(fresh, name, null)).toList();
        return bound(
                alias,
                new From.Function(call, fresh, list < to ? tokens.text(list, to) : ""),
                binding(fresh, names, columns, names.isEmpty() ? name -> new Column(fresh, name, null) : null));
    }

    private Item join(int from, int to) {
        int keyword = source.first(from, to, "JOIN", "CROSS JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
        if (keyword == to) {
            throw source.unknownSyntax(from);
        }
        String kind = tokens.text(keyword);
        int condition = source.first(keyword, to, "ON", "USING");
        Item left = item(from, keyword);
        Item right = item(keyword + (kind.equals("JOIN") ? 1 : 2), condition);
        SequencedMap<String, Expr> columns = new LinkedHashMap<>();
        List<Expr> on = tokens.is(condition, "USING")
                ? using(condition + 1, kind, left.binding(), right.binding(), columns)
                : new ExpressionParser(source, scope).conditions(condition + 1, to);
        if (tokens.is(condition, "USING") && tokens.is(tokens.skip(condition + 1), "AS")) {
            scope.bind(tokens.name(to - 1), joined(new LinkedHashMap<>(columns), null));
            scope.noteMergedWithAlias(columns.keySet());
        }
        // Sides may share a name. That is no clash while nothing uses it, and canonical SQL renames one if anything
        // does.
        for (Binding side : List.of(left.binding(), right.binding())) {
            List<String> merged = tokens.is(condition, "USING") ? source.names(condition + 1) : List.of();
            side.columns().forEach((name, value) -> {
                if (!merged.contains(name)) {
                    columns.put(columns.containsKey(name) ? name + REPEATED + columns.size() : name, value);
                }
            });
        }
        From.Join join = switch (kind) {
            case "LEFT" -> new From.Join(From.Join.Type.LEFT, left.from(), right.from(), on);
            case "RIGHT" -> new From.Join(From.Join.Type.LEFT, right.from(), left.from(), on);
            case "FULL" -> new From.Join(From.Join.Type.FULL, left.from(), right.from(), on);
            default -> new From.Join(From.Join.Type.INNER, left.from(), right.from(), on);
        };
        Binding open = left.binding().columns().isEmpty() ? left.binding() : right.binding();
        return new Item(join, joined(columns, open.others()));
    }

    /** Turns USING into equalities, and adds the columns that it merges. */
    private List<Expr> using(int list, String kind, Binding left, Binding right, SequencedMap<String, Expr> merged) {
        List<Expr> on = new ArrayList<>();
        for (String name : source.names(list)) {
            Expr first = left.column(name).orElseThrow(() -> source.unknownSyntax(list));
            Expr second = right.column(name).orElseThrow(() -> source.unknownSyntax(list));
            on.add(new Expr.Binary("=", first, second));
            // An inner join shows the side that needs no cast, so beside an integer a numeric keeps its digits.
            boolean fromRight = kind.equals("RIGHT") || (kind.equals("JOIN") && isInteger(first) && !isInteger(second));
            Expr kept = fromRight ? second : first;
            boolean sameType = first instanceof Column a
                    && second instanceof Column b
                    && a.type() != null
                    && a.type().equals(b.type());
            // COALESCE also gives the merged column the type that the sides have in common.
            Expr value =
                    sameType && !kind.equals("FULL") ? kept : new Expr.Call(COALESCE, kept, fromRight ? first : second);
            merged.put(name, value);
            scope.bindBare(name, value);
        }
        return on;
    }

    private static boolean isInteger(Expr value) {
        return value instanceof Column column
                && column.type() != null
                && KeyType.INTEGER.equals(column.type().keyType());
    }

    private Item aliased(Item join, int alias, int to) {
        Binding inner = join.binding();
        List<String> names = renamed(List.copyOf(inner.columns().keySet()), alias + 1, to);
        List<Expr> values = List.copyOf(inner.columns().values());
        List<String> own = inner.columns().keySet().stream()
                .map(name -> name.split(REPEATED, -1)[0])
                .toList();
        Binding binding = new Binding(
                "",
                zip(names, values),
                WholeRows.built(join.from(), WholeRows.fieldNames(names, own), values),
                inner.others());
        return bound(tokens.name(alias), join.from(), binding);
    }

    /** A join has no row of its own to refer to, so its whole row is built from its columns. */
    private static Binding joined(SequencedMap<String, Expr> columns, @Nullable Function<String, Expr> others) {
        return new Binding("", columns, row(columns), others);
    }

    static Expr row(SequencedMap<String, Expr> columns) {
        return Expr.of(
                "(SELECT howdah_row FROM (SELECT ?) AS howdah_row(?))",
                Expr.commas(List.copyOf(columns.values())),
                new Expr.Text(Quote.names(columns.keySet())));
    }

    /** The item's own names, with the first replaced by those in the list at this place, if there is one. */
    private List<String> renamed(List<String> own, int list, int to) {
        List<String> names = new ArrayList<>(list < to ? source.names(list) : List.of());
        names.addAll(own.subList(Math.min(names.size(), own.size()), own.size()));
        return names;
    }

    private static Binding binding(
            String alias, List<String> names, List<Column> columns, @Nullable Function<String, Expr> others) {
        return new Binding(alias, zip(names, columns), Column.of(alias, Form.WHOLE_ROW), others);
    }

    static SequencedMap<String, Expr> zip(List<String> names, List<? extends Expr> values) {
        SequencedMap<String, Expr> columns = new LinkedHashMap<>();
        for (int i = 0; i < Math.min(names.size(), values.size()); i++) {
            columns.put(names.get(i), values.get(i));
        }
        return columns;
    }

    private Item bound(String alias, From from, Binding binding) {
        scope.bind(alias, binding);
        return new Item(from, binding);
    }
}
