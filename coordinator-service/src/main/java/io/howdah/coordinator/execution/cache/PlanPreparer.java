package io.howdah.coordinator.execution.cache;

import com.google.common.base.Throwables;
import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.NameBinding;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.Planner;
import io.howdah.planner.PlannerOptions;
import io.howdah.planner.PlannerOptions.Caller;
import io.howdah.planner.UnreadStatements;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.route.ListParameters;
import io.howdah.sql.statement.ParameterizedSql;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Plans one statement: PostgreSQL describes it and makes it canonical, and the planner does the rest. */
final class PlanPreparer {
    private static final int STACK_BYTES = 64 << 20;

    private static final Executor DEEP_STACKS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("planner").stackSize(STACK_BYTES).daemon().factory());

    private final Transaction transaction;
    private final Links links;
    private final ParameterizedSql shape;
    private final List<Integer> declared;
    private final List<Argument> arguments;
    private final Caller caller;

    /** The literals or lists that were made parameters do not mean what they did. */
    static final class Misshapen extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** @param declared an OID for each of the shape's parameters, or 0 to have it inferred */
    PlanPreparer(
            Transaction transaction,
            ParameterizedSql shape,
            List<Integer> declared,
            List<Argument> arguments,
            Caller caller) {
        this.caller = caller;
        this.transaction = transaction;
        this.links = transaction.links();
        this.shape = shape;
        this.declared = declared;
        this.arguments = arguments;
    }

    /**
     * @param facts what is known of each schema version
     * @param shared whether the transaction sees the schema that all others do
     */
    KeptPlan prepare(LongFunction<SchemaFacts> facts, boolean shared) {
        Analyser.Analysis analysis = new Analyser(transaction, shape, declared).run(facts, shared);
        return NeutralQuery.analysing(links, () -> {
            SchemaFacts known = facts.apply(analysis.version());
            Arguments samples = new Arguments(shape.values(Argument.texts(arguments, shape.ofOwn(analysis.types()))));
            LiveCatalog live = new LiveCatalog(transaction, known, samples::literal);
            AskedCatalog catalog = new AskedCatalog(live);
            Plan plan;
            try {
                plan = plan(analysis, catalog);
            } catch (RuntimeException e) {
                // No lock has kept the tables as the analysis found them.
                boolean ofStatement = !(e instanceof SqlError error) || isAboutText(error);
                if (ofStatement) {
                    requireVersion(analysis.version());
                }
                throw e instanceof ListParameters.NoList
                                || (e instanceof SqlError
                                        && ofStatement
                                        && !shape.lists().isEmpty())
                        ? new Misshapen()
                        : e;
            }
            requireVersion(analysis.version());
            known.addAll(analysis.learned());
            known.addAll(live.learned());
            NameBinding binding = analysis.binding();
            return new KeptPlan(
                    new PreparedPlan(plan, analysis.version(), analysis.columns(), analysis.types()),
                    binding == null ? null : new KeptPlan.Basis(binding, catalog.questions(), System.nanoTime()));
        });
    }

    private void requireVersion(long version) {
        if (transaction.schema().read() != version) {
            throw new StalePlan();
        }
    }

    private Plan plan(Analyser.Analysis analysis, AskedCatalog catalog) {
        Canonical.Analysed canonical = analysis.canonical();
        if (canonical == null) {
            return UnreadStatements.PLAN;
        }
        SessionState session = links.session();
        PlannerOptions options = new PlannerOptions(
                analysis.types().size(),
                session.isOn(HowdahSetting.ENABLE_SORTED_MERGE),
                session.isOn(HowdahSetting.ALLOW_UNSAFE_INSERT_SELECT_PUSHDOWN),
                session.isOn(HowdahSetting.FORCE_OPTIONAL_PLANS),
                catalog.hasVolatileFunctions(),
                caller,
                Set.copyOf(canonical.authors()));
        Optional<SqlError> denial = (canonical.needs().isEmpty()
                        ? Optional.<String>empty()
                        : catalog.denied(canonical.needs()))
                .map(object -> new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for " + object));
        Plan plan;
        try {
            plan = onDeepStack(() -> Planner.plan(canonical.sql(), shape.lists(), catalog, options));
        } catch (SqlError e) {
            throw denial.orElse(e);
        }
        // The catalog checks a statement that it runs in the user's own words, and is exact about unused parts.
        if (denial.isPresent() && !(plan.body() instanceof Plan.OnCatalog)) {
            throw denial.get();
        }
        return plan;
    }

    /** The planner recurses over trees that are as deep as PostgreSQL allows: a sum has a level for each term. */
    private static Plan onDeepStack(Supplier<Plan> planning) {
        try {
            return CompletableFuture.supplyAsync(planning, DEEP_STACKS).join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
            throw e;
        }
    }

    static boolean isAboutText(SqlError error) {
        return error.sqlState().matches("(0A|22|3F|42).*") || error.is(SqlState.STATEMENT_TOO_COMPLEX);
    }
}
