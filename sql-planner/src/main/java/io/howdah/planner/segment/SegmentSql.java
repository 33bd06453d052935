package io.howdah.planner.segment;

import io.howdah.model.Quote;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.segment.PortableSql.Kind;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes a query that {@link PortableSql} has accepted, once for each server that is to run it.
 *
 * <pre>
 * SELECT id FROM t ORDER BY name   becomes
 * SELECT id FROM (SELECT id::integer, name::text COLLATE "default" FROM their.t) t ORDER BY convert_to(name, 'UTF8')
 * </pre>
 */
final class SegmentSql extends Rewriter {
    private static final Set<String> ORDERINGS = Set.of("<", "<=", ">", ">=");
    private static final int MOST_PARAMETERS_IN_ARRAY = 8;

    private final PlanDraft planning;
    private PortableSql portable;
    private boolean countsCharacters;

    private SegmentSql(PlanDraft planning, From from) {
        this.planning = planning;
        this.portable = new PortableSql(planning.types, from);
    }

    static Sites.Segments sites(PlanDraft planning, RemoteFrom rows, Query query) {
        SegmentSql writer = new SegmentSql(planning, rows.from());
        Query respelled = writer.query(query);
        Contents contents = Contents.of(respelled);
        List<Sites.Scan> scans = rows.servers().stream()
                .sorted()
                .map(server -> new Sites.Scan(
                        server,
                        rows.reader(),
                        SqlWriter.whole(writer.on(server, contents.columns()).query(respelled)),
                        contents.tables().stream()
                                .map(table -> writer.declared(table.relation(), server))
                                .toList(),
                        writer.countsCharacters))
                .toList();
        return new Sites.Segments(scans, rows.choices().isEmpty() ? null : chosen(scans, rows.choices()));
    }

    private static Template chosen(List<Sites.Scan> scans, List<Expr> choices) {
        String names =
                Quote.literal(Quote.array(scans.stream().map(Sites.Scan::server).toList()));
        From servers = new From.Function(
                new Expr.Text("pg_catalog.unnest(" + names + "::text[])"),
                RemoteFrom.SERVER.alias(),
                "(" + RemoteFrom.SERVER.name() + ")");
        return SqlWriter.whole(new Select(List.of(RemoteFrom.SERVER), servers, choices));
    }

