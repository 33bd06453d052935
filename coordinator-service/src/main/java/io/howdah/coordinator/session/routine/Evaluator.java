package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Script;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import io.howdah.sql.plpgsql.Program;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.statement.TypedStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs one call's expressions and statements, with its variables in them. */
final class Evaluator {
    private static final Pattern SMALL_INTEGER = Pattern.compile("0|[1-9][0-9]{0,8}");

    final Host host;
    final Types types;
    final Conversions conversions;
    final Frame frame;

    private final Binder binder;

    Evaluator(Host host, Memo memo, Frame frame, Program.Conflict conflict) {
        this.host = host;
        this.frame = frame;
        this.types = new Types(host, memo);
        this.conversions = new Conversions(host, types);
        this.binder = new Binder(host, memo, types, conflict);
    }

    Value evaluate(Tokens expression, Namespace scope, long type) {
        return conversions.to(types.of(type), evaluate(expression, scope));
    }

    boolean holds(Tokens condition, Namespace scope) {
        return evaluate(condition, scope, Type.BOOLEAN).isTrue();
    }

    Value evaluate(Tokens expression, Namespace scope) {
        return evaluate(expression, scope, "PL/pgSQL expression \"" + expression.sql() + "\"");
    }

    /** @param context what an error says of it */
    Value evaluate(Tokens expression, Namespace scope, String context) {
        if (expression.contains("select") || expression.contains("from")) {
            return running(context, () -> unlocated(expression, scope));
        }
        // PostgreSQL names a simple expression only in errors of its planning, which computes what is constant.
        try {
            return unlocated(expression, scope);
        } catch (SqlError e) {
            boolean planning = e.fields().context().isEmpty()
                    && (e.sqlState().startsWith("42")
                            || Mention.in(expression, scope).isEmpty());
            return running(planning ? context : "", () -> {
                throw e;
            });
        }
    }

    Value unlocated(Tokens expression, Namespace scope) {
        List<Mention> mentions = Mention.in(expression, scope);
        if (mentions.size() == 1
                && mentions.getFirst().to() - mentions.getFirst().from() == expression.size()) {
            return conversions.shown(mentions.getFirst().value());
        }
        return SMALL_INTEGER.matcher(expression.sql()).matches()
                ? new Value(types.of(Type.INTEGER), expression.sql())
                : select(expression, scope);
    }

    private Value select(Tokens expression, Namespace scope) {
        try (Rows rows = run(bind(tokens("SELECT " + expression.sql()), scope), 0)) {
            if (rows.width() != 1) {
                throw new SqlError(SqlState.SYNTAX_ERROR, "query returned " + rows.width() + " columns");
            }
            if (rows.size() > 1) {
                throw new SqlError("21000", "query returned more than one row");
            }
            Value value = rows.first().getFirst();
            return value.type().isRecord() ? new Value(shapeOf(expression, scope), value.text()) : value;
        }
    }

    /** A result does not say which fields a record has. */
    private Type shapeOf(Tokens record, Namespace scope) {
        int open = Syntax.after(record, 0, "row");
        List<Tokens.Range> items = record.is(open, "(")
                        && record.skip(open) == record.size()
                        && !record.contains("*")
                        && !record.isAny(open + 1, "select", "with")
                ? record.split(open + 1, record.size() - 1)
                : List.of();
        // A constant in ROW() has no type until it is an output.
        String fields = items.size() > 1 - open
                ? IntStream.range(0, items.size())
                        .mapToObj(i ->
                                record.text(items.get(i).from(), items.get(i).to()) + " AS f" + (i + 1))
                        .collect(Collectors.joining(", "))
                : "(" + record.sql() + "\n).*";
        Binder.Bound spread = bind(tokens("SELECT " + fields), scope);
        try {
            return types.record(describe(spread));
        } catch (SqlError e) {
            host.transaction().links().cancellation().check();
            return types.of(Type.RECORD);
        }
    }

    Binder.Bound bind(Tokens written, Namespace outer) {
        boolean inTrigger = !frame.transitionTables.arrays().isEmpty();
        Namespace scope = inTrigger ? new Namespace(outer, "") : outer;
        Tokens sql = inTrigger ? tokens(frame.transitionTables.addTo(written, scope)) : written;
        return statement(sql.sql()).takesParameters() && !sql.is(0, "do")
                ? binder.bind(sql, scope)
                : new Binder.Bound(sql.sql(), List.of());
    }

