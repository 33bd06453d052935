package io.howdah.coordinator.catalog;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.rpc.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Names the catalog's type OIDs, for results and parameters. */
public final class ResultTypes {
    private static final int FIRST_USER_OID = 16_384;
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

    private ResultTypes() {}

    public static List<ResultColumn> columns(Transaction transaction, List<Field> fields) {
        Map<Integer, Type> types =
                lookUp(transaction, fields.stream().map(Field::getType).toList());
        return fields.stream()
                .map(field -> {
                    Type type = Objects.requireNonNull(types.get(field.getType()));
                    return new ResultColumn(field.getName(), type.name(), type.shape());
                })
                .toList();
    }

    public static Map<Integer, Type> lookUp(Transaction transaction, Collection<Integer> oids) {
        Map<Integer, Type> types = new HashMap<>(BUILT_IN);
        List<String> missing = oids.stream()
                .distinct()
                .filter(oid -> !types.containsKey(oid))
                .map(Integer::toUnsignedString)
                .toList();
        if (!missing.isEmpty()) {
            for (Row row : transaction.query(Server.CATALOG, LOOK_UP, Quote.array(missing))) {
                String element = row.nullable(4);
                Type type = new Type(
                        row.text(1),
                        row.text(2),
                        element == null
                                ? new ResultColumn.Scalar(row.text(3))
                                : new ResultColumn.ArrayOf(
                                        new ResultColumn.Scalar(element),
                                        row.text(5).charAt(0)));
                types.put((int) row.number(0), type);
                if (row.number(0) < FIRST_USER_OID) {
                    BUILT_IN.put(row.integer(0), type);
                }
            }
        }
        return types;
    }
}