    @Override
    public Query query(Query query) {
        Select select = (Select) query;
        PortableSql outer = portable;
        portable = new PortableSql(planning.types, Objects.requireNonNull(select.from()));
        Finish finish = select.finish();
        List<SortKey> order = finish.order().stream()
                .map(key -> portable.isBytewise(select.resolve(key.value()))
                        ? new SortKey(bytes(select.resolve(key.value())), key.direction())
                        : new SortKey(
                                key.value() instanceof Expr.Ordinal ? key.value() : expr(key.value()), key.direction()))
                .toList();
        Expr count = finish.count();
        Select respelled = select.withOutputs(exprs(select.outputs()))
                .withSource(from(select.from()), exprs(select.where()))
                .withFinish(finish.withOrder(order)
                        .withLimit(
                                null,
                                count == null || count instanceof Expr.Text
                                        ? count
                                        : evaluated(new Expr.Cast(count, "bigint"), "bigint")));
        portable = outer;
        return respelled;
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Expr.Parameter parameter && Kind.of(parameter.type()) != Kind.TEXT) {
            return evaluated(parameter, parameter.type());
        }
        boolean longArray =
                expr instanceof Expr.Array(List<Expr> elements) && elements.size() > MOST_PARAMETERS_IN_ARRAY;
        if (Contents.of(expr).isConstant() && (longArray || !portable.asWritten(expr))) {
            Optional<String> type = portable.constantType(expr);
            if (type.isPresent()) {
                return evaluated(expr, type.get());
            }
        }
        return switch (expr) {
            case Expr.Binary(String operator, Expr left, Expr right)
            when ORDERINGS.contains(operator) && portable.kind(left) == Kind.TEXT ->
                new Expr.Binary(operator, bytes(left), bytes(right));
            case Expr.Binary(String operator, Expr left, Expr pattern)
            when operator.endsWith("~~") -> {
                countsCharacters |=
                        !(pattern instanceof Expr.Cast(Expr.Text(String text), String type) && !text.contains("_"));
                yield super.expr(expr);
            }
            case Call call -> call(call);
            default -> super.expr(expr);
        };
    }

    /** The catalog prints the value, since an older server may not read all that a user may write. */
    private Expr evaluated(Expr constant, String type) {
        return planning.sessionValues.add(constant, type);
    }

    /** The collation "C" would order by the bytes of the segment's own encoding. */
    private Expr bytes(Expr text) {
        return new Call(Routine.scalar("convert_to"), expr(text), new Expr.Text("'UTF8'"));
    }

    private Expr call(Call call) {
        String name = call.routine().sql();
        List<Expr> arguments = call.arguments();
        countsCharacters |= PortableSql.COUNTING.contains(name);
        if (call.is("EXTRACT")
                && arguments.getFirst() instanceof Expr.Phrase(List<Expr> parts)
                && parts.getFirst() instanceof Expr.Text(String field)) {
            // Before version 14, EXTRACT gave a float.
            return new Expr.Cast(
                    new Call(Routine.scalar("date_part"), new Expr.Text(Quote.literal(field)), expr(parts.getLast())),
                    "numeric");
        }
        if ((call.is("min") || call.is("max")) && portable.kind(call) == Kind.TEXT) {
            // Before version 18, bytea had no min or max.
            Expr value = arguments.getFirst();
            Expr hex = portable.isPadded(value)
                    // The padding does not count for the order, but is part of the result.
                    ? Expr.of(
                            "(encode(?, 'hex') || ' ' || repeat('20', octet_length(?) - octet_length((?)::text))) COLLATE \"C\"",
                            bytes(value),
                            expr(value),
                            expr(value))
                    : Expr.of("encode(?, 'hex') COLLATE \"C\"", bytes(value));
            return Expr.of("convert_from(decode(?, 'hex'), 'UTF8')", like(call, name, hex));
        }
        return name.startsWith("howdah.") ? moments(call) : super.expr(call);
    }

    /** PostgreSQL's transition state for float statistics, from the aggregates that show its parts. */
    private Expr moments(Call call) {
        Expr y = new Expr.Cast(expr(call.arguments().getFirst()), "double precision");
        Expr x = new Expr.Cast(expr(call.arguments().getLast()), "double precision");
        List<Expr> parts = new ArrayList<>(
                List.of(like(call, "regr_count", y, x), sumBeside(call, x, y), like(call, "regr_sxx", y, x)));
        if (call.arguments().size() == 2) {
            parts.addAll(List.of(sumBeside(call, y, x), like(call, "regr_syy", y, x), like(call, "regr_sxy", y, x)));
        }
        parts.replaceAll(part -> Expr.of("COALESCE(?, 0)", part));
        return new Expr.Cast(new Expr.Array(parts), "double precision[]");
    }

    private Expr sumBeside(Call call, Expr value, Expr other) {
        return like(call, "sum", Expr.of("CASE WHEN ? IS NOT NULL THEN ? END", other, value));
    }

    private Expr like(Call call, String aggregate, Expr... arguments) {
        Expr filter = call.filter();
        return new Call(
                Routine.aggregate(aggregate),
                false,
                List.of(arguments),
                null,
                false,
                filter == null ? null : expr(filter),
                null);
    }

    /** Puts in each table's place a subquery that gives the server's own table the declared names and types. */
    private Rewriter on(String server, Set<Column> used) {
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Column column
                        ? new Column(column.alias(), name(column), null)
                        : super.expr(expr);
            }

            @Override
            public From from(From from) {
                if (!(from instanceof From.Table table)) {
                    return super.from(from);
                }
                ForeignTable source = planning.catalog.foreignTable(table.relation());
                String columns = used.stream()
                        .filter(column -> column.alias().equals(table.alias()))
                        .map(column ->
                                value(column, table.relation(), source, server) + " AS " + Quote.name(name(column)))
                        .collect(Collectors.joining(", "));
                return new From.Function(
                        new Expr.Text("(SELECT " + columns + " FROM "
                                + source.tables().get(server) + ")"),
                        table.alias(),
                        "");
            }
        };
    }

    private static String name(Column column) {
        return switch (column.form()) {
            case PLAIN -> column.name();
            case FOREIGN_SERVER -> ForeignTable.SERVER_COLUMN;
            case TABLE_NAME -> "tableoid";
            default -> "howdah_row";
        };
    }

    private static String value(Column column, Relation relation, ForeignTable source, String server) {
        return switch (column.form()) {
            case PLAIN -> value(relation.attribute(column.name()).orElseThrow(), source);
            case FOREIGN_SERVER -> Quote.literal(server) + "::text";
            case TABLE_NAME -> Quote.literal(relation.sql()) + "::text";
            default ->
                relation.attributes().stream()
                        .map(attribute -> value(attribute, source))
                        .collect(Collectors.joining(", ", "ROW(", ")"));
        };
    }

    /** A database's default collation tells all different strings apart, which a column's own may not. */
    private static String value(Relation.Attribute column, ForeignTable source) {
        String name = Quote.name(source.nameOnSegments(column));
        return !ForeignTable.isBuiltIn(column.type())
                ? name
                : name + "::" + column.storedType()
                        + (Kind.of(column.type()) == Kind.TEXT ? " COLLATE \"default\"" : "");
    }

    private RemoteTable declared(Relation relation, String server) {
        ForeignTable source = planning.catalog.foreignTable(relation);
        return new RemoteTable(Objects.requireNonNull(source.tables().get(server)), source.columns(relation));
    }
}
