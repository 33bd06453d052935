package io.howdah.coordinator.cluster.admin;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.howdah.coordinator.cluster.inventory.Inventory;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKey;
import io.howdah.coordinator.schema.constraint.ForeignKeys;
import io.howdah.coordinator.schema.constraint.TableRules;
import io.howdah.coordinator.schema.placement.Groups;
import io.howdah.coordinator.schema.placement.KeyColumns;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.schema.placement.Redistribution.Kind;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Proposes placements. It records them on the catalog alone, asks the cluster's own rules what follows, and undoes that. */
public final class Advisor {
    private static final long LARGEST_REFERENCE = 100_000_000;

    private static final String BYTES = """
            SELECT pg_total_relation_size($1::oid) + coalesce((SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree($1::oid) WHERE level > 0), 0),
                EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND conperiod AND $1::oid IN (conrelid, confrelid))
            """;

    private static final String GLOBAL_INDEXES = """
            SELECT DISTINCT root, relname FROM howdah.global_index JOIN pg_class ON oid = coalesce(pg_partition_root(index), index) ORDER BY 2
            """;

    private record Facts(long bytes, boolean hasTemporalKey) {}

    private record Choice(Kind placement, @Nullable String key, String reason) {}

    private final Transaction transaction;
    private final Links links;
    private final List<ForeignKey> keys;
    private final Map<Table, List<String>> columns = new LinkedHashMap<>();
    private final Map<Long, Facts> facts = new HashMap<>();
    private final Map<Long, Choice> choices = new HashMap<>();
    private final Multimap<Long, String> refusals = LinkedHashMultimap.create();
    private final Map<KeyType, ColocationGroup> groups = new HashMap<>();

    public Advisor(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.keys = ForeignKeys.all(links);
        for (Table table :
                new Inventory(links).tables().stream().filter(Table::isLocal).toList()) {
            columns.put(table, KeyColumns.candidates(links, table));
            facts.put(table.oid(), links.lookUp(Facts.class, BYTES, table.id()).getFirst());
        }
    }

    /** @param key the tenant column's name, or null to look for one */
    public Advice advise(@Nullable String key) {
        Optional<TenantColumn> tenant = TenantColumn.find(key, columns, keys);
        return Advice.of(tenant.map(TenantColumn::name).orElse(null), links.inspect(() -> {
            columns.forEach((table, own) -> tenant.flatMap(column -> column.in(table, own))
                    .map(column -> new Choice(Kind.HASHED, column, "distributed by the tenant"))
                    .or(() -> own.stream()
                            .findFirst()
                            .filter(column -> factsOf(table).bytes > LARGEST_REFERENCE)
                            .map(column ->
                                    new Choice(Kind.HASHED, column, "has no tenant column, and is too large to copy")))
                    .ifPresent(choice -> tryOut(table, choice)));
            for (int before = -1; choices.size() > before; ) {
                before = choices.size();
                columns.keySet().stream()
                        .filter(table -> !choices.containsKey(table.oid()) && isLookedUp(table))
                        .forEach(table -> tryOut(
                                table, new Choice(Kind.REFERENCE, null, "is small, and distributed rows refer to it")));
            }
            return proposals();
        }));
    }

    private Facts factsOf(Table table) {
        return Objects.requireNonNull(facts.get(table.oid()));
    }

    private boolean isLookedUp(Table table) {
        return factsOf(table).bytes <= LARGEST_REFERENCE
                && keys.stream()
                        .anyMatch(key -> key.parent().root() == table.oid()
                                && (key.child().kind() == ForeignKey.Kind.SHARDED
                                        || choiceFor(key.child().root()).placement == Kind.HASHED));
    }

    private Choice choiceFor(long table) {
        return choices.getOrDefault(
                table, new Choice(Kind.LOCAL, null, "stays local, since it is small and has no tenant column"));
    }

    private void tryOut(Table table, Choice choice) {
        Placer placer = new Placer(transaction);
        String key = choice.key;
        placer.record(
                table,
                key == null
                        ? new Placement.Reference()
                        : new Placement.Hashed(group(KeyColumns.typeOf(links, table, key)), key));
        try {
            if (factsOf(table).hasTemporalKey) {
                throw SqlError.unsupported("a temporal foreign key cannot span servers", "");
            }
            TableRules.check(links, new Tables(links).tree(table));
            choices.put(table.oid(), choice);
        } catch (SqlError e) {
            if (!e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                throw e;
            }
            placer.forget(table);
            choices.put(table.oid(), new Choice(Kind.LOCAL, null, "stays local, since placing it is refused"));
            refusals.put(table.oid(), e.fields().message());
        }
    }

    private ColocationGroup group(KeyType type) {
        return groups.computeIfAbsent(type, first -> new Groups(links).forTrial(type));
    }

    private List<Advice.Proposal> proposals() {
        Multimap<Long, Advice.Cost> costs = LinkedHashMultimap.create();
        for (Row index : links.query(Server.CATALOG, GLOBAL_INDEXES)) {
            costs.put(
                    index.number(0),
                    new Advice.Cost(
                            "unique index " + index.text(1), "Add " + choiceFor(index.number(0)).key + " to it."));
        }
        List<ForeignKey> spanning =
                ForeignKeys.all(links).stream().filter(ForeignKey::spans).toList();
        spanning.forEach(key -> costs.put(
                key.child().root(),
                new Advice.Cost(
                        "foreign key " + key.name() + " to " + key.parent().label(), remedy(key))));
        LiveCatalog catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
        Map<Long, String> names = new Inventory(links).names(columns.keySet());
        List<Advice.Proposal> proposals = new ArrayList<>();
        for (Table table : columns.keySet()) {
            if (costs.containsKey(table.oid())
                    || spanning.stream().anyMatch(key -> key.parent().root() == table.oid())) {
                catalog.stepping(table.oid())
                        .obstacles()
                        .forEach((operation, obstacle) -> refusals.put(
                                table.oid(),
                                "any " + operation + " that meets a key across servers, because of " + obstacle));
            }
            Choice choice = choiceFor(table.oid());
            proposals.add(new Advice.Proposal(
                    Objects.requireNonNull(names.get(table.oid())),
                    choice.placement,
                    choice.key,
                    factsOf(table).bytes,
                    choice.reason,
                    List.copyOf(costs.get(table.oid())),
                    List.copyOf(refusals.get(table.oid()))));
        }
        proposals.sort(Comparator.comparingInt((Advice.Proposal table) ->
                        List.of(Kind.REFERENCE, Kind.HASHED, Kind.LOCAL).indexOf(table.placement()))
                .thenComparing(Advice.Proposal::name));
        return proposals;
    }

    private String remedy(ForeignKey key) {
        String childKey = choiceFor(key.child().root()).key;
        String parentKey = choiceFor(key.parent().root()).key;
        if (childKey != null && parentKey != null) {
            return "Make it pair %s with %s.%s too."
                    .formatted(childKey, key.parent().label(), parentKey);
        }
        return parentKey != null
                ? "Give %s the tenant column, and add that to the foreign key."
                        .formatted(key.child().label())
                : "Make %s a reference table, or distribute both by a column of the foreign key."
                        .formatted(key.parent().label());
    }
}
