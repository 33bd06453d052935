package io.howdah.planner.rewrite;

import io.howdah.planner.plan.Measurement;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.ClusterFigure;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Fact;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.StandIn;
import io.howdah.sql.tree.StandIns;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the {@link StandIns} in a statement. The catalog's own answer stays for what is not distributed.
 *
 * <pre>
 * pg_table_size(x)   becomes   howdah.figure($3, x, pg_table_size(x))
 * c.reltuples        becomes   howdah.figure($4, c.oid, c.reltuples)
 * pg_policy p        becomes   (pg_policy p JOIN (SELECT) ON p.polname !~ '^howdah_')
 * pg_locks l         becomes   howdah.pg_locks($5) l
 * </pre>
 */
public final class UseStandIns extends Rewriter {
    private static final Routine FIGURE = new Routine("howdah.figure", Routine.Kind.SCALAR, Routine.Place.CATALOG);
    private static final Pattern PLACEHOLDER = Pattern.compile("@([$]|[a-z_]+)");

    private final SessionValues parameters;
    private final Map<String, From.Table> catalogs = new HashMap<>();
    private final List<Measurement> measurements = new ArrayList<>();
    private final Aliases aliases;
    private final boolean mayApply;
    private boolean replaced;

    public UseStandIns(Contents contents, SessionValues parameters, Aliases aliases) {
        this.aliases = aliases;
        this.parameters = parameters;
        contents.tables().stream()
                .filter(table -> !StandIns.of(table.relation()).isEmpty())
                .forEach(table -> catalogs.put(table.alias(), table));
        mayApply = !catalogs.isEmpty()
                || contents.calls().stream().anyMatch(call -> StandIns.of(call).isPresent());
    }

    public Statement apply(Statement statement) {
        // A column that nothing reads must not make the statement need the workers.
        return mayApply ? statement(PruneColumns.apply(statement)) : statement;
    }

    public boolean hasReplaced() {
        return replaced || !measurements.isEmpty();
    }

    public List<Measurement> measurements() {
        return List.copyOf(measurements);
    }

    /** A join filters the table and leaves it its system columns and its row type, which a subquery would not. */
    @Override
    public From from(From original) {
        From from = super.from(original);
        if (!(from instanceof From.Table table)) {
            return from;
        }
        List<Expr> conditions = new ArrayList<>();
        for (StandIn.OfCatalog standIn : StandIns.of(table.relation())) {
            switch (standIn) {
                case StandIn.Rows rows -> conditions.add(filled(rows.condition(), table, null));
                case StandIn.OwnRows(String name, Fact fact) -> {
                    Routine rows = new Routine("howdah." + name, Routine.Kind.SET_RETURNING, Routine.Place.CATALOG);
                    replaced = true;
                    Expr call = fact == null ? new Expr.Call(rows) : new Expr.Call(rows, measured(fact, null));
                    return new From.Function(call, table.alias(), "");
                }
                case StandIn.OfColumn column -> {}
            }
        }
        if (conditions.isEmpty()) {
            return table;
        }
        From.Derived oneRow = aliases.derive(new Query.Select(List.of(), null, List.of()), "howdah_shown");
        return new From.Join(From.Join.Type.INNER, table, oneRow, conditions);
    }

    @Override
    public Expr expr(Expr original) {
        Expr expr = super.expr(original);
        if (expr instanceof Expr.Call call) {
            return StandIns.of(call).map(standIn -> call(call, standIn)).orElse(call);
        }
        if (expr instanceof Column column && catalogs.containsKey(column.alias())) {
            From.Table catalog = Objects.requireNonNull(catalogs.get(column.alias()));
            return column.form() == Column.Form.WHOLE_ROW ? row(catalog, column) : column(catalog, column);
        }
        return expr;
    }

    private Expr call(Expr.Call call, StandIn.OfCalls standIn) {
        replaced = true;
        return switch (standIn) {
            case StandIn.FigureCall figure -> call(call, figure.figure());
            // COALESCE lets it stand in FROM too.
            case StandIn.FactCall value -> new Expr.Call(Routine.scalar("COALESCE"), measured(value.fact(), null));
            case StandIn.OwnCall(String name, Fact fact) -> {
                List<Expr> arguments = new ArrayList<>(call.arguments());
                if (fact != null) {
                    Template only = name.equals("pg_get_viewdef") && isGiven(arguments.getFirst())
                            ? valueOf(Expr.of("(?)::pg_catalog.regclass::oid", arguments.getFirst()))
                            : null;
                    arguments.addFirst(measured(fact, only));
                }
                Routine own = new Routine(
                        "howdah." + name, call.routine().kind(), call.routine().reach());
                yield new Expr.Call(own, arguments.toArray(Expr[]::new));
            }
        };
    }

