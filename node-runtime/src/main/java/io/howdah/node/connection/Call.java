package io.howdah.node.connection;

import io.howdah.model.Steps;
import io.howdah.rpc.Parameter;
import java.util.Arrays;
import java.util.List;

/**
 * A statement with its parameters.
 *
 * @param prepare whether the same text will come again, so that PostgreSQL should keep its plan
 * @param meaning tells apart equal texts that must not share one
 */
public record Call(String sql, List<Parameter> parameters, boolean prepare, long meaning) {
    public static Call once(String sql) {
        return new Call(sql, List.of(), false, 0);
    }

    public static Call prepared(String sql, String... parameters) {
        return new Call(sql, Arrays.stream(parameters).map(Steps::parameter).toList(), true, 0);
    }
}
