package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Oids;
import io.howdah.model.Quote;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Names the catalog's type OIDs, for results and parameters. */
public final class ResultTypes {
    private static final Map<Integer, Type> BUILT_IN = new ConcurrentHashMap<>();

    private static final String LOOK_UP = """
            SELECT t.oid, t.typname, pg_catalog.format_type(t.oid, -1), base.typname, element.typname, element.typdelim
            FROM pg_catalog.pg_type t
            JOIN pg_catalog.pg_type base ON base.oid = pg_catalog.pg_basetype(t.oid)
            LEFT JOIN pg_catalog.pg_type element ON element.oid = pg_catalog.pg_basetype(base.typelem)
              AND base.typoutput = 'pg_catalog.array_out'::pg_catalog.regproc
            WHERE t.oid = ANY ($1::pg_catalog.oid[])
            """;

    /** @param sql the type as SQL spells it under the current search path, with no modifier implied */
    public record Type(String name, String sql, ResultColumn.Shape shape) {}

    private record Stored(
            long oid,
            String name,
            String sql,
            String base,
            @Nullable String element,
            @Nullable String delimiter) {}

    private ResultTypes() {}

    public static List<ResultColumn> columns(Links links, List<Answer.Field> fields) {
        Map<Integer, Type> types = lookUp(
                links, fields.stream().map(field -> field.origin().type()).toList());
        return fields.stream()
                .map(field -> {
                    Type type = Objects.requireNonNull(types.get(field.origin().type()));
                    return new ResultColumn(field.name(), type.name(), type.shape(), field.origin());
                })
                .toList();
    }

    /** A small result that came whole. */
    public static Result result(Links links, Answer answer) {
        return Result.of(columns(links, answer.fields()), answer.batch());
    }

    public static Map<Integer, Type> lookUp(Links links, Collection<Integer> oids) {
        Map<Integer, Type> types = new HashMap<>(BUILT_IN);
        List<String> missing = oids.stream()
                .distinct()
                .filter(oid -> !types.containsKey(oid))
                .map(Integer::toUnsignedString)
                .toList();
        if (!missing.isEmpty()) {
            for (Stored row : links.lookUp(Stored.class, LOOK_UP, Quote.array(missing))) {
                String element = row.element;
                Type type = new Type(
                        row.name,
                        row.sql,
                        element == null
                                ? new ResultColumn.Scalar(row.base)
                                : new ResultColumn.ArrayOf(
                                        new ResultColumn.Scalar(element),
                                        Objects.requireNonNull(row.delimiter).charAt(0)));
                types.put((int) row.oid, type);
                if (row.oid < Oids.FIRST_USER) {
                    BUILT_IN.put((int) row.oid, type);
                }
            }
        }
        return types;
    }
}