    /** @param mostRows how many rows of a query are wanted; 0 for all */
    Rows run(Code.Query query, Namespace scope, int mostRows) {
        if (query instanceof Code.Written(Tokens sql)) {
            return running(described(sql.sql()), () -> run(bind(sql, scope), mostRows));
        }
        Rows last = null;
        for (Binder.Bound statement : computed((Code.Computed) query, scope)) {
            if (last != null) {
                last.close();
            }
            if (statement(statement.sql()) instanceof TypedStatement.Control) {
                throw Raising.asPostgres(
                        SqlState.FEATURE_NOT_SUPPORTED, "EXECUTE of transaction commands is not implemented");
            }
            last = running(described(statement.sql()), () -> run(statement, 0));
        }
        return last != null ? last : new Rows(Result.none(), types, false);
    }

    /** A query with its values, for a cursor. */
    Binder.Bound bind(Code.Query query, Namespace scope) {
        if (query instanceof Code.Written(Tokens sql)) {
            return running(described(sql.sql()), () -> bind(sql, scope));
        }
        List<Binder.Bound> statements = computed((Code.Computed) query, scope);
        if (statements.size() != 1) {
            throw new SqlError("42P11", "cannot open multi-query plan as cursor");
        }
        return statements.getFirst();
    }

    private List<Binder.Bound> computed(Code.Computed query, Namespace scope) {
        String text = evaluate(query.text(), scope).text();
        if (text == null) {
            throw new SqlError("22004", "query string argument of EXECUTE is null");
        }
        Namespace given = new Namespace(null, "");
        for (int i = 0; i < query.using().size(); i++) {
            Value value = evaluate(query.using().get(i), scope);
            given.declare("$" + (i + 1), new Variable("$" + (i + 1), value.type(), false)).value = value;
        }
        return Script.split(text).stream()
                .map(part -> bind(tokens(part.sql()), given))
                .toList();
    }

    /** The names of the columns that it would give. */
    List<String> columnsOf(Binder.Bound bound) {
        return Lists.transform(describe(bound), ResultColumn::name);
    }

    private List<ResultColumn> describe(Binder.Bound bound) {
        return Description.of(
                        host.transaction().links(),
                        tokens(bound.sql()),
                        Lists.transform(bound.arguments(), Argument::type))
                .columns();
    }

