package io.howdah.planner.rewrite;

import io.howdah.planner.plan.Measurement;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.ClusterFigure;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the {@link StandIns} in a statement. The catalog's own answer stays for what is not distributed.
 *
 * <pre>
 * pg_table_size(x)   becomes   howdah.figure($3, x, pg_table_size(x))
 * c.reltuples        becomes   howdah.figure($4, c.oid, c.reltuples)
 * </pre>
 */
public final class UseStandIns extends Rewriter {
    private static final Routine FIGURE = new Routine("howdah.figure", Routine.Kind.SCALAR, Routine.Place.CATALOG);
    private static final String TYPE = "jsonb";

    private final SessionValues parameters;
    private final Map<String, From.Table> catalogs = new HashMap<>();
    private final List<Measurement> measurements = new ArrayList<>();
    private final boolean mayApply;

    public UseStandIns(Contents contents, SessionValues parameters) {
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

    /** Empty if nothing was replaced. */
    public List<Measurement> measurements() {
        return List.copyOf(measurements);
    }

    @Override
    public Expr expr(Expr original) {
        Expr expr = super.expr(original);
        if (expr instanceof Expr.Call call) {
            return StandIns.of(call)
                    .map(standIn -> call(call, standIn.figure()))
                    .orElse(call);
        }
        if (expr instanceof Column column && catalogs.containsKey(column.alias())) {
            From.Table catalog = Objects.requireNonNull(catalogs.get(column.alias()));
            return column.form() == Column.Form.WHOLE_ROW ? row(catalog) : column(catalog, column);
        }
        return expr;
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
        Template only = arguments.stream().allMatch(UseStandIns::isGiven)
                ? SqlWriter.whole(new Query.Select(List.of(subject), null, List.of()))
                : null;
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
        for (StandIn.Column standIn : StandIns.of(catalog.relation())) {
            if (standIn.name().equals(column.name())) {
                return new Expr.Call(
                        FIGURE, measured(standIn.figure(), null), Expr.of("?::text", oid(catalog)), column);
            }
        }
        return column;
    }

    private Expr row(From.Table catalog) {
        List<Expr> values = catalog.relation().attributes().stream()
                .map(attribute -> column(catalog, catalog.column(attribute)))
                .toList();
        return Expr.of(
                "(CASE WHEN ? IS NOT NULL THEN ROW(?)::" + catalog.relation().sql() + " END)",
                oid(catalog),
                Expr.commas(values));
    }

    private static Column oid(From.Table catalog) {
        return catalog.column(catalog.relation().attribute("oid").orElseThrow());
    }

    private Expr measured(ClusterFigure figure, @Nullable Template only) {
        for (Measurement earlier : measurements) {
            if (earlier.figure().equals(figure) && Objects.equals(earlier.only(), only)) {
                return new Expr.Parameter(earlier.parameter(), TYPE);
            }
        }
        Expr.Parameter parameter = parameters.reserve(TYPE);
        measurements.add(new Measurement(parameter.number(), figure, only));
        return parameter;
    }
}
