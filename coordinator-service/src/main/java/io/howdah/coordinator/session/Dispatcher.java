package io.howdah.coordinator.session;

import io.howdah.coordinator.catalog.ResultTypes;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.SchemaStatements;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Reply;
import io.howdah.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands each statement to what runs its kind. */
final class Dispatcher {
    private final TransactionBlock block;
    private final SchemaStatements schema;

    Dispatcher(TransactionBlock block, SchemaStatements schema) {
        this.block = block;
        this.schema = schema;
    }

    Result run(Statement statement) {
        Tokens tokens = statement.tokens();
        if (TransactionControl.handles(tokens)) {
            new TransactionControl(block).run(tokens);
            return Result.none();
        }
        Transaction transaction = block.forStatement(statement.alone());
        if (tokens.isAny(0, "set", "reset", "show")) {
            return new SettingStatements(tokens, transaction).run();
        }
        List<@Nullable String> parameters = statement.arguments().stream()
                .<@Nullable String>map(argument -> argument.text(new ResultColumn.Scalar("text")))
                .toList();
        boolean query =
                tokens.isAny(0, "select", "with", "values", "table", "insert", "update", "delete", "merge", "(");
        if (query && !schema.claims(tokens)) {
            transaction.start();
            return onCatalog(tokens.sql(), parameters, transaction);
        }
        if (!schema.runsOutsideTransaction(tokens)) {
            if (!tokens.is(0, "lock")) {
                transaction.start();
            }
        } else if (!transaction.isSingle()) {
            throw new SqlError(
                    SqlState.ACTIVE_SQL_TRANSACTION, tokens.text(0) + " cannot run inside a transaction block");
        }
        return schema.run(
                tokens,
                parameters,
                transaction,
                (sql, values) -> onCatalog(sql, values, transaction).rowCount());
    }

    private static Result onCatalog(String sql, List<@Nullable String> parameters, Transaction transaction) {
        transaction.wrote(Server.CATALOG);
        Reply reply = transaction.call(Server.CATALOG, List.of(Steps.query(Steps.sql(sql, parameters))));
        return reply.getReturnsRows()
                ? Result.of(ResultTypes.columns(transaction, reply.getFieldsList()), RowBatch.of(reply.getRows()))
                : Result.count(reply.getAffected());
    }

    void discard() {}
}
