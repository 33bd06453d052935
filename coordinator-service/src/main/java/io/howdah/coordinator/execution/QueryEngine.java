package io.howdah.coordinator.execution;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.cache.PlanCache;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.PlacedViews;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.ParameterizedSql;
import io.howdah.sql.statement.Syntax;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Answers SELECT, INSERT, UPDATE, DELETE and MERGE. */
@Component
public final class QueryEngine {
    /** Each retry follows another session's DDL, and a migration commits many in a row. */
    private static final int MOST_PLANS = 50;

    private static final int PLANS_BESIDE_MOVES = 3;
    private static final int LONGEST_KEPT = 10_000;
    private static final Duration RECOVERY_PAUSE = Duration.ofMillis(100);

    private static final Pattern TIME_TYPE = Pattern.compile("_?(date|time|ts)");

    private final PlanCache plans;
    private final Executor executor;

    QueryEngine(PlanCache plans, Executor executor) {
        this.plans = plans;
        this.executor = executor;
    }

    /** Has the catalog run a command, such as FETCH, that is never planned but may call any of the users' functions. */
    public Result onCatalog(Transaction transaction, Tokens tokens) {
        Plan plan = Plan.onCatalog(Plan.Effects.ofUserCode(false));
        List<ResultColumn> columns =
                Description.of(transaction.links(), tokens, List.of()).columns();
        PreparedPlan anyVersion = new PreparedPlan(plan, PlanRun.ANY_VERSION, columns, List.of());
        return execute(bind(
                transaction,
                tokens,
                List.of(),
                new PlanCache.Found(anyVersion, ParameterizedSql.asWritten(tokens)),
                false));
    }

    public Result run(Transaction transaction, DataStatement statement, List<Argument> arguments) {
        return withPlan(transaction, statement, arguments, false, bound -> executor.run(bound, true));
    }

    /** For a plan that was not made from a statement. */
    public Result run(Transaction transaction, PreparedPlan plan, List<@Nullable String> values) {
        PlanRun run = new PlanRun(
                transaction,
                new Arguments(values),
                plan.schemaVersion(),
                false,
                new RunTotals(transaction.links().session().helper(RunTotals.class)));
        return executor.run(new BoundPlan(plan, run, "", new Tokens(""), TypedValues.NONE, false), true);
    }

    public Result execute(BoundPlan bound) {
        return executor.run(bound, false);
    }

    /**
     * Gives the statement's plan to {@code use}, and a new one if that finds that the schema has changed.
     *
     * @param interleaved whether other statements may run before all of the rows are read, as with a cursor
     */
    public <T extends @Nullable Object> T withPlan(
            Transaction transaction,
            DataStatement statement,
            List<Argument> arguments,
            boolean interleaved,
            Function<BoundPlan, T> use) {
        Tokens tokens = statement.tokens();
        requireArguments(tokens, arguments.size());
        long version = -1;
        for (int tries = 1; tries <= MOST_PLANS; tries++) {
            try {
                PlanCache.Found found = plans.find(transaction, statement, arguments);
                BoundPlan bound = bind(transaction, tokens, arguments, found, interleaved);
                try {
                    return use.apply(bound);
                } catch (SqlError e) {
                    // Locking a table that has been dropped fails before the plan's version can be checked.
                    if (!e.sqlState().matches("42P01|3F000")
                            || !e.fields().context().isEmpty()) {
                        throw e;
                    }
                    if (!transaction.restart()) {
                        throw PlacedViews.ifStorageIsGone(e);
                    }
                    if (transaction.links().inspect(transaction.schema()::read)
                            == found.prepared().schemaVersion()) {
                        throw e;
                    }
                }
            } catch (StalePlan e) {
                transaction.restart();
                version = catchUp(transaction, tries, version);
            }
        }
        throw new SqlError(SqlState.SERIALIZATION_FAILURE, "the schema kept changing while the statement was planned");
    }

    /** Readies the transaction to plan again, and returns the schema version that it will plan for. */
    private static long catchUp(Transaction transaction, int tries, long lastVersion) {
        boolean keepsSnapshot =
                transaction.links().characteristics().isolation().keepsSnapshot();
        if (tries >= PLANS_BESIDE_MOVES && !keepsSnapshot) {
            // The steps of a rebalance must not overtake a statement for ever.
            transaction.layout().hold();
        }
        long version = transaction.links().inspect(transaction.schema()::read);
        if (version == lastVersion && !keepsSnapshot) {
            // The plan was current, so a worker lacks a commit until recovery gets to it.
            LockSupport.parkNanos(RECOVERY_PAUSE.toNanos());
        }
        return version;
    }

    private static BoundPlan bind(
            Transaction transaction,
            Tokens tokens,
            List<Argument> arguments,
            PlanCache.Found found,
            boolean interleaved) {
        List<ResultTypes.Type> types = found.prepared().parameters();
        List<@Nullable String> own = Argument.texts(arguments, types);
        for (int i = 0; i < own.size(); i++) {
            String value = own.get(i);
            if (value != null
                    && TIME_TYPE.matcher(types.get(i).name()).lookingAt()
                    && ClockNames.WORD.matcher(value).find()) {
                transaction.links().session().requireIsoDates();
                // Each worker would read its own clock.
                own.set(
                        i,
                        transaction
                                .links()
                                .query(
                                        Server.CATALOG,
                                        "SELECT " + Quote.literal(value) + "::"
                                                + types.get(i).sql())
                                .getFirst()
                                .text(0));
            }
        }
        List<@Nullable String> all = found.shape().values(own);
        PlanRun run = new PlanRun(
                transaction,
                new Arguments(all),
                found.prepared().schemaVersion(),
                interleaved,
                new RunTotals(transaction.links().session().helper(RunTotals.class)));
        return new BoundPlan(
                found.prepared(),
                run,
                "",
                tokens,
                new TypedValues(own, Lists.transform(arguments, Argument::type)),
                found.prepared().plan().body() instanceof Plan.OnCatalog
                        && repeats(transaction, tokens, found, interleaved));
    }

    private static boolean repeats(Transaction transaction, Tokens tokens, PlanCache.Found found, boolean interleaved) {
        return !interleaved
                && found.prepared().schemaVersion() != PlanRun.ANY_VERSION
                && found.shape().slots().stream().noneMatch(ParameterizedSql.Literal.class::isInstance)
                && tokens.sql().length() < LONGEST_KEPT
                && !transaction.links().characteristics().isolation().keepsSnapshot()
                && !transaction.seesOwnSchema()
                && !DataStatement.readsClock(tokens);
    }

    private static void requireArguments(Tokens tokens, int given) {
        if (given > Syntax.MOST_PARAMETERS) {
            throw new SqlError(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "a statement can have at most " + Syntax.MOST_PARAMETERS + " parameters");
        }
        long needed = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.kind(i) == TokenKind.PARAMETER) {
                String number = tokens.text(i).substring(1);
                long value = number.length() > 9 ? Long.MAX_VALUE : Long.parseLong(number);
                if (value > given) {
                    throw new SqlError("42P02", "there is no parameter $" + number)
                            .withHint("The request has " + given + " parameters.")
                            .withPosition(tokens.sql().codePointCount(0, tokens.start(i)) + 1);
                }
                needed = Math.max(needed, value);
            }
        }
        if (needed < given && tokens.size() > 0) {
            throw new SqlError(
                    SqlState.PROTOCOL_VIOLATION,
                    "the request has " + given + " parameters, but the statement takes " + needed);
        }
    }
}
