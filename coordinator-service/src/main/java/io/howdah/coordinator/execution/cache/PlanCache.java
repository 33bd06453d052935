package io.howdah.coordinator.execution.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.execution.write.TriggerQueue;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.planner.PlannerOptions.Caller;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.ParameterizedSql;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Keeps plans, so that a statement whose shape was seen before does not touch the catalog. */
@Component
public final class PlanCache implements MeterBinder {
    private static final long MOST_CHARACTERS = 4_000_000;
    private static final int LONGEST_STATEMENT = 100_000;
    /** Tables grow, so a plan's estimates are not trusted for ever. */
    private static final Duration LIFETIME = Duration.ofMinutes(2);
    /** Older snapshots still use the plans of their own versions. */
    private static final int MOST_VERSIONS = 3;

    /** In place of an OID, for a list whose parameters were given several types. */
    private static final int MIXED = -1;

    private static final Set<String> PLAIN_TEXT = Set.of("text", "varchar", "bpchar", "json", "jsonb");

    /** The newest version comes first. */
    private final Cache<Key, List<Outcome>> plans = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .weigher((Key key, List<Outcome> outcomes) ->
                    outcomes.size() * (1000 + key.sql().length()))
            .expireAfterWrite(LIFETIME)
            .executor(Runnable::run)
            .build();

    private final Cache<Long, SchemaFacts> facts =
            Caffeine.newBuilder().maximumSize(4).build();

    /** By the identity of a session's settings, which it replaces when one changes. */
    private final LoadingCache<Map<String, String>, String> scopes =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(PlanCache::scope);

    private final LongAdder made = new LongAdder();
    private final LongAdder carried = new LongAdder();

    /** @param view the schema as one session sees it; 0 for the one that all share */
    private record Key(
            String role, String sql, List<Integer> types, Set<Integer> lists, String scope, long view, Caller caller) {}

    /** @param plan null for a shape whose slots must stay as they are written */
    private record Outcome(long version, @Nullable KeptPlan plan) {}

    /** @param prepared its parameters are the statement's own, and its plan's are the shape's */
    public record Found(PreparedPlan prepared, ParameterizedSql shape) {}

    public Found find(Transaction transaction, DataStatement statement, List<Argument> arguments) {
        // What only this session can see must not be shared, nor may its names be taken for the ones that others mean.
        boolean shared = !transaction.seesOwnSchema();
        long view = shared ? 0 : transaction.links().session().schemaView();
        Caller caller = callerOf(transaction, statement);
        // A REVOKE holds for old snapshots too, and privileges on views are checked only when a plan is made.
        boolean trusted = transaction.links().session().runsAsTokens()
                || !transaction.schema().isBehind();
        ParameterizedSql shape = trusted && (shared || view != 0) ? statement.shape() : null;
        for (; shape != null; shape = narrower(statement, shape)) {
            Found found = find(transaction, view, shape, arguments, statement.readsClock(), caller);
            if (found != null) {
                return found;
            }
        }
        if (statement.readsClock()) {
            transaction.links().call(Server.CATALOG, List.of());
        }
        ParameterizedSql exact = ParameterizedSql.asWritten(statement.tokens());
        made.increment();
        PlanPreparer preparer = new PlanPreparer(transaction, exact, types(exact, arguments), arguments, caller);
        return new Found(
                preparer.prepare(
                                version -> shared ? facts(version) : new SchemaFacts(),
                                shared && !statement.readsClock())
                        .prepared(),
                exact);
    }

    private static Caller callerOf(Transaction transaction, DataStatement statement) {
        TriggerQueue.Source triggers = transaction.links().session().helper(TriggerQueue.Source.class);
        return switch (statement.use()) {
            case FOREIGN_KEY -> Caller.FOREIGN_KEY;
            case CURSOR -> Caller.CURSOR;
            case PLAIN -> triggers != null && triggers.depth() > 0 ? Caller.TRIGGER : Caller.CLIENT;
        };
    }

    private static @Nullable ParameterizedSql narrower(DataStatement statement, ParameterizedSql shape) {
        if (!shape.lists().isEmpty()) {
            return statement.withoutLists().shape();
        }
        return shape.isAsWritten() ? null : ParameterizedSql.asWritten(statement.tokens());
    }

