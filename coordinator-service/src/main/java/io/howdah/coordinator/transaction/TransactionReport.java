package io.howdah.coordinator.transaction;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.model.Gid;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.Node;
import io.howdah.rpc.Waits;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.springframework.stereotype.Component;

/** Tells an operator which transactions are open, which wait, and which are in doubt. */
@Component
public final class TransactionReport {
    private final Transactions transactions;
    private final Cluster cluster;
    private final Node catalog;

    public enum State {
        @JsonProperty("open")
        OPEN,
        @JsonProperty("waiting")
        WAITING,
        @JsonProperty("in-doubt")
        IN_DOUBT
    }

    /**
     * @param servers where it is open, waiting or prepared
     * @param waitingFor the ids of the transactions whose locks it waits for
     */
    public record Entry(
            String id, State state, Instant startedAt, SortedSet<String> servers, SortedSet<String> waitingFor) {
        private Entry(String id, State state) {
            this(id, state, Transactions.startOf(id), new TreeSet<>(), new TreeSet<>());
        }
    }

    private record Seen(Waits waits, List<String> inDoubt) {}

    TransactionReport(Transactions transactions, Cluster cluster, Node catalog) {
        this.transactions = transactions;
        this.cluster = cluster;
        this.catalog = catalog;
    }

    /** This coordinator's open transactions, and any coordinator's that wait or are in doubt. The oldest comes first. */
    public List<Entry> read() {
        List<Worker> workers = cluster.refresh();
        List<Seen> seen = Parallel.map(workers, this::ask, () -> {});
        Map<String, Entry> entries = new HashMap<>();
        Map<Server, Waits> waits = new HashMap<>();
        for (int i = 0; i < workers.size(); i++) {
            waits.put(workers.get(i).server(), seen.get(i).waits());
            for (String id : seen.get(i).inDoubt()) {
                entries.computeIfAbsent(id, key -> new Entry(key, State.IN_DOUBT))
                        .servers()
                        .add(workers.get(i).name());
            }
        }
        Waits.Builder own = catalog.waits().toBuilder();
        transactions
                .open()
                .forEach(transaction -> own.putCatalogPids(transaction.session().catalogPid(), transaction.id()));
        waits.put(Server.CATALOG, own.build());
        for (WaitGraph.Edge edge : WaitGraph.join(waits).edges()) {
            if (Transactions.isId(edge.waiter())) {
                Entry entry = entries.computeIfAbsent(edge.waiter(), id -> new Entry(id, State.WAITING));
                entry.servers().add(cluster.name(edge.server()));
                entry.waitingFor().add(edge.holder());
            }
        }
        for (Transaction transaction : transactions.open()) {
            Entry entry = entries.computeIfAbsent(transaction.id(), id -> new Entry(id, State.OPEN));
            if (entry.state() == State.OPEN) {
                entry.servers().addAll(transaction.serverNames());
            }
        }
        return entries.values().stream()
                .sorted(Comparator.comparing(Entry::startedAt))
                .toList();
    }

    /** A worker that is down has nothing to say, and must not hide what the others have. */
    private Seen ask(Worker worker) {
        try {
            return new Seen(
                    cluster.call(worker, stub -> stub.listWaits(Steps.NOTHING)),
                    cluster.call(worker, stub -> stub.listPrepared(Steps.NOTHING)).getOrphansList().stream()
                            .map(gid -> Gid.parse(gid).transaction())
                            .filter(Transactions::isId)
                            .toList());
        } catch (SqlError e) {
            return new Seen(Waits.getDefaultInstance(), List.of());
        }
    }
}
