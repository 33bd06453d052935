package io.howdah.coordinator.session.routine;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Twin;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the catalog do to values what PL/pgSQL does to them outside expressions. */
final class Conversions {
    private final Host host;
    private final Types types;

    Conversions(Host host, Types types) {
        this.host = host;
        this.types = types;
    }

    /** As an assignment converts it. */
    Value to(Type target, Value value) {
        Type source = value.type();
        if (target.isRecord()) {
            return toRecord(target, value);
        }
        if (target.fields() != null
                && source.fields() != null
                && source.oid() != target.oid()
                && value.text() != null) {
            return row(target, value.fields());
        }
        String text = value.text();
        if (source.oid() != target.oid() && (text != null || target.traits().isDomain())) {
            text = source.isRecord() || source.oid() == Type.VOID ? read(target, text) : cast(target, value);
        }
        boolean fits = text == null
                || target.modifier() < 0
                || (source.oid() == target.oid() && source.modifier() == target.modifier());
        return new Value(
                target,
                fits
                        ? text
                        : one("SELECT " + target.traits().reading(), List.of(new Value(types.of(Type.TEXT), text))));
    }

    private Value toRecord(Type target, Value value) {
        if (value.text() != null && !value.type().isRow()) {
            throw new SqlError("42804", "cannot assign non-composite value to a record variable");
        }
        if (target.fields() != null && value.text() != null) {
            return value.type().fields() == null ? new Value(target, value.text()) : row(target, value.fields());
        }
        return value.type().isRow() && target.fields() == null ? value : new Value(target, null);
    }

    /** Fields that are missing are NULL, and those too many are dropped. */
    Value row(Type target, List<Value> values) {
        List<Value> fields = new ArrayList<>();
        for (Type.Field field : target.knownFields()) {
            fields.add(to(field.type(), fields.size() < values.size() ? values.get(fields.size()) : nothing()));
        }
        Value row = Value.ofRow(target, fields);
        return target.traits().isDomain() ? new Value(target, read(target, row.text())) : row;
    }

    /** In the form that a variable holds. A name may come to mean another object, and a number cannot. */
    Value kept(Value value) {
        return value.type().namesObjects()
                ? new Value(value.type(), one("SELECT $1::pg_catalog.oid", List.of(value)))
                : value;
    }

    /** As PostgreSQL would print a value that was {@link #kept}. */
    Value shown(Value value) {
        return value.type().namesObjects() ? new Value(value.type(), read(value.type(), value.text())) : value;
    }

    Value nothing() {
        return new Value(types.of(Type.TEXT), null);
    }

    private @Nullable String read(Type target, @Nullable String text) {
        return one("SELECT $1", List.of(new Value(target, text)));
    }

    private @Nullable String cast(Type target, Value value) {
        if (value.type().oid() == Type.INTEGER && (target.oid() == Type.BIGINT || target.oid() == Type.TEXT)) {
            return value.text();
        }
        return one(
                "SELECT howdah.assign($1, (SELECT NULL::"
                        + types.of(target.oid()).sql() + " WHERE false))",
                List.of(value));
    }

    /** @param path subscripts and fields, with $3 and so on for the values of the subscripts */
    Value withPart(Value whole, String path, List<Value> subscripts, Value part) {
        List<Value> values = new ArrayList<>(List.of(whole, part));
        if (path.equals("[$3]")
                && whole.type().traits().element() != 0
                && !part.type().isRecord()) {
            values.add(1, to(types.of(Type.INTEGER), subscripts.getFirst()));
            return new Value(types.of(whole.type().oid()), one("SELECT howdah.assign_element($1, $2, $3)", values));
        }
        // No function that was written beforehand can take any path.
        values.addAll(subscripts);
        values.set(1, part.type().isRecord() ? new Value(types.of(Type.TEXT), part.text()) : part);
        Links links = host.transaction().links();
        links.session().noteCompiled(1);
        String name = Twin.name(links, 0);
        String parameters = values.stream().map(value -> value.type().sql()).collect(Collectors.joining(", "));
        String numbers =
                IntStream.rangeClosed(1, values.size()).mapToObj(i -> "$" + i).collect(Collectors.joining(", "));
        host.transaction().endInnerStatement();
        return new Value(
                types.of(whole.type().oid()),
                links.inspect(() -> {
                            links.later(
                                    Server.CATALOG,
                                    Op.execute("CREATE FUNCTION %s(INOUT %s) LANGUAGE plpgsql AS %s"
                                            .formatted(
                                                    name,
                                                    parameters,
                                                    Quote.literal("BEGIN $1" + path + " := $2; END"))));
                            return ask("SELECT " + name + "(" + numbers + ")", values)
                                    .rows();
                        })
                        .getFirst()
                        .nullable(0));
    }

    /** An array's elements or, with some dimensions, its slices. */
    List<Value> parts(Value array, int dimensions) {
        if (dimensions > 0) {
            return ask("SELECT howdah.slices($1, " + dimensions + ")", List.of(array)).rows().stream()
                    .map(row -> new Value(array.type(), row.nullable(0)))
                    .toList();
        }
        Type element = types.of(array.type().traits().element());
        return ask("SELECT pg_catalog.unnest($1)", List.of(array)).rows().stream()
                .map(row -> new Value(element, row.nullable(0)))
                .toList();
    }

    private @Nullable String one(String sql, List<Value> values) {
        return ask(sql, values).rows().getFirst().nullable(0);
    }

    private Answer ask(String sql, List<Value> values) {
        Transaction transaction = host.transaction();
        TaskSql query = TaskSql.of(sql, Value.texts(values));
        // A function that reads a value of any type takes its text.
        TaskSql typed = sql.contains("cstring")
                ? query
                : query.typed(
                        Lists.transform(values, value -> (int) value.type().oid()));
        try {
            return transaction
                    .links()
                    .call(
                            Server.CATALOG,
                            List.of(Op.query(
                                    transaction.seesOwnSchema()
                                            ? typed
                                            : typed.prepared(transaction
                                                    .links()
                                                    .session()
                                                    .meaning(
                                                            transaction.schema().expected())))));
        } catch (SqlError e) {
            throw e.fields().context().contains("howdah.refuse") ? e : e.withContext("");
        }
    }
}
