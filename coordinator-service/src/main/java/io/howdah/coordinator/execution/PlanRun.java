package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.monitor.TenantKey;
import io.howdah.coordinator.execution.stage.BoundSql;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.ArrayText;
import io.howdah.model.KeyType;
import io.howdah.model.Row;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a plan.
 *
 * @param schemaVersion the version that the plan is for
 * @param interleaved whether other statements may run before all of the rows are read, as with a cursor
 * @param keyHashes those that have been worked out, which may have taken a query
 */
public record PlanRun(
        Transaction transaction,
        Arguments arguments,
        long schemaVersion,
        boolean interleaved,
        RunTotals tally,
        Map<RoutingKeys, List<Integer>> keyHashes) {
    /** The schema version of a command that was never planned, and so cannot be stale. */
    public static final long ANY_VERSION = -1;

    public PlanRun(
            Transaction transaction, Arguments arguments, long schemaVersion, boolean interleaved, RunTotals tally) {
        this(transaction, arguments, schemaVersion, interleaved, tally, new IdentityHashMap<>(2));
    }

    /** Runs a stepped call, whose statements count as a part of this one. */
    public <T extends @Nullable Object> T calling(Supplier<T> call) {
        SessionState session = transaction.links().session();
        RunTotals outer = session.helper(RunTotals.class);
        session.offer(RunTotals.class, tally);
        try {
            return call.get();
        } finally {
            session.offer(RunTotals.class, outer);
        }
    }

    public Stepper stepper() {
        Stepper stepper = transaction.links().session().helper(Stepper.class);
        if (stepper == null) {
            throw SqlError.unsupported(
                    "a function that needs the cluster cannot be called here", "Call it in a statement of its own.");
        }
        return stepper;
    }

    /** Where a stage runs, unless that depends on where its input goes. */
    public SortedSet<Server> sites(Sites sites) {
        return switch (sites) {
            case Sites.Owners owners -> owners(owners.keys());
            case Sites.Workers workers -> Server.all(workers.ids());
            case Sites.Shards shards -> Server.all(shards.map().workers());
            case Sites.Segments foreign -> new TreeSet<>();
            default -> new TreeSet<>(List.of(Server.CATALOG));
        };
    }

    /** The workers that own the keys. With no key at all, any one worker can say that there are no rows. */
    public SortedSet<Server> owners(List<RoutingKeys> all) {
        SortedSet<Server> owners = new TreeSet<>();
        for (RoutingKeys keys : all) {
            shards(keys)
                    .forEach(shard ->
                            owners.add(new Server(keys.group().shards().owners().get(shard))));
        }
        if (owners.isEmpty()) {
            owners.add(new Server(all.getFirst().group().shards().owners().getFirst()));
        }
        return owners;
    }

    /** The scans of those segments that the conditions on their names leave. */
    public List<Sites.Scan> scans(Sites.Segments segments) {
        if (segments.chosen() == null) {
            return segments.scans();
        }
        Set<String> chosen =
                evaluate(segments.chosen()).stream().map(row -> row.text(0)).collect(Collectors.toSet());
        return segments.scans().stream()
                .filter(scan -> chosen.contains(scan.server()))
                .toList();
    }

    public List<Integer> shards(RoutingKeys keys) {
        ShardMap map = keys.group().shards();
        List<Integer> hashes = hashes(keys);
        // A policy may name no key, and the workers then say what it does allow.
        return hashes.isEmpty() && keys.ofPolicy()
                ? IntStream.range(0, map.shardCount()).boxed().toList()
                : hashes.stream().map(map::shardOf).toList();
    }

    /** The one key that these all are. Null if there are several, or if only a further query could tell. */
    @Nullable
    TenantKey soleKey(List<RoutingKeys> all) {
        TenantKey sole = null;
        for (RoutingKeys keys : all) {
            List<RoutingKeys.Key> given = keys.keys();
            if (given == null || given.isEmpty()) {
                return null;
            }
            List<Integer> hashes = keyHashes.get(keys);
            hashes = hashes != null ? hashes : hashHere(keys.group().keyType(), given);
            if (hashes == null || hashes.isEmpty()) {
                return null;
            }
            if (sole == null) {
                List<@Nullable String> values = values(given.getFirst());
                String value = values == null || values.isEmpty() ? null : values.getFirst();
                if (value == null) {
                    return null;
                }
                sole = new TenantKey(keys.group().id(), hashes.getFirst(), value);
            }
            for (int hash : hashes) {
                if (hash != sole.hash()) {
                    return null;
                }
            }
        }
        return sole;
    }

    /** Notes rows that a worker or a segment has sent. */
    public void moved(long bytes) {
        transaction.links().session().activity().moved(bytes);
    }

    List<Integer> hashes(RoutingKeys keys) {
        return keyHashes.computeIfAbsent(keys, this::hash);
    }

    private List<Integer> hash(RoutingKeys keys) {
        // An old snapshot gets the newest policies and its own plans. A cursor's policies get the settings of each
        // FETCH.
        if (keys.ofPolicy()
                && (interleaved
                        || transaction.links().characteristics().isolation().keepsSnapshot())) {
            return List.of();
        }
        List<Integer> hashes =
                keys.keys() == null ? null : hashHere(keys.group().keyType(), keys.keys());
        if (hashes != null) {
            return hashes;
        }
        List<Row> rows = keys.ofPolicy() ? tryOut(keys.hashes()) : evaluate(keys.hashes());
        return rows.stream().anyMatch(row -> row.nullable(0) == null)
                ? List.of()
                : rows.stream().map(row -> row.integer(0)).toList();
    }

    /** Whether a policy's error comes about is for the workers to find. */
    private List<Row> tryOut(Template query) {
        try {
            return transaction.links().inspect(() -> evaluate(query));
        } catch (SqlError e) {
            transaction.links().cancellation().check();
            if (e.sqlState().matches("(08|40|53|55|57).*")) {
                throw e;
            }
            return List.of();
        }
    }

    /** Null if there is any that only PostgreSQL can be sure of. */
    private @Nullable List<Integer> hashHere(KeyType type, List<RoutingKeys.Key> keys) {
        List<Integer> hashes = new ArrayList<>(keys.size());
        for (RoutingKeys.Key key : keys) {
            List<@Nullable String> values = values(key);
            if (values == null) {
                return null;
            }
            for (String value : values) {
                OptionalInt hash = type.hash(value, key.room());
                if (hash.isEmpty()) {
                    return null;
                }
                hashes.add(hash.getAsInt());
            }
        }
        return hashes;
    }

    /** Null if only PostgreSQL can tell. */
    private @Nullable List<@Nullable String> values(RoutingKeys.Key key) {
        String text = text(key.value());
        if (text == null && key.value() instanceof RoutingKeys.Setting) {
            return null;
        }
        return key.array() && text != null ? ArrayText.elements(text) : Collections.singletonList(text);
    }

    public @Nullable String text(RoutingKeys.Value value) {
        return switch (value) {
            case RoutingKeys.Constant constant -> constant.text();
            case RoutingKeys.Argument(int number) -> arguments.get(number);
            case RoutingKeys.Setting(String name) ->
                transaction.links().session().settings().get(name);
        };
    }

    /** Has the catalog answer a query that reads no table. */
    public List<Row> evaluate(Template query) {
        TaskSql bound = BoundSql.of(query).with(this, input -> {
            throw new IllegalStateException("this SQL reads an input");
        });
        Op op = bound == null ? Op.query(query.render(arguments::literal)) : Op.query(bound);
        return transaction.links().call(Server.CATALOG, List.of(op)).rows();
    }
}
