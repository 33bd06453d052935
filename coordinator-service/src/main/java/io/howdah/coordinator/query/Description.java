package io.howdah.coordinator.query;

import io.howdah.coordinator.catalog.ResultTypes;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.RowSecuritySetting;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.rpc.Describe;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.util.List;

/**
 * What the catalog says of a statement that it has analysed but not run.
 *
 * @param parameterTypes their OIDs
 */
public record Description(List<Integer> parameterTypes, List<ResultColumn> columns) {
    /**
     * Throws PostgreSQL's own error for a statement that it does not accept.
     *
     * @param types an OID for each parameter, or 0 to have it inferred
     */
    public static Description of(Transaction transaction, String sql, List<Integer> types) {
        Step step = Step.newBuilder()
                .setDescribe(Describe.newBuilder().setSql(sql).addAllParameterTypes(types))
                .build();
        return new RowSecuritySetting(transaction).inspect(() -> {
            Reply reply = transaction.call(Server.CATALOG, List.of(step));
            return new Description(
                    reply.getParameterTypesList(), ResultTypes.columns(transaction, reply.getFieldsList()));
        });
    }
}