    private static Template valueOf(Expr value) {
        return SqlWriter.whole(new Query.Select(List.of(value), null, List.of()));
    }

    private Expr call(Expr.Call call, ClusterFigure figure) {
        List<Expr> arguments = call.arguments();
        if (Contents.of(arguments).isVolatile()) {
            return withArgumentsOnce(call, figure);
        }
        Expr subject = switch (figure.subject()) {
            case RELATION -> Expr.of("(?)::oid::text", arguments.getFirst());
            case FORK -> Expr.of("((?)::oid::text || ' ' || (?))", arguments.getFirst(), arguments.getLast());
            case DATABASE, TABLESPACE -> Expr.of("(?)::text", arguments.getFirst());
        };
        Template only = arguments.stream().allMatch(UseStandIns::isGiven) ? valueOf(subject) : null;
        return new Expr.Call(FIGURE, measured(figure, only), subject, call);
    }

    private Expr withArgumentsOnce(Expr.Call call, ClusterFigure figure) {
        List<String> names = IntStream.range(0, call.arguments().size())
                .mapToObj(i -> "a" + i)
                .toList();
        Expr inner = call(
                new Expr.Call(
                        call.routine(),
                        names.stream().map(name -> Expr.of(name)).toArray(Expr[]::new)),
                figure);
        // COALESCE lets it stand in FROM too.
        return Expr.of(
                "COALESCE((SELECT ? FROM (SELECT ? OFFSET 0) howdah_given(" + String.join(",", names) + ")))",
                inner,
                Expr.commas(call.arguments()));
    }

    /** Whether it can be evaluated early without an error that the statement would have avoided. */
    private static boolean isGiven(Expr argument) {
        return switch (argument) {
            case Expr.CatalogOnly only -> isGiven(only.value());
            case Expr.Cast cast -> cast.value() instanceof Expr.Text;
            default -> argument instanceof Expr.Parameter;
        };
    }

    private Expr column(From.Table catalog, Column column) {
        for (StandIn.OfCatalog standIn : StandIns.of(catalog.relation())) {
            if (standIn instanceof StandIn.OfColumn own && own.name().equals(column.name())) {
                return switch (own) {
                    case StandIn.FigureColumn figure ->
                        new Expr.Call(
                                FIGURE, measured(figure.figure(), null), Expr.of("?::text", first(catalog)), column);
                    case StandIn.OwnColumn value -> filled(value.sql(), catalog, value.fact());
                };
            }
        }
        return column;
    }

    private Expr row(From.Table catalog, Column whole) {
        List<Column> own =
                catalog.relation().attributes().stream().map(catalog::column).toList();
        List<Expr> values = own.stream().map(each -> column(catalog, each)).toList();
        return values.equals(own)
                ? whole
                : Expr.of(
                        "(CASE WHEN ? IS NOT NULL THEN ROW(?)::"
                                + catalog.relation().sql() + " END)",
                        first(catalog),
                        Expr.commas(values));
    }

    /** The OID, if it has one. It is NULL only where an outer join has found no row. */
    private static Column first(From.Table catalog) {
        return catalog.column(catalog.relation().attributes().getFirst());
    }

    private Expr filled(String sql, From.Table catalog, @Nullable Fact fact) {
        replaced = true;
        Matcher placeholders = PLACEHOLDER.matcher(sql);
        Expr[] parts = placeholders
                .results()
                .map(found -> found.group(1))
                .map(name -> name.equals("$")
                        ? measured(Objects.requireNonNull(fact), null)
                        : catalog.column(catalog.relation().attribute(name).orElseThrow()))
                .toArray(Expr[]::new);
        return new Expr.CatalogOnly(Expr.of("(" + placeholders.replaceAll("?") + ")", parts), Routine.Place.CATALOG);
    }

    private Expr measured(Fact fact, @Nullable Template only) {
        for (Measurement earlier : measurements) {
            if (earlier.fact().equals(fact) && Objects.equals(earlier.only(), only)) {
                return new Expr.Parameter(earlier.parameter(), fact.type());
            }
        }
        Expr.Parameter parameter = parameters.reserve(fact.type());
        measurements.add(new Measurement(parameter.number(), fact, only));
        return parameter;
    }
}
