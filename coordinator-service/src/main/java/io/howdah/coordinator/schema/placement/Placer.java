package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.ddl.Reconciler;
import io.howdah.coordinator.schema.placement.Distribution.ByKey;
import io.howdah.coordinator.schema.transit.Ghosts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Gives a local table a placement, or makes a table local again, and moves its rows to match. */
public final class Placer {
    private static final String RECORD = """
            INSERT INTO howdah.placement VALUES ($1::oid, $2, $3::integer,
                (SELECT attnum FROM pg_attribute WHERE attrelid = $1::oid AND attname = $4))
            """;
    /** Whether a local child may take rows depends on where its parent is. */
    private static final String WITH_CHILDREN = """
            c.oid = ANY ($1::oid[] || ARRAY(SELECT conrelid FROM pg_constraint WHERE confrelid = ANY ($1)))
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tables tables;

    public Placer(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.tables = new Tables(transaction.links());
    }

    public void distribute(Table wanted, Distribution distribution) {
        Table table = lock(wanted);
        if (!table.isLocal()) {
            throw new SqlError(
                            SqlState.INVALID_TABLE_DEFINITION, "table \"" + table.label() + "\" is already distributed")
                    .withHint("To place it otherwise, call undistribute_table() first.");
        }
        place(
                table,
                switch (distribution) {
                    case ByKey byKey -> new Placement.Hashed(group(table, byKey), byKey.column());
                    case Distribution.Randomly() -> new Placement.Random(randomGroup());
                    case Distribution.Replicated() -> new Placement.Reference();
                });
    }

    /** Places a local table as a distributed one is, so that it can become its partition. */
    public void distributeLike(Table wanted, Placement.Sharded placement) {
        Table table = lock(wanted);
        if (placement instanceof Placement.Hashed hashed) {
            requireKeyType(table, hashed.key(), hashed.group());
        }
        place(table, placement);
    }

    public void undistribute(Table wanted) {

        Table table = lock(wanted);
        if (table.isLocal()) {
            throw new SqlError(SqlState.INVALID_TABLE_DEFINITION, "table \"" + table.label() + "\" is not distributed");
        }
        RowMover rows = new RowMover(links, table);
        if (table.isSharded()) {
            new Groups(links).leave(table);
            unseal(table, List.of(Server.CATALOG));
            rows.gather(links.workers());
        } else {
            rows.deleteFrom(links.workers());
        }
        forget(table);
        new Reconciler(transaction).reconcile(affected(List.of(table)));
    }

    /** Notes a placement that the table's rows already have. */
    public void record(Table table, Placement placement) {
        replace(links, table, placement);
    }

    static void replace(Links links, Table table, Placement placement) {
        forget(links, table);
        String kind = switch (placement) {
            case Placement.Hashed hashed -> "hashed";
            case Placement.Random random -> "random";
            case Placement.Foreign foreign -> "foreign";
            default -> "reference";
        };
        links.asSystem(
                Server.CATALOG,
                RECORD,
                table.id(),
                kind,
                placement instanceof Placement.Sharded sharded
                        ? Integer.toString(sharded.group().id())
                        : null,
                placement instanceof Placement.Hashed hashed ? hashed.key() : null);
    }

    public void forget(Table table) {
        forget(links, table);
    }

    private static void forget(Links links, Table table) {
        links.asSystem(Server.CATALOG, "DELETE FROM howdah.placement WHERE relation = $1::oid", table.id());
    }

    /** Gives tables the placements that their rows have been copied to. They are local or hashed, and locked. */
    void adopt(Map<Table, Placement> placements) {
        placements.keySet().forEach(this::lockBesideGhosts);
        replace(placements, () -> {});
    }

    private void place(Table table, Placement placement) {
        replace(Map.of(table, placement), () -> {
            RowMover rows = new RowMover(links, table);
            if (placement instanceof Placement.Sharded sharded) {
                rows.scatter(sharded);
            } else {
                rows.copyTo(links.workers());
            }
        });
    }

    /** @param moveRows runs once the placements are known to be allowed */
    void replace(Map<Table, Placement> placements, Runnable moveRows) {
        placements.keySet().stream().findFirst().ifPresent(new Groups(links)::leave);
        placements.forEach((table, placement) -> {
            if (table.isLocal()) {
                unseal(table, links.workers());
            }
            record(table, placement);
        });
        List<Table> affected = affected(placements.keySet());
        Reconciler reconciler = new Reconciler(transaction);
        reconciler.check(affected);
        moveRows.run();
        reconciler.reconcile(affected);
    }

    /** Returns the table as it is once nobody else can change it. */
    Table lock(Table table) {
        Table locked = lockBesideGhosts(table);
        Ghosts.clear(links, tables.tree(locked));
        StoredRows.requireAllVisible(links, locked);
        return locked;
    }

    private Table lockBesideGhosts(Table table) {
        if (!table.isTable() || table.isForeign()) {
            throw new SqlError(SqlState.WRONG_OBJECT_TYPE, "\"" + table.label() + "\" is not a table");
        }
        if (table.temporary()) {
            throw SqlError.unsupported("a temporary table cannot be distributed", "Use an unlogged table.");
        }
        links.declare(Server.CATALOG, ServerEffects.WRITES);
        String lock = "LOCK " + table.name() + " IN ACCESS EXCLUSIVE MODE";
        links.execute(Server.CATALOG, lock);
        Table locked = tables.require(table.oid());
        if (locked.partition()) {
            throw new SqlError(SqlState.WRONG_OBJECT_TYPE, "\"" + table.label() + "\" is a partition")
                    .withHint("A partition is placed as its parent is.");
        }
        if (tables.where("c.oid = $1 AND pg_has_role(c.relowner, 'USAGE')", table.id())
                .isEmpty()) {
            throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "must be owner of table " + table.label());
        }
        transaction.schema().change();

        transaction.fences().lockOnWorkers(List.of(lock), List.of());
        return locked;
    }

    private void unseal(Table table, List<Server> servers) {
        var statements = tables.tree(table).stream()
                .map(member -> Op.execute(RowSecurity.of(links, member).unseal()))
                .toList();
        links.callAll(servers, server -> statements);
    }

    List<Table> affected(Collection<Table> placed) {
        return tables.where(
                WITH_CHILDREN,
                Tables.ids(placed.stream()
                        .flatMap(table -> tables.tree(table).stream())
                        .toList()));
    }

    ColocationGroup randomGroup() {
        return new Groups(links).separate(KeyType.INTEGER, defaultShardCount());
    }

    ColocationGroup group(Table table, ByKey request) {
        int shardCount = request.shardCount().orElseGet(this::defaultShardCount);
        if (!HowdahSetting.SHARD_COUNT.accepts(Integer.toString(shardCount))) {
            throw new SqlError(
                    SqlState.INVALID_PARAMETER_VALUE,
                    "shard_count must be from 1 to " + HowdahSetting.SHARD_COUNT.maximum());
        }
        KeyType keyType = KeyColumns.typeOf(links, table, request.column());
        if (request.colocateWith().equalsIgnoreCase(ByKey.DEFAULT)) {
            return new Groups(links).shared(keyType, shardCount);
        }
        if (request.colocateWith().equalsIgnoreCase(ByKey.NONE)) {
            return new Groups(links).separate(keyType, shardCount);
        }
        // The lock keeps the other table, and so its group, from being dropped.
        links.execute(
                Server.CATALOG,
                "LOCK " + tables.requireStorage(request.colocateWith()).name() + " IN ACCESS SHARE MODE");
        Table other = tables.requireStorage(request.colocateWith());
        if (!(other.placement() instanceof Placement.Hashed(ColocationGroup group, String key))) {
            throw new SqlError(
                    SqlState.INVALID_PARAMETER_VALUE,
                    "cannot colocate with \"" + other.label() + "\", which is not distributed by a column");
        }
        if (request.shardCount().isPresent() && shardCount != group.shards().ranges()) {
            throw new SqlError(
                            SqlState.INVALID_PARAMETER_VALUE,
                            "\"%s\" has %d shards"
                                    .formatted(other.label(), group.shards().ranges()))
                    .withHint("Leave shard_count out.");
        }
        requireKeyType(table, request.column(), group);
        return group;
    }

    void requireKeyType(Table table, String column, ColocationGroup group) {
        if (!KeyColumns.typeOf(links, table, column).equals(group.keyType())) {
            throw new SqlError(
                    SqlState.DATATYPE_MISMATCH,
                    "cannot colocate \"%s\": column \"%s\" does not hash like %s"
                            .formatted(table.label(), column, group.keyType().name()));
        }
    }

    private int defaultShardCount() {
        return links.session().number(HowdahSetting.SHARD_COUNT);
    }
}
