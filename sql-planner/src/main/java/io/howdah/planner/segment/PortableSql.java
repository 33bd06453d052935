package io.howdah.planner.segment;

import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the expressions that every PostgreSQL from version 13 on evaluates as the cluster would, whatever its
 * collation, encoding and time zone. {@link SegmentSql} respells the few that need it.
 *
 * <p>A <em>checked</em> list has more, which only running the statement can tell if a segment may be sent: operations that use
 * {@link LocalData}, and in a condition, subqueries whose results go in their place.
 */
final class PortableSql {
    /** Functions of text whose results count characters. */
    static final Set<String> COUNTING =
            Set.of("length", "char_length", "\"left\"", "\"right\"", "substr", "\"substring\"", "SUBSTRING");

    private static final Set<String> NUMERIC =
            Set.of("abs", "ceil", "ceiling", "div", "floor", "mod", "round", "sign", "trunc");
    private static final Set<String> KEYWORDS =
            Set.of("( ) + - NOT IS NULL TRUE FALSE UNKNOWN CASE WHEN THEN ELSE END DISTINCT FROM FOR".split(" ", -1));
    private static final Set<String> DATE_FIELDS =
            Set.of("year", "isoyear", "quarter", "month", "week", "day", "dow", "isodow", "doy");
    private static final Pattern LITERAL = Pattern.compile("(?s)NULL|true|false|[0-9].*|'.*");
    private static final Pattern INFINITE = Pattern.compile("(?i)infinity[^']*'::(numeric|interval)");

    /** The types that every version has, in families that the same operators apply to. */
    enum Kind {
        NUMBER,
        TEXT,
        BOOLEAN,
        /** A date, or a timestamp without a time zone. */
        DATE,
        INSTANT,
        TIME,
        INTERVAL,
        UUID,
        BYTES,
        JSON,
        OTHER;

        static Kind of(String type) {
            return switch (type.replaceFirst("\\(.*\\)", "")) {
                case "smallint", "integer", "bigint", "numeric", "real", "double precision" -> NUMBER;
                case "text", "character varying", "bpchar", "character" -> TEXT;
                case "boolean" -> BOOLEAN;
                case "date", "timestamp without time zone" -> DATE;
                case "timestamp with time zone" -> INSTANT;
                case "time without time zone" -> TIME;
                case "interval" -> INTERVAL;
                case "uuid" -> UUID;
                case "bytea" -> BYTES;
                case "jsonb" -> JSON;
                default -> OTHER;
            };
        }

        /** Text under a collation that makes different strings equal has no hash. */
        static Kind of(ValueType type) {
            Kind kind = of(type.sql());
            return kind == TEXT && type.keyType() == null ? OTHER : kind;
        }

        static Kind ofElements(String type) {
            return of(type.replace("[]", ""));
        }

        /** Whether its order has nothing to do with a collation. */
        boolean isOrdered() {
            return this != TEXT && this != JSON && this != OTHER;
        }
    }

    private final PlanDraft planning;
    private final ExpressionTypes types;
    private final From from;
    private final Set<String> aliases;
    private final boolean checked;
    private final Predicate<Query> sendable;

    /**
     * For expressions over this item's columns.
     *
     * @param sendable the subqueries that may run before the segments do
     */
    PortableSql(PlanDraft planning, From from, boolean checked, Predicate<Query> sendable) {
        this.planning = planning;
        this.types = planning.types;
        this.from = from;
        this.aliases = Contents.aliases(from);
        this.checked = checked;
        this.sendable = sendable;
    }

    /** With no subqueries. */
    static PortableSql checked(PlanDraft planning, From from) {
        return new PortableSql(planning, from, true, subquery -> false);
    }

    boolean accepts(Expr expr) {
        return isSentValue(expr)
                || asWritten(expr)
                || constantType(expr).isPresent()
                || isSentSet(expr)
                || localData(expr) != null;
    }

    @Nullable
    LocalData localData(Expr expr) {
        return checked ? LocalData.of(expr, this) : null;
    }

    String caseCollation() {
        return Contents.of(from).tables().stream()
                .filter(table -> table.relation().isForeign())
                .map(table -> planning.catalog.foreignTable(table.relation()).caseCollation())
                .findFirst()
                .orElse("");
    }

    boolean hasDefaultCollation(Expr expr) {
        return expr instanceof Expr.Text
                || types.of(expr, from)
                        .filter(type -> type.collation().isEmpty())
                        .isPresent();
    }

    /** Whether it has subqueries, and one value for the whole statement. */
    boolean isSentValue(Expr expr) {
        Contents contents = Contents.of(expr);
        if (!contents.hasSubLink() || contents.isCorrelated()) {
            return false;
        }
        Query.Select query = new Query.Select(List.of(expr), null, List.of());
        return canRunFirst(query) && !usesRows(expr) && valueType(expr).isPresent();
    }

