package io.howdah.coordinator.execution.cache;

import com.google.common.base.Throwables;
import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.NameBinding;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.Planner;
import io.howdah.planner.PlannerOptions;
import io.howdah.planner.UnreadStatements;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.route.ListParameters;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ParameterizedSql;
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

    /** {@code unnest} would spread a composite's fields, and {@code Quote.array} writes commas. */
    private static final String FIT_ARRAYS = """
            SELECT bool_and(t.typarray <> 0 AND t.typdelim = ',' AND base.typcategory NOT IN ('A', 'C', 'P'))
            FROM pg_type t JOIN pg_type base ON base.oid = pg_basetype(t.oid) WHERE t.oid = ANY ($1::oid[])
            """;

    private final Transaction transaction;
    private final Links links;
    private final ParameterizedSql shape;
    private final List<Integer> declared;
    private final List<Argument> arguments;
    private final SchemaFacts learned = new SchemaFacts();

    /** The literals or lists that were made parameters do not mean what they did. */
    static final class Misshapen extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** @param canonical null if PostgreSQL cannot print the statement back */
    private record Analysis(
            long version,
            List<ResultTypes.Type> types,
            List<ResultColumn> columns,
            @Nullable NameBinding binding,
            @Nullable String canonical) {}

    /** @param declared an OID for each of the shape's parameters, or 0 to have it inferred */
    PlanPreparer(Transaction transaction, ParameterizedSql shape, List<Integer> declared, List<Argument> arguments) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.shape = shape;
        this.declared = declared;
        this.arguments = arguments;
    }

    /**
     * @param facts what is known of each schema version
     * @param kept whether the plan may be wanted at another version
     */
    KeptPlan prepare(LongFunction<SchemaFacts> facts, boolean kept) {
        Analysis analysis = NeutralQuery.analysing(links, () -> analyse(facts, kept));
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
            known.addAll(learned);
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

    private Analysis analyse(LongFunction<SchemaFacts> facts, boolean kept) {
        long version = transaction.schema().read();
        Answer described = describe();
        Map<Integer, ResultTypes.Type> names = ResultTypes.lookUp(links, described.parameterTypes());
        List<ResultTypes.Type> types = described.parameterTypes().stream()
                .map(oid -> Objects.requireNonNull(names.get(oid)))
                .toList();
        List<ResultColumn> columns = ResultTypes.columns(links, described.fields());
        Tokens tokens = new Tokens(shape.sql());
        NameBinding binding = kept ? NameBinding.of(links, tokens, facts.apply(version), learned) : null;
        String canonical = canonical(Respelling.of(tokens, types));
        boolean lasts = kept && canonical != null && !NameBinding.hasHiddenNames(tokens, new Tokens(canonical));
        return new Analysis(version, types, columns, lasts ? binding : null, canonical);
    }

    /** This gives PostgreSQL's own errors, and the result's names and types. */
    private Answer describe() {
        Answer described;
        try {
            described = links.call(Server.CATALOG, List.of(Op.describe(shape.sql(), declared)));
        } catch (SqlError e) {
            throw shape.isAsWritten() || !isAboutText(e) ? e : new Misshapen();
        }
        List<Integer> types = described.parameterTypes();
        // An interval literal is read with its column's fields in mind, and a parameter is not.
        if (types.subList(declared.size() - shape.slots().size(), declared.size())
                .contains(INTERVAL)) {
            throw new Misshapen();
        }
        List<String> items = shape.lists().stream()
                .map(number -> Integer.toUnsignedString(types.get(number - 1)))
                .toList();
        if (!items.isEmpty()
                && !NeutralQuery.row(links, FIT_ARRAYS, Quote.array(items)).flag(0)) {
            throw new Misshapen();
        }
        return described;
    }

    private @Nullable String canonical(String statement) {
        try {
            return Canonical.last(links, statement);
        } catch (SqlError e) {
            if (!shape.isAsWritten() && isAboutText(e)) {
                throw new Misshapen();
            }
            // PostgreSQL has described it, so this is a limit of procedures and not of the statement.
            if (e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                return null;
            }
            throw e.withPosition(0);
        }
    }

    private Plan plan(Analysis analysis, AskedCatalog catalog) {
        String canonical = analysis.canonical();
        if (canonical == null) {
            return UnreadStatements.PLAN;
        }
        SessionState session = links.session();
        PlannerOptions options = new PlannerOptions(
                analysis.types().size(),
                session.isOn(HowdahSetting.ENABLE_SORTED_MERGE),
                session.isOn(HowdahSetting.ALLOW_UNSAFE_INSERT_SELECT_PUSHDOWN),
                catalog.hasVolatileFunctions());
        return onDeepStack(() -> Planner.plan(canonical, shape.lists(), catalog, options));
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

    static boolean isAboutText(SqlError error) {
        return error.sqlState().matches("(0A|22|3F|42).*") || error.is(SqlState.STATEMENT_TOO_COMPLEX);
    }
}
