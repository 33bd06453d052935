package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.Collections;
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
     * @param types an OID for each of the first parameters, or 0 to have it inferred
     */
    public static Description of(Links links, Tokens statement, List<Integer> types) {
        List<Integer> all = new ArrayList<>(types);
        all.addAll(Collections.nCopies(Math.max(0, Syntax.parameterCount(statement) - types.size()), 0));
        Op step = Op.describe(statement.sql(), all);
        return NeutralQuery.analysing(links, () -> {
            Answer reply = links.call(Server.CATALOG, List.of(step));
            return new Description(reply.parameterTypes(), ResultTypes.columns(links, reply.fields()));
        });
    }
}