    /** Whether it compares values with the rows of a subquery that are the same for the whole statement. */
    boolean isSentSet(Expr expr) {
        if (!(expr instanceof Expr.SubLink link)
                || link.kind() != Expr.SubLink.Kind.QUANTIFIED
                || !canRunFirst(link.query())
                || !acceptsAll(link.test())) {
            return false;
        }
        boolean equality = Set.of("IN", "= ANY", "<> ALL").contains(link.operator());
        List<ValueType> columns = planning.catalog.types(link.query()).orElse(List.of());
        return (equality || link.operator().matches("(<|<=|>|>=|=|<>) (ANY|ALL)"))
                && columns.size() == link.test().size()
                && IntStream.range(0, columns.size()).allMatch(i -> {
                    Kind kind = Kind.of(columns.get(i));
                    return kind == kind(link.test().get(i)) && (equality ? kind != Kind.OTHER : kind.isOrdered());
                });
    }

    private boolean canRunFirst(Query subquery) {
        Contents contents = Contents.of(subquery);
        return checked && sendable.test(subquery) && !contents.isCorrelated() && KeySource.hasNoEffects(contents);
    }

    /** Whether it has an aggregate, a window or a function that returns a set, other than in its subqueries. */
    private static boolean usesRows(Expr expr) {
        Expr outside = new Rewriter() {
            @Override
            public Query query(Query subquery) {
                return new Query.Select(List.of(), null, List.of());
            }
        }.expr(expr);
        return Contents.of(outside).calls().stream()
                .anyMatch(call -> call.routine().kind() != Routine.Kind.SCALAR || call.window() != null);
    }

    /** Whether a segment can output it. It sends a column of any type, as long as it need do nothing with it. */
    boolean outputs(Expr expr) {
        return expr instanceof Column column ? aliases.contains(column.alias()) : accepts(expr);
    }

    boolean isPadded(Expr text) {
        return types.of(text, from).filter(type -> type.sql().equals("bpchar")).isPresent();
    }

    boolean sorts(Expr expr, String direction) {
        return !direction.startsWith("USING") && accepts(expr) && (kind(expr).isOrdered() || isBytewise(expr));
    }

    /** The type of a constant that the catalog can evaluate for the segments. */
    Optional<String> constantType(Expr expr) {
        if (expr instanceof Expr.Text
                || !Contents.of(expr).isConstant()
                || INFINITE.matcher(SqlWriter.whole(expr).render(parameter -> ""))
                        .find()) {
            return Optional.empty();
        }
        return valueType(expr);
    }

    private Optional<String> valueType(Expr expr) {
        return types.of(expr, null)
                .filter(type -> type.collation().isEmpty() && Kind.ofElements(type.sql()) != Kind.OTHER)
                .map(ValueType::sql);
    }

    /** Whether a segment can evaluate its outermost part. */
    boolean asWritten(Expr expr) {
        return switch (expr) {
            case Expr.Text(String sql) -> LITERAL.matcher(sql).matches();
            case Column column -> aliases.contains(column.alias()) && kind(column) != Kind.OTHER;
            case Expr.Parameter parameter -> Kind.ofElements(parameter.type()) != Kind.OTHER;
            case Expr.Cast cast -> cast(cast.value(), cast.type());
            case Expr.Binary binary -> accepts(binary.left()) && accepts(binary.right()) && operator(binary);
            case Expr.Junction junction -> acceptsAll(junction.terms());
            case Expr.Array(List<Expr> elements) -> !elements.isEmpty() && acceptsAll(elements);
            case Expr.Phrase phrase -> phrase(phrase);
            case Call call -> call.window() == null && (call.isAggregate() ? aggregate(call) : function(call));
            case Expr.Ordinal ordinal -> false;
            case Expr.SubLink link -> false;
            case Expr.CatalogOnly only -> false;
        };
    }

    boolean acceptsAll(List<Expr> exprs) {
        return exprs.stream().allMatch(this::accepts);
    }

    private boolean cast(Expr value, String type) {
        Kind to = Kind.ofElements(type);
        if (to == Kind.OTHER || (to == Kind.TEXT && type.contains("(")) || !accepts(value)) {
            return false;
        }
        if (value instanceof Expr.Text(String sql)) {
            return !INFINITE.matcher(sql + "::" + type).find();
        }
        Kind source = kind(value);
        return source == to
                || (to == Kind.TEXT && (source == Kind.NUMBER || source == Kind.UUID || source == Kind.BOOLEAN));
    }

    private boolean operator(Expr.Binary binary) {
        Kind left = kind(binary.left());
        Kind right = kind(binary.right());
        // Comparing a date with an instant takes a time zone.
        boolean alike = left == right;
        return switch (binary.operator()) {
            case "=", "<>", "= ANY", "= ALL", "<> ANY", "<> ALL" -> alike;
            case "<", "<=", ">", ">=" ->
                alike && (left.isOrdered() || (isBytewise(binary.left()) && isBytewise(binary.right())));
            case "+", "-", "*", "/", "%" ->
                Stream.of(left, right)
                        .allMatch(kind -> kind == Kind.NUMBER || kind == Kind.DATE || kind == Kind.INTERVAL);
            case "||", "~~", "!~~", "^@" -> alike && left == Kind.TEXT;
            case "->", "->>", "#>", "#>>", "@>", "<@", "?" -> left == Kind.JSON;
            default -> false;
        };
    }

