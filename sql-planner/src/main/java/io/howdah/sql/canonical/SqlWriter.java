package io.howdah.sql.canonical;

import static io.howdah.model.Quote.name;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Template;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes trees back as SQL. */
public final class SqlWriter {
    private static final String SERVER = "(SELECT worker FROM howdah.identity)";

    private final List<Template.Part> parts = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    /** The columns of each input; null if moved items are written out in place. */
    private final @Nullable Map<Integer, List<Column>> inputs;

    /** The input that has each alias's columns. An expression that is used twice may have moved twice. */
    private Map<String, Integer> inputOf = new HashMap<>();

    private SqlWriter(@Nullable Map<Integer, List<Column>> inputs) {
        this.inputs = inputs;
        if (inputs != null) {
            inputs.forEach((id, columns) -> columns.forEach(column -> inputOf.put(column.alias(), id)));
        }
    }

    /** The statement as one PostgreSQL with all the rows would run it. */
    public static Template whole(Statement statement) {
        return new SqlWriter(null).statement(statement).finish();
    }

    public static Template whole(Expr expr) {
        return new SqlWriter(null).expr(expr).finish();
    }

    /** One stage's statement, in which each moved item is an input with the given columns. */
    public static Template stage(Statement statement, Map<Integer, List<Column>> inputs) {
        return new SqlWriter(inputs).statement(statement).finish();
    }

    private Template finish() {
        flush();
        return new Template(parts);
    }

    private SqlWriter statement(Statement statement) {
        switch (statement) {
            case Query query -> query(query);
            case Write write -> new WriteWriter(this).write(write);
            case Statement.WriteWith with -> ctes(with.ctes(), with.recursive()).statement(with.write());
        }
        return this;
    }

    SqlWriter query(Query query) {
        switch (query) {
            case Select select -> select(select);
            case Query.SetOperation(String operator, List<Query> arms) ->
                list(arms, " " + operator + " ", arm -> add("(").query(arm).add(")"));
            case Query.Values(List<List<Expr>> rows) ->
                add("VALUES ").list(rows, ", ", row -> add("(").exprs(row).add(")"));
            case Query.With with -> {
                ctes(with.ctes(), with.recursive());
                // A query takes only one WITH.
                boolean nested = with.body() instanceof Query.With;
                add(nested ? "SELECT * FROM (" : "").query(with.body()).add(nested ? ") AS howdah_body" : "");
            }
        }
        return this;
    }

    private SqlWriter ctes(List<Query.Cte> ctes, boolean recursive) {
        add(recursive ? "WITH RECURSIVE " : "WITH ");
        return list(
                        ctes,
                        ", ",
                        cte -> alias(cte.name(), cte.columns())
                                .add(" AS MATERIALIZED (")
                                .statement(cte.body())
                                .add(") " + cte.clauses()))
                .add(" ");
    }

    private void select(Select select) {
        Map<String, Integer> outer = inputOf;
        if (select.from() != null && !outer.isEmpty()) {
            inputOf = new HashMap<>(outer);
            bind(select.from());
        }
        block(select);
        inputOf = outer;
    }

    private void bind(From from) {
        switch (from) {
            case From.Join join -> List.of(join.left(), join.right()).forEach(this::bind);
            case From.Moved moved -> Contents.aliases(moved).forEach(alias -> inputOf.put(alias, moved.id()));
            case From.Named named -> inputOf.remove(named.alias());
        }
    }

    private String reference(Column column) {
        Integer id = inputOf.get(column.alias());
        int position = inputs == null || id == null
                ? -1
                : inputs.getOrDefault(id, List.of()).indexOf(column);
        return id == null || position < 0 ? column(column) : inputAlias(id) + ".c" + (position + 1);
    }

