package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.Shipping;
import io.howdah.coordinator.transaction.link.StageInput;
import io.howdah.model.RowWriter;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Stage;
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
    private final PlanRun run;
    private final Links links;
    private final List<Stage> stages;
    private final String role;
    /** By the plan's id. The servers know each under an id of the transaction's, since a stage may run again. */
    private final Map<Integer, StageInput> inputs = new HashMap<>();

    private final Map<Integer, SortedMap<Server, Long>> received = new HashMap<>();

    Exchange(PlanRun run, List<Stage> stages) {
        this.stages = stages;
        this.role = run.transaction().links().session().currentRole();
        this.run = run;
        this.links = run.transaction().links();
    }

    /** Starts an input, empty. */
    void declare(Output.Send send) {
        forget(send.input());
        List<String> readers = stages.stream()
                .filter(stage -> stage.sql().inputs().contains(send.input()))
                .map(Stage::rights)
                .distinct()
                .toList();
        // Rows that only a lender's stages read are not for the user's code.
        inputs.put(
                send.input(),
                links.as(
                        readers.size() == 1 && !readers.getFirst().isEmpty() ? readers.getFirst() : role,
                        () -> new StageInput(links, send.columns(), send.index())));
        received.put(send.input(), new TreeMap<>());
    }

    StageInput input(int id) {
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

    Shipping shipping(Output.Send send, Server from, Collection<Server> to) {
        return new Shipping(links, input(send.input()), send.route(), from, to);
    }

    /** Notes how many rows each server, by its id, has got from this one. */
    void arrived(Output.Send send, Server from, Map<Integer, Long> counts) {
        boolean returnsHome = send.route() instanceof Output.Keep || send.route() instanceof Output.ToOwner;
        counts.forEach((worker, rows) -> {
            arrivals(send.input()).merge(new Server(worker), rows, Long::sum);
            run.tally().shuffled(worker == Server.CATALOG.id() || (returnsHome && worker == from.id()) ? 0 : rows);
        });
    }

    /** Passes the tasks' rows on. Their first batches go in server order, so that a small result has one order. */
    void relay(Output.Send send, RowStream tasks, Server from, Collection<Server> to, StatementLocks entry) {
        StageInput input = input(send.input());
        boolean catalogIsThere = entry.hasEntered(Server.CATALOG);
        arrived(send, from, shipping(send, from, to).relay(tasks::next, (server, rows) -> {
            if (server.isCatalog() && catalogIsThere) {
                links.deliverToCatalog(input, rows);
                return;
            }
            entry.later(server);
            links.later(server, Op.deliver(input, rows));
            // A last, small batch rides on the server's next command.
            if (rows.bytes().length() >= RowWriter.BATCH_BYTES) {
                links.call(server, List.of());
            }
        }));
    }

    /** Sends what is still waiting for a command to ride on, before rows of another input can overtake it. */
    void flush(Collection<Server> servers, StatementLocks entry) {
        links.callAll(servers, entry::steps);
    }

    void forgetAll() {
        List.copyOf(inputs.keySet()).forEach(this::forget);
    }

    private void forget(int id) {
        StageInput input = inputs.remove(id);
        if (input != null) {
            arrivals(id).keySet().forEach(server -> links.tidyLater(server, Op.forget(input)));
        }
    }
}