    private boolean phrase(Expr.Phrase phrase) {
        List<Expr> parts = phrase.parts();
        List<Expr> operands = operands(phrase);
        if (operands.size() == 1
                && operands.getFirst() instanceof Column column
                && parts.contains(new Expr.Text("IS"))) {
            // Of a row, IS NULL asks about the fields.
            return accepts(column)
                    || (outputs(column) && column.type() != null && ForeignTable.isBuiltIn(column.type()));
        }
        // These two forms compare without an operator, and so without the casts that would show a time zone at work.
        boolean compares = parts.contains(new Expr.Text("DISTINCT"))
                || (parts.getFirst().equals(new Expr.Text("CASE"))
                        && !parts.get(1).equals(new Expr.Text("WHEN")));
        return acceptsAll(operands) && !(compares && mixesZones(operands));
    }

    private static List<Expr> operands(Expr expr) {
        return expr instanceof Expr.Phrase(List<Expr> parts)
                ? parts.stream()
                        .filter(part -> !(part instanceof Expr.Text(String word) && KEYWORDS.contains(word)))
                        .toList()
                : List.of(expr);
    }

    private boolean mixesZones(List<Expr> exprs) {
        return exprs.stream().map(this::kind).toList().containsAll(List.of(Kind.DATE, Kind.INSTANT));
    }

    private boolean function(Call call) {
        String name = call.routine().sql();
        if (call.is("EXTRACT")) {
            List<Expr> fieldAndValue = operands(call.arguments().getFirst());
            return fieldAndValue.getFirst() instanceof Expr.Text(String field)
                    && DATE_FIELDS.contains(field)
                    && accepts(fieldAndValue.getLast())
                    && kind(fieldAndValue.getLast()) == Kind.DATE;
        }
        List<Expr> arguments = call.is("SUBSTRING") ? operands(call.arguments().getFirst()) : call.arguments();
        if (arguments.isEmpty() || !acceptsAll(arguments)) {
            return false;
        }
        if (COUNTING.contains(name)) {
            return kind(arguments.getFirst()) == Kind.TEXT
                    && allAre(arguments.subList(1, arguments.size()), Kind.NUMBER);
        }
        return switch (name) {
            case "COALESCE", "NULLIF" -> !mixesZones(arguments);
            case "GREATEST", "LEAST" -> kind(call).isOrdered() && !mixesZones(arguments);
            case "replace", "starts_with" -> allAre(arguments, Kind.TEXT);
            case "date_trunc" -> arguments.size() == 2 && kind(arguments.getLast()) == Kind.DATE;
            default -> NUMERIC.contains(name) && allAre(arguments, Kind.NUMBER);
        };
    }

    /** Only what the first stage of an aggregate can hold. */
    private boolean aggregate(Call call) {
        List<Expr> arguments = call.arguments();
        if (call.order() != null || call.distinct() || (call.filter() != null && !accepts(call.filter()))) {
            return false;
        }
        if (call.is("count")) {
            return arguments.equals(List.of(new Expr.Text("*")))
                    || accepts(arguments.getFirst())
                    || (arguments.getFirst() instanceof Column column && outputs(column));
        }
        return acceptsAll(arguments)
                && switch (call.routine().sql()) {
                    case "min", "max" -> kind(call) != Kind.BYTES && sorts(arguments.getFirst(), "");
                    case "sum",
                            "bool_and",
                            "bool_or",
                            "every",
                            "bit_and",
                            "bit_or",
                            "regr_count",
                            "howdah.moments",
                            "howdah.comoments" -> true;
                    default -> false;
                };
    }

    private boolean allAre(List<Expr> exprs, Kind kind) {
        return exprs.stream().allMatch(expr -> kind(expr) == kind);
    }

    /** Whether it is text that the cluster sorts by its bytes in UTF-8. */
    boolean isBytewise(Expr expr) {
        return kind(expr) == Kind.TEXT
                && types.of(expr, from).filter(ValueType::bytewise).isPresent();
    }

    /** An array that is written out counts as its elements do. The catalog is asked only where the text does not say. */
    Kind kind(Expr expr) {
        return switch (expr) {
            case Expr.Text(String sql) when Character.isDigit(sql.charAt(0)) -> Kind.NUMBER;
            case Expr.Cast cast -> Kind.ofElements(cast.type());
            case Expr.Parameter parameter -> Kind.ofElements(parameter.type());
            case Expr.Array(List<Expr> elements) when !elements.isEmpty() -> kind(elements.getFirst());
            default ->
                isSentValue(expr)
                        ? Kind.ofElements(valueType(expr).orElseThrow())
                        : types.of(expr, from).map(Kind::of).orElse(Kind.OTHER);
        };
    }
}