    Rows run(Binder.Bound bound, int mostRows) {
        TypedStatement statement = statement(bound.sql());
        Tokens sql = statement.tokens();
        boolean isQuery = statement instanceof DataStatement && statement.tag().equals("SELECT");
        requireAllowed(statement, isQuery);
        // Rows that are not wanted must not be locked, nor have functions called for them.
        if (mostRows > 0 && isQuery && !sql.is(0, "(") && sql.find(0, sql.size(), "fetch") == sql.size()) {
            statement = statement(limited(sql, mostRows));
        }
        try {
            return host.run(statement, bound.arguments(), result -> {
                frame.requireExactText(host.transaction().links().session());
                return new Rows(result, types, isQuery);
            });
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }

    private static String limited(Tokens query, int rows) {
        int limit = query.find(0, query.size(), "limit");
        if (limit == query.size()) {
            return query.sql() + "\nLIMIT " + rows;
        }
        int end = Math.min(query.find(limit, query.size(), "offset"), query.find(limit, query.size(), "for"));
        String own = query.text(limit + 1, end);
        String count = query.is(limit + 1, "all")
                ? Integer.toString(rows)
                : SMALL_INTEGER.matcher(own).matches()
                        ? Integer.toString(Math.min(rows, Integer.parseInt(own)))
                        : "least((" + own + ")::bigint, " + rows + ")";
        return query.text(0, limit + 1) + " " + count + " " + query.text(end, query.size());
    }

    private void requireAllowed(TypedStatement statement, boolean isQuery) {
        Tokens sql = statement.tokens();
        boolean changesTable = sql.isAny(0, "alter", "drop", "truncate", "cluster", "reindex", "refresh")
                || (sql.is(0, "create") && (sql.isAny(1, "index", "unique") || sql.contains("partition", "of")));
        if (changesTable && !Collections.disjoint(Syntax.names(sql), frame.tablesInUse)) {
            throw SqlError.unsupported(
                    "a function cannot change a table that its statement is using",
                    "Call it in a statement of its own.");
        }
        if (statement instanceof TypedStatement.Control || statement instanceof TypedStatement.Copy) {
            throw Raising.asPostgres(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    statement instanceof TypedStatement.Copy
                            ? "cannot COPY to/from client in PL/pgSQL"
                            : "unsupported transaction command in PL/pgSQL");
        }
        boolean locks = isQuery
                && (sql.contains("for", "update")
                        || sql.contains("for", "share")
                        || sql.contains("for", "no", "key")
                        || sql.contains("for", "key", "share"));
        boolean writes =
                Stream.of("insert", "update", "delete", "merge").anyMatch(verb -> sql.contains("as", "(", verb));
        if (frame.isReadOnly() && (!isQuery || locks || writes) && !(statement instanceof TypedStatement.CursorUse)) {
            throw Raising.asPostgres(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    (locks ? "SELECT FOR UPDATE" : statement.tag()) + " is not allowed in a non-volatile function");
        }
    }

    /** Runs SQL that this text stands for in an error's context. */
    <T> T running(String context, Supplier<T> work) {
        String before = frame.running;
        frame.running = frame.signature != null && frame.signature.language().equals("sql") ? "" : context;
        try {
            return work.get();
        } catch (SqlError e) {
            throw frame.located(e);
        } finally {
            frame.running = before;
        }
    }

    static String described(String statement) {
        return "SQL statement \"" + statement + "\"";
    }

    static Tokens tokens(String sql) {
        return statement(sql).tokens();
    }

    private static TypedStatement statement(String sql) {
        return Memo.forEver("statement", sql, () -> Classifier.classify(new Tokens(sql)));
    }

    // Assignments

    void assign(List<String> target, Value value, Namespace scope) {
        Namespace.Found found = scope.require(target);
        Variable variable = found.variable();
        Value before = variable.value;
        variable.set(
                found.fields(),
                type -> found.fields().isEmpty()
                        ? conversions.kept(conversions.to(type, value))
                        : conversions.to(type, value));
        if (!found.fields().isEmpty() && variable.type.traits().isDomain()) {
            Value changed = variable.value;
            variable.value = before;
            variable.value = conversions.row(variable.type, changed.fields());
        }
    }

    /** One row variable takes all of the values, and otherwise each target takes one. */
    void assignRow(List<List<String>> targets, Type shape, List<Value> values, Namespace scope) {
        Namespace.Found first = scope.require(targets.getFirst());
        Type row = first.variable().type;
        boolean whole = targets.size() == 1 && first.fields().isEmpty() && row.isRow();
        if (!(whole && row.isRecord())
                && values.size() != (whole ? row.knownFields().size() : targets.size())) {
            new Raising(this)
                    .extra(
                            "strict_multi_assignment",
                            new SqlError("42804", "number of source and target fields in assignment does not match"));
        }
        if (whole) {
            first.variable()
                    .set(
                            List.of(),
                            type -> type.isRecord() ? Value.ofRow(shape, values) : conversions.row(type, values));
            return;
        }
        for (int i = 0; i < targets.size(); i++) {
            assign(targets.get(i), i < values.size() ? values.get(i) : conversions.nothing(), scope);
        }
    }

    void assign(Code.Assign assignment, Namespace scope) {
        Tokens path = assignment.path();
        String context = "PL/pgSQL assignment \"" + String.join(".", assignment.name()) + path.sql() + " := "
                + assignment.value().sql() + "\"";
        StringBuilder steps = new StringBuilder();
        List<Value> subscripts = new ArrayList<>();
        for (int i = 0; i < path.size(); i = path.skip(i)) {
            if (!path.is(i, "[")) {
                steps.append(path.text(i));
                continue;
            }
            int close = path.skip(i) - 1;
            int colon = path.find(i + 1, close, ":");
            steps.append('[').append(subscript(path.text(i + 1, colon), scope, subscripts));
            steps.append(colon < close ? ":" + subscript(path.text(colon + 1, close), scope, subscripts) : "")
                    .append(']');
        }
        Value value = evaluate(assignment.value(), scope, context);
        if (path.size() > 0) {
            Namespace.Found found = scope.require(assignment.name());
            Value whole = found.variable().at(found.fields());
            Value part = value;
            value = running(context, () -> conversions.withPart(whole, steps.toString(), subscripts, part));
        }
        assign(assignment.name(), value, scope);
    }

    private String subscript(String expression, Namespace scope, List<Value> values) {
        if (expression.isEmpty()) {
            return "";
        }
        values.add(evaluate(tokens(expression), scope));
        return "$" + (values.size() + 2);
    }
}
