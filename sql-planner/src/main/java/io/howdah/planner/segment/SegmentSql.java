package io.howdah.planner.segment;

import io.howdah.model.Quote;
import io.howdah.planner.plan.SentInput;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
    private final SentValues values;
    private final Map<Integer, SentInput> sent = new LinkedHashMap<>();
    private final Map<Integer, Filter> filters = new HashMap<>();
    private PortableSql portable;

    /** Those of the query or, while one is written, of a filter. */
    private Set<Template> probes = new LinkedHashSet<>();

    private boolean countsCharacters;

    /** While a condition is written {@link #forAscii}, the tests for other text. */
    private @Nullable List<Expr> beyondAscii;

    private record Filter(Expr condition, List<Template> probes, boolean countsCharacters) {}

    private SegmentSql(PlanDraft planning, SentValues values, From from) {
        this.planning = planning;
        this.values = values;
        this.portable = portable(from);
    }

    /** Adds the stages for the subqueries in it. The result has no fallback yet. */
    static Sites.Segments sites(PlanDraft planning, SentValues values, RemoteFrom rows, Query query) {
        SegmentSql writer = new SegmentSql(planning, values, rows.from());
        Query respelled = writer.query(query);
        Contents contents = Contents.of(respelled);
        Set<Column> used = new LinkedHashSet<>(contents.columns());
        writer.filters
                .values()
                .forEach(filter -> used.addAll(Contents.of(filter.condition).columns()));
        List<Sites.Scan> scans = rows.servers().stream()
                .sorted()
                .map(server -> new Sites.Scan(
                        server,
                        rows.reader(),
                        new Sites.RemoteSql(
                                writer.withInputs(
                                        SqlWriter.whole(writer.on(server, used).query(respelled))),
                                List.copyOf(writer.probes),
                                writer.countsCharacters),
                        writer.filters(writer.on(server, used)),
                        contents.tables().stream()
                                .map(table -> writer.declared(table.relation(), server))
                                .toList()))
                .toList();
        return new Sites.Segments(
                scans,
                rows.choices().isEmpty() ? null : chosen(scans, rows.choices()),
                List.copyOf(writer.sent.values()),
                List.of());
    }

    private PortableSql portable(From from) {
        return new PortableSql(planning, from, true, subquery -> true);
    }

    private Map<Integer, Sites.RemoteSql> filters(Rewriter naming) {
        Map<Integer, Sites.RemoteSql> written = new HashMap<>();
        filters.forEach((place, filter) -> written.put(
                place,
                new Sites.RemoteSql(
                        withInputs(SqlWriter.whole(naming.expr(filter.condition))),
                        filter.probes,
                        filter.countsCharacters)));
        return written;
    }

    private Template withInputs(Template sql) {
        return new Template(sql.parts().stream()
                .map(part -> part instanceof Template.Parameter place && sent.containsKey(place.number())
                        ? new Template.Input(sent.get(place.number()).input())
                        : part)
                .toList());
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
        portable = portable(Objects.requireNonNull(select.from()));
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
        Hint hint = Hint.of(expr);
        if (hint != null) {
            return hinted(hint);
        }
        if (portable.isSentValue(expr)) {
            return place(values.value(expr));
        }
        if (expr instanceof Expr.SubLink link) {
            return among(link.test(), link.operator(), values.rows(link));
        }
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
        LocalData data = portable.asWritten(expr) ? null : portable.localData(expr);
        if (data != null) {
            return using(data, expr);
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

    private Expr hinted(Hint hint) {
        return switch (hint) {
            case Hint.Early(Expr condition) ->
                Expr.all(List.of(filter(() -> expr(condition)), filter(() -> forAscii(condition))));
            case Hint.Keys keys ->
                filter(() -> {
                    SentValues.Sent rows = values.keys(keys);
                    return rows == null ? null : among(keys.values(), "IN", rows);
                });
        };
    }

    /** A place for a condition that each segment gets only if it can. */
    private Expr filter(Supplier<@Nullable Expr> writing) {
        Set<Template> outerProbes = probes;
        boolean outerCounts = countsCharacters;
        probes = new LinkedHashSet<>();
        countsCharacters = false;
        Expr condition = writing.get();
        Expr place = Expr.Text.TRUE;
        if (condition != null) {
            Expr.Parameter parameter = planning.sessionValues.reserve("boolean");
            filters.put(parameter.number(), new Filter(condition, List.copyOf(probes), countsCharacters));
            place = parameter;
        }
        probes = outerProbes;
        countsCharacters = outerCounts;
        return place;
    }

    /**
     * The condition for rows whose text is ASCII, and true for any other; null if it has no use. Every version gives those
     * letters the cases that PostgreSQL's own collations do. A library's may not, as for Turkish.
     */
    private @Nullable Expr forAscii(Expr condition) {
        List<Expr> found = new ArrayList<>();
        beyondAscii = found;
        Expr plain = portable.caseCollation().equals(Probes.DEFAULT_COLLATION) ? null : expr(condition);
        beyondAscii = null;
        return plain == null || found.isEmpty()
                ? null
                : Expr.of("CASE WHEN ? THEN true ELSE ? END", new Expr.Junction(Expr.Connective.OR, found), plain);
    }

    private Expr among(List<Expr> test, String operator, SentValues.Sent rows) {
        return Expr.of("((?) " + operator + " (?))", Expr.commas(exprs(test)), place(rows));
    }

    private Expr place(SentValues.Sent rows) {
        sent.put(rows.place().number(), rows.input());
        return rows.place();
    }

    private Expr using(LocalData data, Expr expr) {
        if (data instanceof LocalData.Zone zone) {
            probes.add(Probes.zone(zone.name() == null ? null : expr(zone.name())));
            return super.expr(expr);
        }
        List<Expr> operands = exprs(
                expr instanceof Expr.Binary binary
                        ? List.of(binary.left(), binary.right())
                        : ((Call) expr).arguments());
        String collation = portable.caseCollation();
        if (beyondAscii != null && ((LocalData.Letters) data).onlyCases()) {
            collation = "\"C\"";
            for (Expr operand : operands) {
                beyondAscii.add(Expr.of("((?)::text COLLATE \"C\" ~ '[^\\x01-\\x7f]')", operand));
            }
        } else {
            probes.add(Probes.letters(collation));
        }
        operands.set(0, Expr.of("((?) COLLATE " + collation + ")", operands.getFirst()));
        return expr instanceof Expr.Binary binary
                ? new Expr.Binary(binary.operator(), operands.getFirst(), operands.getLast())
                : new Call(((Call) expr).routine(), operands.toArray(Expr[]::new));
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
