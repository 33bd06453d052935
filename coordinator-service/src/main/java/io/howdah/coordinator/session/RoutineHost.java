package io.howdah.coordinator.session;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.session.routine.Host;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Characteristics;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a stepped routine's statements down the session's ordinary path. */
final class RoutineHost implements Host {
    private final TransactionBlock block;
    private final Dispatcher dispatcher;
    private final QueryEngine queries;

    RoutineHost(TransactionBlock block, Dispatcher dispatcher, QueryEngine queries) {
        this.block = block;
        this.dispatcher = dispatcher;
        this.queries = queries;
    }

    @Override
    public Transaction transaction() {
        return block.forStatement(false);
    }

    @Override
    public <T> T run(TypedStatement statement, List<Argument> arguments, Function<Result, T> reader) {
        Transaction transaction = transaction();
        SessionState state = transaction.links().session();
        boolean isCommand = !(statement instanceof DataStatement || statement instanceof TypedStatement.CursorUse);
        transaction.endInnerStatement();
        if (isCommand) {
            state.runsCommand(true);
        }
        T read;
        try (Result result = dispatcher.run(new Portal(statement, arguments, false))) {
            read = reader.apply(result);
        } finally {
            if (isCommand) {
                state.runsCommand(false);
            }
        }
        transaction().endInnerStatement();
        return read;
    }

    @Override
    public Result run(PreparedPlan plan, List<@Nullable String> values) {
        return queries.run(transaction(), plan, values);
    }

    @Override
    public Result runOnCatalog(Tokens query) {
        return queries.onCatalog(transaction(), query);
    }

    @Override
    public <T> T attempt(Supplier<T> work) {
        return block.attempt(work);
    }

    @Override
    public void end(boolean commit, boolean chain) {
        Characteristics mode = transaction().links().characteristics();
        String start = transaction().links().clock().statementStart();
        if (commit) {
            block.commit();
        } else {
            block.rollBack();
        }
        transaction().links().clock().continueStatement(start);
        if (chain) {
            transaction().settings().setCharacteristics(mode);
        }
    }
}
