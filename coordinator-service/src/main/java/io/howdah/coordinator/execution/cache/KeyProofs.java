package io.howdah.coordinator.execution.cache;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.planner.KeyProof;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ParameterizedSql;
import io.howdah.sql.tree.OneKey;
import java.util.List;
import java.util.Optional;

/** Has the catalog analyse the statements of one routine for a {@link KeyProof}. */
public final class KeyProofs {
    private final Transaction transaction;
    private final SchemaFacts facts = new SchemaFacts();
    private final LiveCatalog catalog;

    /** @param columns those of its result */
    public record Proved(Optional<OneKey> proof, List<ResultColumn> columns) {}

    public KeyProofs(Transaction transaction) {
        this.transaction = transaction;
        this.catalog = new LiveCatalog(transaction, facts, parameter -> "NULL::" + parameter.type());
    }

    /** @param twins as {@link KeyProof#of} takes them */
    public Proved of(Tokens statement, List<Integer> types, List<Integer> twins) {
        Analyser.Analysis analysis =
                new Analyser(transaction, ParameterizedSql.asWritten(statement), types).run(version -> facts, false);
        return new Proved(
                Optional.ofNullable(analysis.canonical())
                        .flatMap(canonical -> NeutralQuery.analysing(
                                transaction.links(), () -> KeyProof.of(canonical.sql(), twins, catalog))),
                analysis.columns());
    }
}
