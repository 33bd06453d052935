package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.query.Argument;
import io.howdah.coordinator.query.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.SchemaStatements;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands each statement to what runs its kind. */
final class Dispatcher {
    private final TransactionBlock block;
    private final QueryEngine queries;
    private final SchemaStatements schema;

    Dispatcher(TransactionBlock block, QueryEngine queries, SchemaStatements schema) {
        this.block = block;
        this.queries = queries;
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
        List<Argument> arguments = statement.arguments().stream()
                .map(argument -> new Argument(0, argument::text))
                .toList();
        if (QueryEngine.handles(tokens) && !schema.claims(tokens)) {
            transaction.start();
            return queries.run(transaction, tokens, arguments, false);
        }
        if (tokens.is(0, "copy")) {
            throw SqlError.unsupported(
                    "COPY is not supported",
                    "Load rows with POST /v1/tables/{table}/rows, and export them with a query that accepts text/csv.");
        }
        if (tokens.is(0, "listen")) {
            throw SqlError.unsupported(
                    "LISTEN is not supported", "A session has no channel to be notified on. Poll a table.");
        }
        if (tokens.isAny(0, "notify", "unlisten")) {
            transaction.start();
            transaction.wrote(Server.CATALOG);
            transaction.execute(Server.CATALOG, tokens.sql());
            return Result.none();
        }
        return changeSchema(tokens, arguments, transaction);
    }

    private Result changeSchema(Tokens tokens, List<Argument> arguments, Transaction transaction) {
        if (schema.runsOutsideTransaction(tokens)) {
            if (!transaction.isSingle()) {
                throw new SqlError(
                        SqlState.ACTIVE_SQL_TRANSACTION, tokens.text(0) + " cannot run inside a transaction block");
            }
        } else if (!tokens.is(0, "lock")) {
            transaction.start();
        }
        List<@Nullable String> parameters = new ArrayList<>();
        arguments.forEach(argument -> parameters.add(argument.text().apply(new ResultColumn.Scalar("text"))));
        return schema.run(tokens, parameters, transaction, (sql, values) -> {
            transaction.becomeCompound();
            List<Argument> given = new ArrayList<>();
            values.forEach(value -> given.add(Argument.of(value)));
            try (Result result = queries.run(transaction, new Tokens(sql), given, false)) {
                return result.drain();
            }
        });
    }

    void discard() {}
}
