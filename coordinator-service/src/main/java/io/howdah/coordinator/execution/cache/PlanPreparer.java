package io.howdah.coordinator.execution.cache;

import com.google.common.base.Throwables;
import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.Planner;
import io.howdah.planner.PlannerOptions;
import io.howdah.planner.UnreadStatements;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ParameterizedSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans one statement: PostgreSQL describes it and makes it canonical, and the planner does the rest. */
final class PlanPreparer {
    private static final int INTERVAL = 1186;
    private static final int STACK_BYTES = 64 << 20;

    private final Transaction transaction;
    private final Links links;
    private final ParameterizedSql shape;
    private final List<Argument> arguments;

    /** The literals that were made parameters do not mean what they did. */
    static final class Misshapen extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    PlanPreparer(Transaction transaction, ParameterizedSql shape, List<Argument> arguments) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.shape = shape;
        this.arguments = arguments;
    }

    /** @param facts what is known of each schema version */
    PreparedPlan prepare(LongFunction<SchemaFacts> facts) {
        return NeutralQuery.analysing(links, () -> {
            long version = transaction.schema().read();
            Answer described = describe();
            Map<Integer, ResultTypes.Type> names = ResultTypes.lookUp(links, described.parameterTypes());
            List<ResultTypes.Type> types = described.parameterTypes().stream()
                    .map(oid -> Objects.requireNonNull(names.get(oid)))
                    .toList();
            List<ResultTypes.Type> own = types.subList(0, arguments.size());

            List<@Nullable String> samples = new ArrayList<>(Argument.texts(arguments, own));
            samples.addAll(shape.values());
            SchemaFacts known = facts.apply(version);
            LiveCatalog catalog = new LiveCatalog(transaction, known, new Arguments(samples)::literal);
            SessionState session = links.session();
            PlannerOptions options = new PlannerOptions(
                    types.size(),
                    session.isOn(HowdahSetting.ENABLE_SORTED_MERGE),
                    session.isOn(HowdahSetting.ALLOW_UNSAFE_INSERT_SELECT_PUSHDOWN),
                    catalog.hasVolatileFunctions());
            Plan plan = plan(types, catalog, options);
            PreparedPlan prepared =
                    new PreparedPlan(plan, version, ResultTypes.columns(links, described.fields()), own);
            if (transaction.schema().read() != version) {
                throw new StalePlan();
            }
            known.addAll(catalog.learned());
            return prepared;
        });
    }

    /** This gives PostgreSQL's own errors, and the result's names and types. */
    private Answer describe() {
        List<Integer> types = new ArrayList<>();
        arguments.forEach(argument -> types.add(argument.type()));
        types.addAll(shape.types());
        Op step = Op.describe(shape.sql(), types);
        Answer described;
        try {
            described = links.call(Server.CATALOG, List.of(step));
        } catch (SqlError e) {
            throw shape.values().isEmpty() || !isAboutText(e) ? e : new Misshapen();
        }
        // An interval literal is read with its column's fields in mind, and a parameter is not.
        if (described.parameterTypes().subList(arguments.size(), types.size()).contains(INTERVAL)) {
            throw new Misshapen();
        }
        return described;
    }

    private Plan plan(List<ResultTypes.Type> types, LiveCatalog catalog, PlannerOptions options) {
        String canonical;
        try {
            canonical = Canonical.of(links, Respelling.of(new Tokens(shape.sql()), types));
        } catch (SqlError e) {
            if (!shape.values().isEmpty() && isAboutText(e)) {
                throw new Misshapen();
            }
            // PostgreSQL has described it, so this is a limit of procedures and not of the statement.
            if (e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                return UnreadStatements.PLAN;
            }
            throw e.withPosition(0);
        }
        return onDeepStack(() -> Planner.plan(canonical, catalog, options));
    }

    /** The planner recurses over trees that are as deep as PostgreSQL allows: a sum has a level for each term. */
    private static Plan onDeepStack(Supplier<Plan> planning) {
        try {
            return CompletableFuture.supplyAsync(
                            planning, Thread.ofPlatform().stackSize(STACK_BYTES).daemon()::start)
                    .join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
            throw e;
        }
    }

    private static boolean isAboutText(SqlError error) {
        return error.sqlState().matches("(0A|22|3F|42).*") || error.is(SqlState.STATEMENT_TOO_COMPLEX);
    }
}