    private void block(Select select) {
        Finish finish = select.finish();
        add("SELECT ");
        if (finish.distinctOn() != null) {
            add("DISTINCT ");
            if (!finish.distinctOn().isEmpty()) {
                add("ON (").exprs(finish.distinctOn()).add(") ");
            }
        }
        exprs(select.outputs());
        if (select.from() != null) {
            add(" FROM ").list(listed(select.from()), ", ", this::from);
        }
        conditions(" WHERE ", select.where());
        Query.Grouping grouping = select.grouping();
        if (grouping != null && grouping.sets() != null) {
            add(" GROUP BY " + grouping.sets());
        } else if (grouping != null && (grouping.keys() > 0 || !select.hasOwnAggregate())) {
            // An empty grouping set keeps PostgreSQL from aggregating in parallel, and from pushing conditions down.
            add(grouping.keys() == 0 ? " GROUP BY ()" : " GROUP BY ");
            list(IntStream.rangeClosed(1, grouping.keys()).boxed().toList(), ", ", key -> add(key.toString()));
        }
        add(finish.order().isEmpty() ? "" : " ORDER BY ");
        list(
                finish.order(),
                ", ",
                key -> expr(key.value()).add(key.direction().isEmpty() ? "" : " " + key.direction()));
        if (finish.offset() != null) {
            add(" OFFSET ").expr(finish.offset());
        }
        if (finish.count() != null) {
            add(finish.withTies() ? " FETCH FIRST (" : " LIMIT ")
                    .expr(finish.count())
                    .add(finish.withTies() ? ") ROWS WITH TIES" : "");
        }
        select.locks()
                .forEach(lock -> add(" FOR " + lock.strength() + " OF " + name(lock.alias()) + " " + lock.waiting()));
    }

    /** A long cross join is written with commas, so that PostgreSQL may choose its order. */
    private static List<From> listed(From from) {
        List<From> items = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>();
        From.flatten(from, items, conditions);
        return items.size() > From.MOST_REORDERED && conditions.isEmpty() ? items : List.of(from);
    }

    /** FROM takes only calls, and the planner may have put a parameter in place of one such as {@code now()}. */
    private static Expr asCalls(Expr item) {
        return switch (item) {
            case Expr.Parameter value -> new Expr.Call(Routine.scalar("COALESCE"), value);
            case Expr.Phrase(List<Expr> parts) ->
                new Expr.Phrase(IntStream.range(0, parts.size())
                        .mapToObj(
                                i -> i == 0 || parts.get(i) instanceof Expr.Call ? asCalls(parts.get(i)) : parts.get(i))
                        .toList());
            // The parser takes the second word of ROWS FROM for the name of a function.
            case Expr.Call rows
            when rows.is("FROM") ->
                new Expr.Call(
                        rows.routine(),
                        rows.arguments().stream().map(SqlWriter::asCalls).toArray(Expr[]::new));
            default -> item;
        };
    }

    SqlWriter from(From from) {
        switch (from) {
            case From.Table table -> {
                table(table);
                if (table.sample() != null) {
                    add(" TABLESAMPLE ").expr(table.sample());
                }
            }
            case From.Derived derived -> {
                add(Contents.of(derived).isCorrelated() ? "LATERAL (" : "(");
                // OFFSET keeps PostgreSQL from moving filters in.
                add(derived.barrier() ? "SELECT * FROM (" : "").query(derived.query());
                add(derived.barrier() ? ") AS howdah_barrier OFFSET 0) AS " : ") AS ");
                alias(
                        derived.alias(),
                        derived.columns().stream().map(Column::name).toList());
            }
            case From.Function function ->
                expr(asCalls(function.call())).add(" AS " + name(function.alias()) + function.columnList());
            case From.CteReference reference ->
                add(name(reference.name()) + " AS ")
                        .alias(
                                reference.alias(),
                                reference.columns().stream().map(Column::name).toList());
            case From.Join join ->
                add("(").from(join.left())
                        .add(" " + join.type() + " JOIN ")
                        .from(join.right())
                        .add(" ON ")
                        .expr(Expr.all(join.on()))
                        .add(")");
            case From.Moved moved -> moved(moved);
        }
        return this;
    }

    SqlWriter table(From.Table table) {
        return add((table.only() ? "ONLY " : "") + table.relation().sql() + " AS " + name(table.alias()));
    }

    private void moved(From.Moved moved) {
        if (inputs != null) {
            add(new Template.Input(moved.id())).add(" AS " + inputAlias(moved.id()));
        } else if (moved.where().isEmpty()) {
            from(moved.source());
        } else {
            add("(").from(moved.source()).add(" JOIN (SELECT) AS " + inputAlias(moved.id()));
            conditions(" ON ", moved.where()).add(")");
        }
    }

