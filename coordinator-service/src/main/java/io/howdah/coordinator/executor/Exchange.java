package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.plan.Stage;
import io.howdah.coordinator.sql.ValueType;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.node.Shipment;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Destination;
import io.howdah.rpc.Input;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Ship;
import io.howdah.rpc.Step;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Moves a stage's rows into inputs of later stages, and knows where they went. Workers send straight to each other;
 * only rows to or from the catalog pass through here.
 */
final class Exchange {
    private final Run run;
    private final Transaction transaction;
    /** By the plan's id. The servers know each under an id of the transaction's, since a stage may run again. */
    private final Map<Integer, Input> inputs = new HashMap<>();

    private final Map<Integer, SortedMap<Server, Long>> received = new HashMap<>();

    Exchange(Run run) {
        this.run = run;
        this.transaction = run.transaction();
    }

    /** Starts an input, empty. */
    void declare(Output.Send send) {
        forget(send.input());
        Input.Builder input = Input.newBuilder().setId(transaction.nextId()).addAllIndex(send.index());
        for (ValueType type : send.columns()) {
            input.addColumnsBuilder()
                    .setType(type.sql())
                    .setCollation(type.collation())
                    .setDomain(type.domain());
        }
        inputs.put(send.input(), input.build());
        received.put(send.input(), new TreeMap<>());
    }

    Input input(int id) {
        return Objects.requireNonNull(inputs.get(id));
    }

    SortedSet<Server> receivers(int input) {
        return new TreeSet<>(arrivals(input).keySet());
    }

    long rows(int input) {
        return arrivals(input).values().stream().mapToLong(Long::longValue).sum();
    }

    private SortedMap<Server, Long> arrivals(int input) {
        return Objects.requireNonNull(received.get(input));
    }

    /** The step that has a server send its cursor's rows on. */
    Step ship(int cursor, Output.Send send, Server from, Collection<Server> to) {
        return Step.newBuilder()
                .setShip(route(send, from, to).setCursor(cursor))
                .build();
    }

    /** The step that has a server read its cursor's rows and drop them. */
    static Step drain(int cursor) {
        return Step.newBuilder().setShip(Ship.newBuilder().setCursor(cursor)).build();
    }

    private Ship.Builder route(Output.Send send, Server from, Collection<Server> to) {
        Ship.Builder ship = Ship.newBuilder().setTransactionId(transaction.id()).setInput(input(send.input()));
        switch (send.route()) {
            case Output.ByHash byHash ->
                ship.setRoute(Ship.Route.BY_HASH).addAllOwners(byHash.shards().owners());
            case Output.ToOwner toOwner -> ship.setRoute(Ship.Route.BY_WORKER);
            default -> ship.setRoute(Ship.Route.ALL);
        }
        for (Server server : to) {
            Destination.Builder destination = ship.addDestinationsBuilder().setWorker(server.id());
            if (!server.equals(from) && !server.isCatalog()) {
                var worker = transaction.cluster().worker(server);
                destination.setName(worker.name()).setAddress(worker.address());
            }
        }
        return ship;
    }

    /** Notes what a server says that it has sent. */
    void shipped(Stage stage, Output.Send send, Server from, Reply totals) {
        boolean returnsHome = send.route() instanceof Output.Keep || send.route() instanceof Output.ToOwner;
        totals.getShippedMap().forEach((worker, rows) -> {
            arrivals(send.input()).merge(new Server(worker), rows, Long::sum);
            run.tally().shuffled(worker == Server.CATALOG.id() || (returnsHome && worker == from.id()) ? 0 : rows);
        });
        run.tally().add(stage, new Tally.StageTotals(0, totals.getAffected(), totals.getShippedBytes(), 0));
    }

    /** Passes the tasks' rows on. Their first batches go in server order, so that a small result has one order. */
    void relay(Stage stage, Output.Send send, Tasks tasks, Server from, Collection<Server> to, Entry entry) {
        Input input = input(send.input());
        Shipment shipment = new Shipment(route(send, from, to).build(), (destination, rows) -> {
            Server server = new Server(destination.getWorker());
            if (server.isCatalog()) {
                transaction.deliverToCatalog(input, rows);
                return;
            }
            entry.steps(server).forEach(step -> transaction.later(server, step));
            transaction.later(
                    server,
                    Step.newBuilder()
                            .setDeliver(Delivery.newBuilder().setInput(input).setRows(rows.toRows()))
                            .build());
            // A last, small batch rides on the server's next command.
            if (rows.bytes().length() >= RowWriter.BATCH_BYTES) {
                transaction.call(server, List.of());
            }
        });
        for (RowBatch batch = tasks.next(); batch != null; batch = tasks.next()) {
            shipment.add(batch);
        }
        shipped(
                stage,
                send,
                from,
                shipment.finish().toBuilder()
                        .clearAffected()
                        .clearShippedBytes()
                        .build());
    }

    /** Sends what is still waiting for a command to ride on, before rows of another input can overtake it. */
    void flush(Collection<Server> servers, Entry entry) {
        transaction.callAll(servers, entry::steps);
    }

    void forgetAll() {
        List.copyOf(inputs.keySet()).forEach(this::forget);
    }

    private void forget(int id) {
        Input input = inputs.remove(id);
        if (input != null) {
            arrivals(id)
                    .keySet()
                    .forEach(server -> transaction.later(
                            server, Step.newBuilder().setForget(input.getId()).build()));
        }
    }
}
