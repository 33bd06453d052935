package io.howdah.node.exchange;

import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.Destination;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Ship;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Deals one task's rows out to the servers that read them. Sending blocks, which slows the task to their pace. */
public final class Shipment {
    private final Ship ship;
    private final ShardMap shards;
    private final BiConsumer<Destination, RowBatch> sender;
    private final Map<Integer, RowWriter> pending = new HashMap<>();
    private final Reply.Builder totals = Reply.newBuilder().setDone(true);

    /** @param shards in place of the owners that the message names */
    public Shipment(Ship ship, ShardMap shards, BiConsumer<Destination, RowBatch> sender) {
        this.ship = ship;
        this.shards = shards;
        this.sender = sender;
        ship.getDestinationsList().forEach(to -> pending.put(to.getWorker(), new RowWriter()));
    }

    public void add(RowBatch batch) {
        totals.setAffected(totals.getAffected() + batch.count());
        if (ship.getRoute() == Ship.Route.ALL) {
            pending.values().forEach(rows -> rows.lines(batch));
        } else {
            for (RowReader row = batch.reader(); row.next(); ) {
                int address = (int) row.integer(0);
                int worker = ship.getRoute() == Ship.Route.BY_HASH ? shards.ownerOf(address) : address;
                RowWriter rows = pending.get(worker);
                if (rows == null) {
                    throw new SqlError(SqlState.INTERNAL_ERROR, "a row belongs to a worker outside the plan");
                }
                rows.fields(row, 1, row.fieldCount()).endRow();
            }
        }
        send(RowWriter.BATCH_BYTES);
    }

    public Reply finish() {
        send(1);
        return totals.build();
    }

    private void send(int leastBytes) {
        for (Destination to : ship.getDestinationsList()) {
            RowWriter rows = pending.get(to.getWorker());
            if (rows != null && rows.size() >= leastBytes) {
                totals.putShipped(to.getWorker(), totals.getShippedOrDefault(to.getWorker(), 0) + rows.rows());
                totals.setShippedBytes(totals.getShippedBytes() + rows.size());
                sender.accept(to, rows.take());
            }
        }
    }
}
