package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import io.howdah.coordinator.routine.Signature;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.routine.Twin;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call's parameters, and the values that it gives back. */
final class Invocation {
    final Namespace scope;

    /** That of its arguments, which its variables take; or empty. */
    final String collation;

    final List<Variable> inputs = new ArrayList<>();

    private final Evaluator evaluator;
    private final Signature signature;
    private final List<Variable> outputs = new ArrayList<>();
    private final List<Value> given = new ArrayList<>();

    /** With several OUT parameters, a record of them. */
    final Type result;

    private long characters;

    Invocation(Evaluator evaluator, Signature signature, Twin.Question call) {
        this.evaluator = evaluator;
        this.signature = signature;
        this.scope = new Namespace(null, signature.name());
        this.collation = call.collation() == null || call.collation().equals("\"default\"") ? "" : call.collation();
        boolean inSql = signature.language().equals("sql");

        for (int i = 0; i < signature.modes().size(); i++) {
            String name = signature.nameOf(i);
            Variable variable = new Variable(
                    name.isEmpty() ? "$" + (i + 1) : name,
                    evaluator.types.of(call.types().get(i)).collated(collation),
                    false);
            int input = signature.inputs().indexOf(i);
            if (input >= 0) {
                inputs.add(variable);
                variable.value = evaluator.conversions.kept(
                        new Value(variable.type, call.values().get(input)));
            }
            if (input >= 0 || !inSql) {
                scope.declare("$" + (inSql ? input + 1 : i + 1), variable);
                scope.declare(variable.name, variable);
            }
            if (signature.outputs().contains(i)) {
                outputs.add(variable);
            }
        }
        List<Type.Field> fields = IntStream.range(0, outputs.size())
                .mapToObj(i -> new Type.Field(
                        outputs.get(i).name.startsWith("$") ? "column" + (i + 1) : outputs.get(i).name,
                        outputs.get(i).type))
                .toList();
        this.result = givesRecordOfOutputs()
                ? evaluator.types.of(Type.RECORD).withFields(fields)
                : evaluator.types.of(
                        signature.isProcedure() ? Type.VOID : call.types().getLast());
        if (outputs.isEmpty() && signature.result().startsWith("any") && !inSql) {
            scope.declare("$0", new Variable("$0", result, false));
        }
    }

    boolean givesRecordOfOutputs() {
        return outputs.size() > (signature.isProcedure() ? 0 : 1);
    }

    boolean hasOutputs() {
        return !outputs.isEmpty();
    }

    /** Whether it may end with no RETURN. */
    boolean returnsByItself() {
        return signature.returnsSet() || hasOutputs() || result.oid() == Type.VOID;
    }

    /** Gives the OUT parameters as they are now. */
    void giveOutputs() {
        keep(
                givesRecordOfOutputs()
                        ? Value.ofRow(result, Lists.transform(outputs, output -> output.value))
                        : outputs.getFirst().value);
    }

    void give(Value value) {
        if (result.isRow()
                && value.text() != null
                && !value.type().isRow()
                && signature.language().equals("plpgsql")) {
            throw new SqlError("42804", "cannot return non-composite value from function returning composite type");
        }
        if (result.fields() != null
                && value.type().fields() != null
                && value.text() != null
                && signature.language().equals("plpgsql")) {
            requireShape(
                    result,
                    value.type(),
                    signature.returnsSet()
                            ? "wrong record type supplied in RETURN NEXT"
                            : "returned record type does not match expected record type");
        }
        keep(evaluator.conversions.to(result, value));
    }

    /** RETURN QUERY converts nothing. */
    void giveAll(Rows rows) {
        if (!result.isRecord() || result.fields() != null) {
            requireShape(result, rows.type, "structure of query does not match function result type");
        }
        rows.forEachWhile(values -> {
            giveRow(rows.type, values);
            return true;
        });
    }