    SqlWriter expr(Expr expr) {
        return switch (expr) {
            case Expr.Text(String sql) -> add(sql);
            case Column column -> add(reference(column));
            case Expr.Parameter(int number, String type) -> add(new Template.Parameter(number, type));
            case Expr.Ordinal(int index) -> add(Integer.toString(index + 1));
            case Expr.Cast(Expr value, String type) ->
                value instanceof Expr.Phrase || value instanceof Expr.CatalogOnly
                        ? add("(").expr(value).add(")::" + type)
                        : expr(value).add("::" + type);
            case Expr.Binary(String operator, Expr left, Expr right) -> {
                boolean overArray = operator.contains(" ");
                yield add("(").expr(left)
                        .add(" " + operator + (overArray ? " (" : " "))
                        .expr(right)
                        .add(overArray ? "))" : ")");
            }
            case Expr.Junction(Expr.Connective connective, List<Expr> terms) ->
                add("(").list(terms, " " + connective + " ", this::expr).add(")");
            case Expr.Array(List<Expr> elements) ->
                add("ARRAY[").exprs(elements).add("]");
            case Expr.CatalogOnly only -> expr(only.value());
            case Expr.Phrase(List<Expr> phrase) -> list(phrase, " ", this::expr);
            case Expr.Call call -> call(call);
            case Expr.SubLink link ->
                switch (link.kind()) {
                    case SCALAR -> add("(").query(link.query()).add(")");
                    case EXISTS -> add("(EXISTS (").query(link.query()).add("))");
                    case ARRAY -> add("ARRAY(").query(link.query()).add(")");
                    case QUANTIFIED ->
                        add("((")
                                .exprs(link.test())
                                .add(") " + link.operator() + " (")
                                .query(link.query())
                                .add("))");
                };
        };
    }

    private SqlWriter call(Expr.Call call) {
        add(call.routine().sql() + (call.distinct() ? "(DISTINCT " : "(")).exprs(call.arguments());
        if (call.order() != null) {
            add(call.withinGroup() ? ") WITHIN GROUP (ORDER BY " : " ORDER BY ").expr(call.order());
        }
        add(")");
        if (call.filter() != null) {
            add(" FILTER (WHERE ").expr(call.filter()).add(")");
        }
        Expr.Window window = call.window();
        if (window != null) {
            add(window.partition().isEmpty() ? " OVER (" : " OVER (PARTITION BY ");
            exprs(window.partition()).add(" ").expr(window.rest()).add(")");
        }
        return this;
    }

    private static String column(Column column) {
        String alias = name(column.alias());
        return switch (column.form()) {
            case PLAIN -> alias + "." + name(column.name());
            // Bare, it would expand to all columns in a list.
            case WHOLE_ROW -> "COALESCE(" + alias + ".*)";
            case ROW_ID -> "howdah.row_id(" + alias + ".ctid, " + SERVER + ")";
            case TABLE_NAME -> alias + ".tableoid::pg_catalog.regclass";
            case FOREIGN_SERVER -> "howdah." + ForeignTable.SERVER_COLUMN + "(" + alias + ".tableoid)";
            case SERVER -> SERVER;
            case TABLE_OID -> alias + ".tableoid::bigint";
            case TID -> alias + ".ctid";
        };
    }

    SqlWriter conditions(String keyword, List<Expr> conditions) {
        return conditions.isEmpty() ? this : add(keyword).list(conditions, " AND ", this::expr);
    }

    SqlWriter exprs(List<Expr> exprs) {
        return list(exprs, ", ", this::expr);
    }

    <T> SqlWriter list(List<T> items, String separator, Consumer<T> write) {
        for (int i = 0; i < items.size(); i++) {
            add(i == 0 ? "" : separator);
            write.accept(items.get(i));
        }
        return this;
    }

    private SqlWriter alias(String alias, List<String> columns) {
        add(name(alias));
        return columns.isEmpty()
                ? this
                : add("(").list(columns, ", ", column -> add(name(column))).add(")");
    }

    private static String inputAlias(int id) {
        return "howdah_input_" + id;
    }

    SqlWriter add(String sql) {
        text.append(sql);
        return this;
    }

    private SqlWriter add(Template.Part part) {
        flush();
        parts.add(part);
        return this;
    }

    private void flush() {
        parts.add(new Template.Text(text.toString()));
        text.setLength(0);
    }
}
