package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.ShardMap;
import java.util.List;
import java.util.Optional;

/** Creates and drops colocation groups, and tells each worker which of their shards it owns. */
public final class Groups {
    private static final String DEFAULT =
            "SELECT id, owners FROM howdah.colocation_group WHERE is_default AND key_type = $1 AND cardinality(owners) = $2";
    /** A default group stays, since another transaction may be about to use it. */
    private static final String UNUSED = """
            SELECT id FROM howdah.colocation_group g
            WHERE NOT is_default AND NOT EXISTS (SELECT FROM howdah.placement WHERE colocation_group = g.id)
            """;
    /** The id is drawn on another connection, so that the session's {@code lastval()} stays the user's. */
    private static final String INSERT = """
            INSERT INTO howdah.colocation_group OVERRIDING SYSTEM VALUE
            VALUES ($4::integer, $1, $2::integer[], $3::boolean) ON CONFLICT DO NOTHING
            """;

    private static final String NEXT_ID = "SELECT nextval(pg_get_serial_sequence('howdah.colocation_group', 'id'))";

    private final Links links;

    public Groups(Links links) {
        this.links = links;
    }

    /** The group that tables with this key type and shard count share. */
    public ColocationGroup shared(KeyType keyType, int shardCount) {
        return findShared(keyType, shardCount)
                .or(() -> create(keyType, even(shardCount), true))
                .or(() -> findShared(keyType, shardCount))
                .orElseThrow();
    }

    ColocationGroup separate(KeyType keyType, int shardCount) {
        return create(keyType, even(shardCount), false).orElseThrow();
    }

    /** One that only the catalog knows of, for work that is undone. */
    public ColocationGroup forTrial(KeyType keyType) {
        int id = links.cluster().administer(Server.CATALOG, NEXT_ID).getFirst().integer(0);
        links.asSystem(Server.CATALOG, INSERT, keyType.name(), "{1}", "false", Integer.toString(id));
        return new ColocationGroup(id, keyType, new ShardMap(List.of(1)));
    }

    public ColocationGroup copyOf(ColocationGroup group) {
        return create(group.keyType(), group.shards(), false).orElseThrow();
    }

    public void dropUnused() {
        List<String> unused = links.fixedQuery(Server.CATALOG, UNUSED).stream()
                .map(row -> row.text(0))
                .toList();
        if (!unused.isEmpty()) {
            String ids = Quote.array(unused);
            links.asSystem(Server.CATALOG, "DELETE FROM howdah.colocation_group WHERE id = ANY ($1::integer[])", ids);
            links.inParallel(
                    links.workers(),
                    worker -> links.asSystem(
                            worker,
                            "DELETE FROM howdah.owned_shards WHERE colocation_group = ANY ($1::integer[])",
                            ids));
        }
    }

    private Optional<ColocationGroup> findShared(KeyType keyType, int shardCount) {
        return links.query(Server.CATALOG, DEFAULT, keyType.name(), Integer.toString(shardCount)).stream()
                .findFirst()
                .map(row -> new ColocationGroup(row.integer(0), keyType, owners(row)));
    }

    /** Is empty if another transaction has just created the same default group. */
    private Optional<ColocationGroup> create(KeyType keyType, ShardMap shards, boolean isDefault) {
        int id = links.cluster().administer(Server.CATALOG, NEXT_ID).getFirst().integer(0);
        long created = links.asSystem(
                Server.CATALOG,
                INSERT,
                keyType.name(),
                Quote.array(shards.owners().stream().map(String::valueOf).toList()),
                Boolean.toString(isDefault),
                Integer.toString(id));
        if (created == 0) {
            return Optional.empty();
        }
        links.inParallel(
                links.workers(),
                worker -> links.asSystem(
                        worker,
                        "INSERT INTO howdah.owned_shards VALUES ($1::integer, $2::varbit)",
                        Integer.toString(id),
                        shards.bitsOf(worker.id())));
        return Optional.of(new ColocationGroup(id, keyType, shards));
    }

    private ShardMap even(int shardCount) {
        return ShardMap.even(
                shardCount,
                links.cluster().workers().stream()
                        .filter(Worker::takesShards)
                        .map(Worker::id)
                        .toList());
    }

    private static ShardMap owners(Row row) {
        return new ShardMap(row.list(1).stream().map(Integer::valueOf).toList());
    }

    /** Renews the rows that a writer checks, so that one whose snapshot still has the table in its group fails. */
    void leave(Table table) {
        if (table.placement() instanceof Placement.Sharded before) {
            String renew = """
                    WITH old AS (DELETE FROM howdah.owned_shards WHERE colocation_group = $1::integer RETURNING *)
                    INSERT INTO howdah.owned_shards SELECT * FROM old
                    """;
            String group = Integer.toString(before.group().id());
            links.inParallel(links.workers(), worker -> links.asSystem(worker, renew, group));
        }
    }
}
