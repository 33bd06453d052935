package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.reference.ReferenceChanges;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.sql.Syntax;
import io.howdah.coordinator.transaction.RowSecuritySetting;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Describe;
import io.howdah.rpc.Step;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs DDL, maintenance commands, DO and CALL, and the functions and clauses that place tables. */
@Component
public final class SchemaStatements {
    private final ReferenceChanges references;
    private final UserCode userCode;

    /** Runs a SELECT, INSERT, UPDATE or DELETE through the planner, in the same transaction. */
    public interface Planned {
        /** Returns its row count. */
        long run(String sql, List<@Nullable String> parameters);
    }

    SchemaStatements(ReferenceChanges references, UserCode userCode) {
        this.references = references;
        this.userCode = userCode;
    }

    /** Whether a statement that starts like a query belongs here: SELECT INTO, or a call that places a table. */
    public boolean claims(Tokens query) {
        return Command.of(query) != Command.UNKNOWN;
    }

    /** Whether the statement runs outside any transaction, as VACUUM does. */
    public boolean runsOutsideTransaction(Tokens statement) {
        return switch (Command.of(statement)) {
            case VACUUM, CREATE_INDEX_CONCURRENTLY, DROP_INDEX_CONCURRENTLY -> true;
            case REBUILD -> Maintenance.rebuildsOutside(statement);
            case ALTER_TABLE ->
                statement.contains("detach", "partition") && statement.is(statement.size() - 1, "concurrently");
            default -> false;
        };
    }

    public Result run(Tokens statement, List<@Nullable String> parameters, Transaction transaction, Planned planned) {
        Command command = Command.of(statement);
        if (Syntax.hasEscapedName(statement)) {
            throw SqlError.unsupported(
                    "a name in this statement cannot have Unicode escapes", "Write its characters in double quotes.");
        }
        if (runsOutsideTransaction(statement) || command == Command.CODE || command == Command.LOCK) {
            return run(command, statement, parameters, transaction, planned);
        }
        RowSecuritySetting setting = new RowSecuritySetting(transaction);
        Planned asSet = (String sql, List<@Nullable String> values) -> setting.asSet(() -> planned.run(sql, values));
        Supplier<Result> work = () -> run(command, statement, parameters, transaction, asSet);
        return setting.on(
                () -> command.locksTables() ? WorkerLocks.givingWay(transaction, statement, work) : work.get());
    }

    private Result run(
            Command command,
            Tokens statement,
            List<@Nullable String> parameters,
            Transaction transaction,
            Planned planned) {
        Result result = Result.none();
        switch (command) {
            case DEFINITION -> Definitions.run(transaction, statement);
            case ALTER_SEQUENCE -> Definitions.alterSequence(transaction, statement);
            case CREATE_TABLE -> result = new CreateTable(transaction, statement).run(parameters, planned);
            case SELECT_INTO -> result = selectInto(statement, parameters, transaction, planned);
            case ALTER_TABLE -> new AlterTable(transaction, planned, statement).run();
            case CREATE_MATERIALIZED_VIEW -> result = new MaterializedViews(transaction, planned).create(statement);
            case REFRESH -> new MaterializedViews(transaction, planned).refresh(statement);
            case CREATE_INDEX_CONCURRENTLY -> new ConcurrentIndexes(transaction, statement).create();
            case DROP_INDEX_CONCURRENTLY -> new ConcurrentIndexes(transaction, statement).drop();
            case TRUNCATE -> new Maintenance(transaction, statement).truncate();
            case LOCK -> new Maintenance(transaction, statement).lock();
            case ANALYZE -> new Maintenance(transaction, statement).analyze();
            case VACUUM -> new Maintenance(transaction, statement).vacuum();
            case REBUILD -> new Maintenance(transaction, statement).rebuild();
            case CODE -> result = new CodeBlock(transaction, statement, parameters).run(userCode);
            case PLACING_CALL -> result = new PlacingCalls(transaction).run(statement, parameters, userCode);
            case UNKNOWN -> throw refusal(transaction, statement);
        }
        if (command.mayRunUserCode()) {
            references.applyAfter(transaction, command == Command.CODE ? statement.sql() : "");
        }
        return result;
    }

    private static Result selectInto(
            Tokens query, List<@Nullable String> parameters, Transaction transaction, Planned planned) {
        transaction.requireWritable("SELECT INTO");
        try {
            return new CreateTable(transaction, CreateTable.fromSelectInto(query)).run(parameters, planned);
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }

    /** PostgreSQL's own error if the text is not SQL, or is not allowed there either. */
    private static SqlError refusal(Transaction transaction, Tokens statement) {
        // Only what a rollback undoes is run. The rest is just parsed.
        Step trial = statement.isAny(0, "create", "alter", "drop", "grant", "revoke", "comment", "checkpoint")
                ? Steps.execute(statement.sql())
                : Step.newBuilder()
                        .setDescribe(Describe.newBuilder().setSql(statement.sql()))
                        .build();
        try {
            transaction.inspect(() -> transaction.call(Server.CATALOG, List.of(trial)));
        } catch (SqlError e) {
            if (e.is(SqlState.SYNTAX_ERROR) || e.is(SqlState.INSUFFICIENT_PRIVILEGE)) {
                return e;
            }
        }
        return SqlError.unsupported(
                statement.text(0, Math.min(2, statement.size())) + " is not supported",
                "Roles, databases, replication and server settings are managed on each PostgreSQL server.");
    }
}