    /** Null if the statement cannot use a plan of this shape. */
    private @Nullable Found find(
            Transaction transaction,
            long view,
            ParameterizedSql shape,
            List<Argument> arguments,
            boolean readsClock,
            Caller caller) {
        List<Integer> types = types(shape, arguments);
        if (shape.sql().length() > LONGEST_STATEMENT
                || types.contains(MIXED)
                || (readsClock && DataStatement.readsClock(new Tokens(shape.sql())))) {
            return null;
        }
        Key key = new Key(
                transaction.links().session().currentRole(),
                shape.sql(),
                types,
                shape.lists(),
                scopes.get(transaction.links().session().settings()),
                view,
                caller);
        List<Outcome> outcomes = Objects.requireNonNullElse(plans.getIfPresent(key), List.of());
        Outcome outcome = at(outcomes, transaction.schema().expected());
        if (outcome == null) {
            outcome = miss(
                    transaction, view == 0, outcomes, new PlanPreparer(transaction, shape, types, arguments, caller));
            plans.asMap().merge(key, List.of(outcome), PlanCache::newest);
        }
        if (outcome.plan() == null) {
            return null;
        }
        PreparedPlan plan = outcome.plan().prepared();
        if (readsClock && mayReadClock(shape, plan.parameters())) {
            return null;
        }
        return new Found(
                new PreparedPlan(plan.plan(), plan.schemaVersion(), plan.columns(), shape.ofOwn(plan.parameters())),
                shape);
    }

    private static @Nullable Outcome at(List<Outcome> outcomes, long version) {
        for (Outcome outcome : outcomes) {
            if (outcome.version() == version) {
                return outcome;
            }
        }
        return null;
    }

    private static List<Outcome> newest(List<Outcome> old, List<Outcome> added) {
        return Stream.concat(added.stream(), old.stream().filter(outcome -> at(added, outcome.version()) == null))
                .sorted(Comparator.comparingLong(Outcome::version).reversed())
                .limit(MOST_VERSIONS)
                .toList();
    }

    private Outcome miss(Transaction transaction, boolean shared, List<Outcome> earlier, PlanPreparer preparer) {
        KeptPlan last = earlier.isEmpty() || !shared ? null : earlier.getFirst().plan();
        KeptPlan plan =
                last != null && last.isYoungerThan(LIFETIME) ? last.carriedOver(transaction, this::facts) : null;
        if (plan != null) {
            carried.increment();
        } else {
            made.increment();
            try {
                plan = preparer.prepare(version -> shared ? facts(version) : new SchemaFacts(), shared);
            } catch (PlanPreparer.Misshapen e) {
                return new Outcome(transaction.schema().expected(), null);
            }
        }
        return new Outcome(plan.prepared().schemaVersion(), plan);
    }

    private static List<Integer> types(ParameterizedSql shape, List<Argument> arguments) {
        return shape.arrange(
                Lists.transform(arguments, Argument::type),
                list -> Collections.frequency(list, list.getFirst()) == list.size() ? list.getFirst() : MIXED,
                ParameterizedSql.Literal::type);
    }

    /** Whether a literal with a word such as "now" has a type that may take it for the time. */
    private static boolean mayReadClock(ParameterizedSql shape, List<ResultTypes.Type> types) {
        int first = types.size() - shape.slots().size();
        return IntStream.range(first, types.size())
                .anyMatch(i -> shape.slots().get(i - first) instanceof ParameterizedSql.Literal literal
                        && !(types.get(i).shape() instanceof ResultColumn.Scalar(String base)
                                && PLAIN_TEXT.contains(base))
                        && ClockNames.hasWord(
                                literal.value(), 0, literal.value().length()));
    }

    /** The settings that decide what names and literals mean, and which plans are allowed. Equal ones are one string. */
    private static String scope(Map<String, String> settings) {
        return settings.entrySet().stream()
                .filter(setting ->
                        !setting.getKey().contains(".") || setting.getKey().startsWith("howdah."))
                .filter(setting -> !setting.getKey().endsWith("_timeout")
                        && !setting.getKey().equals("application_name"))
                .map(setting -> setting.getKey() + "=" + setting.getValue())
                .sorted()
                .collect(Collectors.joining("\0"))
                .intern();
    }

    private SchemaFacts facts(long version) {
        return facts.get(version, v -> new SchemaFacts());
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        FunctionCounter.builder("howdah.plans.made", made, LongAdder::sum).register(registry);
        FunctionCounter.builder("howdah.plans.carried", carried, LongAdder::sum).register(registry);
    }
}
