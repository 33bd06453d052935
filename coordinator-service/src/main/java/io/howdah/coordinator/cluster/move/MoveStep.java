package io.howdah.coordinator.cluster.move;

import io.howdah.coordinator.cluster.inventory.Group;
import io.howdah.coordinator.cluster.inventory.Inventory;
import io.howdah.coordinator.cluster.job.SystemWork;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.placement.RowMover;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.ColocationGroup;
import io.howdah.model.GroupLock;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.ShardLock;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Moves some shards of one group from one worker to another, in one transaction: the rows, the map and the schema
 * version change together. Readers wait for nothing, and every snapshot has each row once.
 */
final class MoveStep {
    private final SystemWork chore;
    private final Links links;
    private final int groupId;
    private final Server from;
    private final Server to;

    MoveStep(SystemWork chore, int group, int from, int to) {
        this.chore = chore;
        this.links = chore.transaction().links();
        this.groupId = group;
        this.from = new Server(from);
        this.to = new Server(to);
    }

    /** Returns the number of rows. It skips shards that are no longer on the source, as after a commit that was in doubt. */
    long run(List<Integer> wanted) {
        List<Worker> workers = chore.lockLayout();
        Group group = new Inventory(links).group(groupId).orElse(null);
        SortedSet<Integer> shards = new TreeSet<>(group == null ? List.of() : group.shardsOf(from.id()));
        shards.retainAll(wanted);
        if (group == null || shards.isEmpty()) {
            return 0;
        }
        if (workers.stream().noneMatch(worker -> worker.id() == to.id() && worker.takesShards())) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "the destination no longer takes shards")
                    .withHint("It is draining, or has been removed.");
        }
        // A worker that is down would fail the commit, so it had better fail before anyone has waited.
        links.callAll(links.workers(), worker -> List.of());
        lock(group, shards);
        long rows = 0;
        for (Table table : group.tables()) {
            rows += move(table, group, shards).getOrDefault(new Server(to.id()), 0L);
        }
        reassign(group.shards(), shards);
        chore.raiseVersion(links.workers());
        return rows;
    }

    private void lock(Group group, SortedSet<Integer> shards) {
        List<SystemWork.Lock> locks = new ArrayList<>();
        String tables = group.tables().stream().map(Table::name).collect(Collectors.joining(", "));
        for (Server server : new TreeSet<>(List.of(Server.CATALOG, from, to))) {
            if (!tables.isEmpty()) {
                locks.add(new SystemWork.Lock(server, "LOCK " + tables + " IN ROW EXCLUSIVE MODE"));
            }
            if (server.isCatalog()) {
                locks.add(new SystemWork.Lock(server, new GroupLock(groupId, true).sql()));
            }
            locks.add(new SystemWork.Lock(server, new ShardLock(groupId, shards).forMover()));
        }
        chore.lock(locks);
    }

    private Map<Server, Long> move(Table table, Group group, SortedSet<Integer> shards) {
        ColocationGroup destination = new ColocationGroup(groupId, group.keyType(), new ShardMap(List.of(to.id())));
        RowMover mover = new RowMover(links, table);
        if (table.placement() instanceof Placement.Hashed hashed) {
            String shard = group.shards().shardSql(group.keyType().hashSql("t." + Quote.name(hashed.key())));
            return mover.move(
                    List.of(from),
                    new Placement.Hashed(destination, hashed.key()),
                    rows -> shard + " = ANY (ARRAY" + shards + ")");
        }
        // A random table's shard is an equal share of its worker's rows, so the last shard takes all that are left.
        String share = "pg_catalog.random(1, " + group.shardsOf(from.id()).size() + ") <= " + shards.size();
        return mover.move(List.of(from), new Placement.Random(destination), rows -> share);
    }

    private void reassign(ShardMap before, SortedSet<Integer> shards) {
        List<Integer> owners = new ArrayList<>(before.owners());
        shards.forEach(shard -> owners.set(shard, to.id()));
        String id = Integer.toString(groupId);
        links.asSystem(
                Server.CATALOG,
                "UPDATE howdah.colocation_group SET owners = $2::integer[] WHERE id = $1::integer",
                id,
                Quote.array(owners.stream().map(String::valueOf).toList()));
        links.inParallel(
                List.of(from, to),
                worker -> links.asSystem(
                        worker,
                        "UPDATE howdah.owned_shards SET shards = $2::varbit WHERE colocation_group = $1::integer",
                        id,
                        new ShardMap(owners).bitsOf(worker.id())));
    }
}
