package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.explain.ExplainOptions;
import io.howdah.coordinator.explain.Explainer;
import io.howdah.coordinator.foreign.ForeignStatements;
import io.howdah.coordinator.foreign.ServerColumn;
import io.howdah.coordinator.query.Argument;
import io.howdah.coordinator.query.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.SchemaStatements;
import io.howdah.coordinator.sql.Passwords;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.Tokens;
import io.howdah.sql.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands each statement to what runs its kind. */
final class Dispatcher {
    private final TransactionBlock block;
    private final QueryEngine queries;
    private final SchemaStatements schema;
    private final Explainer explainer;
    private final CursorStatements cursors;
    private final PreparedStatements prepared;
    private final ForeignStatements foreign;

    Dispatcher(
            TransactionBlock block,
            Cursors cursors,
            QueryEngine queries,
            SchemaStatements schema,
            Explainer explainer,
            ForeignStatements foreign) {
        this.foreign = foreign;
        this.block = block;
        this.queries = queries;
        this.schema = schema;
        this.explainer = explainer;
        this.cursors = new CursorStatements(cursors, queries);
        this.prepared = new PreparedStatements(queries);
    }

    Result run(Statement statement) {
        Tokens tokens = statement.tokens();
        if (!ForeignStatements.isAboutServer(tokens)) {
            Passwords.refuse(tokens);
        }
        if (TransactionControl.handles(tokens)) {
            new TransactionControl(block).run(tokens);
            return Result.none();
        }
        Transaction transaction = block.forStatement(statement.alone());
        if (tokens.isAny(0, "set", "reset", "show")) {
            return new SettingStatements(tokens, transaction).run();
        }
        if (foreign.handles(tokens, transaction)) {
            foreign.run(tokens, transaction);
            return Result.none();
        }
        return run(
                new Statement(ServerColumn.resolve(transaction, tokens), statement.arguments(), statement.alone()),
                transaction);
    }

    private Result run(Statement statement, Transaction transaction) {
        Tokens tokens = statement.tokens();
        if (CursorStatements.handles(tokens)) {
            return cursors.run(statement, transaction);
        }
        if (tokens.isAny(0, "prepare", "deallocate", "discard")) {
            return manage(statement, transaction);
        }
        if (tokens.is(0, "explain")) {
            return explain(statement, transaction);
        }
        if (tokens.is(0, "execute") || (QueryEngine.handles(tokens) && !schema.claims(tokens))) {
            transaction.start();
            PreparedStatements.Call call = resolve(statement, transaction);
            return tokens.is(0, "execute") && schema.claims(call.tokens())
                    ? changeSchema(call.tokens(), call.arguments(), transaction)
                    : queries.run(transaction, call.tokens(), call.arguments(), false);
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
        if (tokens.is(0, "create") && tokens.contains("as", "execute")) {
            transaction.start();
            PreparedStatements.Call call = prepared.inCreateTable(statement, transaction);
            return changeSchema(call.tokens(), call.arguments(), transaction);
        }
        return changeSchema(tokens, statement.untypedArguments(), transaction);
    }

    /** The query or write that a statement is or, if it is an EXECUTE, stands for. */
    private PreparedStatements.Call resolve(Statement statement, Transaction transaction) {
        PreparedStatements.Call call = statement.tokens().is(0, "execute")
                ? prepared.call(statement, transaction)
                : new PreparedStatements.Call(statement.tokens(), statement.untypedArguments());
        if (call.tokens().contains("where", "current", "of")) {
            throw SqlError.unsupported(
                    "WHERE CURRENT OF is not supported", "Fetch the row's primary key, and name the row by that.");
        }
        return call;
    }

    private Result explain(Statement statement, Transaction transaction) {
        ExplainOptions options = ExplainOptions.parse(statement.tokens());
        Statement subject = statement.from(options.end());
        transaction.start();
        if (subject.tokens().is(0, "declare")) {
            subject = CursorStatements.checked(subject, transaction).query();
        }
        PreparedStatements.Call call = resolve(subject, transaction);
        Tokens tokens = call.tokens();
        if (!QueryEngine.handles(tokens) && !tokens.isAny(0, "create", "refresh")) {
            throw new Words(tokens, 0).syntaxError();
        }
        if (!QueryEngine.handles(tokens) || schema.claims(tokens)) {
            throw SqlError.unsupported(
                    "a statement that changes the schema cannot be explained", "Explain its query alone.");
        }
        return explainer.explain(transaction, options, tokens, call.arguments());
    }

    /** PREPARE, DEALLOCATE and DISCARD. */
    private Result manage(Statement statement, Transaction transaction) {
        Tokens tokens = statement.tokens();
        if (tokens.is(0, "prepare")) {
            transaction.start();
            prepared.prepare(statement, transaction);
        } else if (tokens.is(0, "deallocate")) {
            prepared.deallocate(tokens);
        } else if (!tokens.is(1, "all") || tokens.size() > 2) {
            transaction.start();
            return queries.onCatalog(transaction, tokens);
        } else if (transaction.isSingle()) {
            prepared.clear();
            block.discard();
        } else {
            throw new SqlError(SqlState.ACTIVE_SQL_TRANSACTION, "DISCARD ALL cannot run inside a transaction block");
        }
        return Result.none();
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
}