    /** A row of a query. In SQL, a lone column may hold the whole result. */
    void giveRow(Type shape, List<Value> values) {
        boolean whole = values.size() == 1
                && signature.language().equals("sql")
                && !givesRecordOfOutputs()
                && (values.getFirst().type().oid() == result.oid()
                        || values.getFirst().type().isRecord());
        if (!result.isRow() || whole) {
            keep(evaluator.conversions.to(result, values.getFirst()));
        } else {
            keep(result.fields() == null ? Value.ofRow(shape, values) : evaluator.conversions.row(result, values));
        }
    }

    /** For a function that the catalog has run itself. */
    void giveText(@Nullable String text) {
        keep(new Value(result, text));
    }

    /** What a trigger's function has returned. */
    @Nullable
    String triggerRow(Type table) {
        Value row = given.getFirst();
        if (row.text() != null && row.type().oid() != table.oid()) {
            requireShape(
                    table, row.type(), "returned row structure does not match the structure of the triggering table");
        }
        return row.text();
    }

    private static void requireShape(Type result, Type row, String message) {
        List<Type> wanted =
                result.fields() == null ? List.of(result) : Lists.transform(result.knownFields(), Type.Field::type);
        List<Type> found = Lists.transform(row.knownFields(), Type.Field::type);
        for (int i = 0; i < Math.min(wanted.size(), found.size()); i++) {
            // A result's columns do not show their domains.
            if (found.get(i).oid() != wanted.get(i).oid()
                    && !wanted.get(i).traits().isDomain()) {
                String column = result.fields() == null
                        ? String.valueOf(i + 1)
                        : "\"%s\" (position %d)"
                                .formatted(result.knownFields().get(i).name(), i + 1);
                throw new SqlError("42804", message)
                        .withDetail("Returned type %s does not match expected type %s in column %s."
                                .formatted(found.get(i).sql(), wanted.get(i).sql(), column));
            }
        }
        if (wanted.size() != found.size()) {
            throw new SqlError("42804", message)
                    .withDetail("Number of returned columns (%d) does not match expected column count (%d)."
                            .formatted(found.size(), wanted.size()));
        }
    }

    private void keep(Value value) {
        String text = value.text();
        characters += 8 + (text == null ? 0 : text.length());
        if (characters > Stepper.MOST_CHARACTERS) {
            throw Stepper.tooMuch();
        }
        given.add(evaluator.conversions.kept(value));
    }

    /** A procedure's OUT parameters. */
    List<Value> outputValues() {
        return given.isEmpty()
                ? new Value(result, null).fields()
                : given.getFirst().fields();
    }

    /** In the form that a {@link Twin} takes. */
    @Nullable
    String answer() {
        if (given.isEmpty() || (!signature.returnsSet() && given.getFirst().text() == null)) {
            return null;
        }
        if (signature.returnsSet() || (result.isRecord() && !hasOutputs())) {
            return asQuery();
        }
        return hasOutputs()
                ? Quote.array(shown(givesRecordOfOutputs() ? outputValues() : given))
                : shown(given).getFirst();
    }

    /** In the caller's words, so it comes after the routine's own settings have ended. */
    private List<@Nullable String> shown(List<Value> values) {
        return Value.texts(Lists.transform(values, evaluator.conversions::shown));
    }

    private String asQuery() {
        List<List<Value>> rows =
                result.isRow() ? given.stream().map(Value::fields).toList() : Lists.transform(given, List::of);
        StringJoiner columns = new StringJoiner(", ", "SELECT ", "");
        StringJoiner arrays = new StringJoiner(", ", " FROM ROWS FROM (", ")");
        StringJoiner names = new StringJoiner(", ", " given (", ")");
        for (int i = 0; i < rows.getFirst().size(); i++) {
            int column = i;
            String name = result.isRow()
                    ? " AS "
                            + Quote.name(
                                    given.getFirst().type().knownFields().get(i).name())
                    : "";
            columns.add("c" + i + "::" + rows.getFirst().get(i).type().sql() + name);
            arrays.add("pg_catalog.unnest("
                    + Quote.literal(Quote.array(shown(Lists.transform(rows, row -> row.get(column))))) + "::text[])");
            names.add("c" + i);
        }
        return columns.toString() + arrays + names;
    }
}
