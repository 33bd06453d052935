package io.howdah.coordinator.relocation;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowBatch;
import io.howdah.model.ShardMap;
import io.howdah.model.Steps;
import io.howdah.rpc.Destination;
import io.howdah.rpc.Input;
import io.howdah.rpc.InputColumn;
import io.howdah.rpc.Open;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Ship;
import io.howdah.rpc.Sql;
import io.howdah.rpc.SqlPart;
import io.howdah.rpc.Step;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Streams rows of text columns to other servers, where one statement then reads them. Sources may send at once. */
public final class Transfer {
    private final Transaction transaction;
    private final List<Server> destinations;
    private final Input input;
    private final Map<Server, Long> sent = new ConcurrentHashMap<>();

    /** @param destinations the catalog, or workers */
    public Transfer(Transaction transaction, List<Server> destinations, int columns) {
        this.transaction = transaction;
        this.destinations = destinations;
        this.input = Input.newBuilder()
                .setId(transaction.nextId())
                .addAllColumns(Collections.nCopies(
                        columns, InputColumn.newBuilder().setType("text").build()))
                .build();
        // A server takes rows only for a transaction that has a connection there.
        transaction.callAll(destinations, server -> List.of());
    }

    /** Sends every row of the query to every destination. */
    public void toAll(Server source, String query) {
        if (destinations.contains(Server.CATALOG)) {
            toCatalog(source, query);
        } else {
            ship(source, query, Ship.newBuilder().setRoute(Ship.Route.ALL));
        }
    }

    /** Sends each row to the owner of the hash in its first column, which is then dropped. */
    public void toOwners(Server source, String query, ShardMap shards) {
        ship(source, query, Ship.newBuilder().setRoute(Ship.Route.BY_HASH).addAllOwners(shards.owners()));
    }

    public long sentTo(Server destination) {
        return sent.getOrDefault(destination, 0L);
    }

    /** The destinations that have rows to read. */
    public List<Server> receivers() {
        return destinations.stream().filter(server -> sentTo(server) > 0).toList();
    }

    /** Runs the statement that has, between its two parts, a subquery for the rows, with columns c1, c2 and so on. */
    public Reply read(Server destination, String before, String after) {
        Sql sql = Sql.newBuilder()
                .addParts(SqlPart.newBuilder().setText(before))
                .addParts(SqlPart.newBuilder().setInput(input))
                .addParts(SqlPart.newBuilder().setText(after))
                .build();
        return transaction.call(
                destination,
                List.of(
                        Steps.query(sql),
                        Step.newBuilder().setForget(input.getId()).build()));
    }

    private void ship(Server source, String query, Ship.Builder ship) {
        int cursor = transaction.nextId();
        ship.setCursor(cursor).setInput(input).setTransactionId(transaction.id());
        for (Server server : destinations) {
            Worker worker = transaction.cluster().worker(server);
            ship.addDestinations(Destination.newBuilder()
                    .setWorker(worker.id())
                    .setName(worker.name())
                    .setAddress(server.equals(source) ? "" : worker.address()));
        }
        transaction
                .call(
                        source,
                        List.of(
                                open(cursor, query),
                                Step.newBuilder().setShip(ship).build()))
                .getShippedMap()
                .forEach((worker, rows) -> sent.merge(new Server(worker), rows, Long::sum));
    }

    private void toCatalog(Server source, String query) {
        int cursor = transaction.nextId();
        Reply batch = transaction.call(source, List.of(open(cursor, query), Steps.fetch(cursor)));
        while (true) {
            transaction.deliverToCatalog(input, RowBatch.of(batch.getRows()));
            sent.merge(Server.CATALOG, (long) batch.getRows().getCount(), Long::sum);
            if (batch.getDone()) {
                return;
            }
            batch = transaction.call(source, List.of(Steps.fetch(cursor)));
        }
    }

    private static Step open(int cursor, String query) {
        return Steps.open(cursor, Open.Mode.COPY, Steps.sql(query, List.of()));
    }
}
