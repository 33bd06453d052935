package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.session.Session;
import io.howdah.model.Oids;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.FrontendMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The fast path, by which drivers use large objects. A call runs as the SELECT that it stands for. */
final class FunctionCalls {
    private static final String LOOK_UP = """
            SELECT pg_catalog.format('%s.%I', pronamespace::pg_catalog.regnamespace, proname), proname,
                ARRAY(SELECT pg_catalog.unnest(proargtypes)), provariadic <> 0, prokind = 'f' AND NOT proretset
            FROM pg_catalog.pg_proc WHERE oid = $1
            """;

    private final ResultWriter results;
    private final Map<Integer, Callee> builtIn = new HashMap<>();

    private record Callee(String sql, String name, List<String> types, boolean variadic, boolean plain) {}

    FunctionCalls(ResultWriter results) {
        this.results = results;
    }

    void run(FrontendMessage.FunctionCall call, Session session) {
        Callee callee = find(call.function(), session);
        int count = call.values().size();
        if (count != callee.types.size()) {
            throw new SqlError(
                    SqlState.PROTOCOL_VIOLATION,
                    "function call message contains %d arguments but function requires %d"
                            .formatted(count, callee.types.size()));
        }
        List<Argument> arguments = new ArrayList<>();
        List<String> places = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int type = Integer.parseUnsignedInt(callee.types.get(i));
            String text = BinaryValues.read(
                    session, type, call.values().get(i), ResultWriter.isBinary(call.formats(), i, count));
            arguments.add(new Argument(type, shape -> text));
            places.add((callee.variadic && i == count - 1 ? "VARIADIC $" : "$") + (i + 1));
        }
        String sql = "SELECT " + callee.sql + "(" + String.join(", ", places) + ")";
        session.execute(session.bind(session.parse(sql).getFirst().statement(), arguments, true), result -> {
            RowBatch row = Objects.requireNonNull(result.next());
            ByteBuffer value = ResultWriter.values(
                            session, result.columns(), List.of(call.binaryResult() ? 1 : 0), row, 0, 1)
                    .getFirst()
                    .getFirst();
            result.drain();
            session.sync();
            results.write(new BackendMessage.FunctionResult(value));
        });
    }

    private Callee find(int oid, Session session) {
        Callee callee = builtIn.get(oid);
        if (callee != null) {
            return callee;
        }
        String number = Integer.toUnsignedString(oid);
        callee = session.inspect(links -> links.lookUp(Callee.class, LOOK_UP, number)).stream()
                .findFirst()
                .orElseThrow(() -> new SqlError("42883", "function with OID " + number + " does not exist"));
        if (!callee.plain) {
            throw new SqlError(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "cannot call function \"" + callee.name + "\" via fastpath interface");
        }
        if (Integer.compareUnsigned(oid, Oids.FIRST_USER) < 0) {
            builtIn.put(oid, callee);
        }
        return callee;
    }
}
