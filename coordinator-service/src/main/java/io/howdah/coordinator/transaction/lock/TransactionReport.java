package io.howdah.coordinator.transaction.lock;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Suppliers;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.ServerWaits;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.cluster.monitor.SessionDirectory;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.model.Gid;
import io.howdah.model.SqlError;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Tells an operator which transactions are open, which wait, and which are in doubt. */
@Component
public final class TransactionReport {
    private final Transactions transactions;
    private final Cluster cluster;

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
     * @param waitingFor the ids of the transactions whose locks it waits for, and words for any other holder
     */
    public record Entry(
            String id, State state, Instant startedAt, SortedSet<String> servers, SortedSet<String> waitingFor) {
        private Entry(String id, State state) {
            this(id, state, Transactions.startOf(id), new TreeSet<>(), new TreeSet<>());
        }
    }

    TransactionReport(Transactions transactions, Cluster cluster) {
        this.transactions = transactions;
        this.cluster = cluster;
    }

    /** This coordinator's open transactions, and any coordinator's that wait or are in doubt. The oldest comes first. */
    public List<Entry> read(SessionDirectory sessions) {
        List<Worker> workers = cluster.refresh();
        List<List<String>> inDoubt = FanOut.map(workers, this::inDoubt, () -> {});
        Map<String, Entry> entries = new HashMap<>();

        for (int i = 0; i < workers.size(); i++) {

            for (String id : inDoubt.get(i)) {
                entries.computeIfAbsent(id, key -> new Entry(key, State.IN_DOUBT))
                        .servers()
                        .add(workers.get(i).name());
            }
        }
        waiting(sessions).forEach(entries::putIfAbsent);
        for (Transaction transaction : transactions.open()) {
            Entry entry = entries.computeIfAbsent(transaction.links().id(), id -> new Entry(id, State.OPEN));
            if (entry.state() == State.OPEN) {
                entry.servers().addAll(transaction.participants().serverNames());
            }
        }
        return entries.values().stream()
                .sorted(Comparator.comparing(Entry::startedAt))
                .toList();
    }

    /** Any coordinator's transactions that wait for locks, by their ids. */
    public Map<String, Entry> waiting(SessionDirectory sessions) {
        Map<Integer, String> pids = new HashMap<>();
        transactions.open().stream()
                .map(Transaction::links)
                .forEach(links -> pids.put(links.session().catalogPid(), links.id()));
        Map<Server, ServerWaits> waits = cluster.waits();
        waits.computeIfPresent(Server.CATALOG, (catalog, own) -> new ServerWaits(own.waits(), pids, own.pids()));
        Supplier<List<SessionStatus>> listed = Suppliers.memoize(sessions::list);
        Map<String, Entry> entries = new HashMap<>();
        for (WaitGraph.Edge edge : WaitGraph.join(waits).edges()) {
            if (Transactions.isId(edge.waitingTransaction())) {
                Entry entry = entries.computeIfAbsent(edge.waitingTransaction(), id -> new Entry(id, State.WAITING));
                entry.servers().add(cluster.name(edge.server()));
                entry.waitingFor().add(holder(edge, listed));
            }
        }
        return entries;
    }

    /** Only its own coordinator knows a session that holds a lock on the catalog and has not been to a worker. */
    private String holder(WaitGraph.Edge edge, Supplier<List<SessionStatus>> sessions) {
        OptionalInt backend = WaitGraph.backendOf(edge.holder());
        if (backend.isEmpty()) {
            return Transactions.isId(edge.holdingTransaction())
                    ? edge.holdingTransaction()
                    : "prepared transaction " + edge.holder();
        }
        if (edge.server().isCatalog()) {
            for (SessionStatus session : sessions.get()) {
                if (session.catalogPid() == backend.getAsInt()) {
                    return Objects.requireNonNullElse(session.transaction(), "session " + session.pid());
                }
            }
        }
        return "backend " + backend.getAsInt() + " on " + cluster.name(edge.server());
    }

    /** A worker that is down has nothing to say, and must not hide what the others have. */
    private List<String> inDoubt(Worker worker) {
        try {
            return cluster.on(worker).orphans().stream()
                    .map(Gid::transaction)
                    .filter(Transactions::isId)
                    .toList();
        } catch (SqlError e) {
            return List.of();
        }
    }
}
