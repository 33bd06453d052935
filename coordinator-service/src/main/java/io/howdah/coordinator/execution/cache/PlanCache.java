package io.howdah.coordinator.execution.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.PreparedPlan;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.ParameterizedSql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Keeps plans, so that a statement that was seen before does not touch the catalog. */
@Component
public final class PlanCache {
    private static final long MOST_CHARACTERS = 4_000_000;
    private static final int LONGEST_STATEMENT = 100_000;
    /** Tables grow, so a plan's estimates are not trusted for ever. */
    private static final Duration LIFETIME = Duration.ofMinutes(2);

    /** Empty for a shape whose literals must stay as they are written. */
    private final Cache<Key, Optional<PreparedPlan>> plans = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .weigher((Key key, Optional<PreparedPlan> plan) -> 1000 + key.sql().length())
            .expireAfterWrite(LIFETIME)
            .build();

    private final Cache<Long, SchemaFacts> facts =
            Caffeine.newBuilder().maximumSize(4).build();

    /** The settings decide what names and literals mean, and which plans are allowed. */
    private record Key(
            long schemaVersion,
            String sql,
            List<Integer> ownTypes,
            List<Integer> types,
            Map<String, String> settings) {}

    /** A plan, and the values that it takes after the statement's own parameters. */
    public record Found(PreparedPlan prepared, List<String> literals) {}

    public Found find(Transaction transaction, DataStatement statement, List<Argument> arguments) {
        Tokens tokens = statement.tokens();
        // What only this session can see must not be shared, nor may its names be taken for the ones that others mean.
        boolean shared = !transaction.schema().hasChanged()
                && !transaction.links().session().hasTemporaryObjects();
        boolean readsClock = statement.readsClock();
        if (readsClock) {
            transaction.links().call(Server.CATALOG, List.of());
        }
        ParameterizedSql exact = ParameterizedSql.asWritten(tokens);
        if (!shared || readsClock || tokens.sql().length() > LONGEST_STATEMENT) {
            return new Found(
                    new PlanPreparer(transaction, exact, arguments)
                            .prepare(version -> shared ? facts(version) : new SchemaFacts()),
                    List.of());
        }
        ParameterizedSql shape = statement.shape();
        Optional<PreparedPlan> prepared = find(transaction, shape, arguments);
        return prepared.isPresent()
                ? new Found(prepared.get(), shape.values())
                : new Found(find(transaction, exact, arguments).orElseThrow(), List.of());
    }

    private Optional<PreparedPlan> find(Transaction transaction, ParameterizedSql shape, List<Argument> arguments) {
        Map<String, String> settings = transaction.links().session().settings().entrySet().stream()
                .filter(setting ->
                        !setting.getKey().contains(".") || setting.getKey().startsWith("howdah."))
                .filter(setting -> !setting.getKey().endsWith("_timeout")
                        && !setting.getKey().equals("application_name"))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        List<Integer> ownTypes = arguments.stream().map(Argument::type).toList();

        Optional<PreparedPlan> found = plans.getIfPresent(
                new Key(transaction.schema().expected(), shape.sql(), ownTypes, shape.types(), settings));
        if (found != null) {
            return found;
        }
        Optional<PreparedPlan> made;
        try {
            made = Optional.of(new PlanPreparer(transaction, shape, arguments).prepare(this::facts));
        } catch (PlanPreparer.Misshapen e) {
            made = Optional.empty();
        }
        long version = made.map(PreparedPlan::schemaVersion)
                .orElse(transaction.schema().expected());
        plans.put(new Key(version, shape.sql(), ownTypes, shape.types(), settings), made);
        return made;
    }

    private SchemaFacts facts(long version) {
        return facts.get(version, v -> new SchemaFacts());
    }
}
