package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.cluster.monitor.SessionDirectory;
import io.howdah.coordinator.cluster.monitor.SessionDirectory.Signal;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** This coordinator's sessions by their process ids, which are unique in the cluster. */
@Component
public final class ClientProcesses {
    private final Coordinators coordinators;
    private final Transactions transactions;
    private final RemoteProcesses remote;
    private final Map<Integer, ClientProcess> open = new ConcurrentHashMap<>();
    private final AtomicInteger count = new AtomicInteger();

    ClientProcesses(Coordinators coordinators, Transactions transactions, RemoteProcesses remote) {
        this.coordinators = coordinators;
        this.transactions = transactions;
        this.remote = remote;
    }

    ClientProcess open(Caller owner, SessionState state, TransactionBlock block) {
        while (true) {
            int pid = coordinators.processId(count.incrementAndGet());
            ClientProcess process = new ClientProcess(pid, owner, state, block, () -> open.remove(pid));
            if (open.putIfAbsent(pid, process) == null) {
                state.activity().register(pid, new Activity.Client(owner.id(), state.loginRole()), directory(owner));
                if (owner.connectionLimit() >= 0 && sessionsOf(owner) > owner.connectionLimit()) {
                    process.close();
                    throw new SqlError(
                            SqlState.TOO_MANY_CONNECTIONS,
                            "too many connections for role \"" + owner.account().role() + "\"");
                }
                return process;
            }
        }
    }

    /** On all coordinators. Two that start at once may both be refused, as in PostgreSQL. */
    private long sessionsOf(Caller role) {
        return new Directory(role)
                .list().stream().filter(SessionStatus::showsAll).count();
    }

    /** All coordinators' sessions, with the caller's rights. */
    public SessionDirectory directory(Caller caller) {
        return new Directory(caller);
    }

    /** This coordinator's alone. */
    public List<SessionStatus> list(Caller caller) {
        Map<Activity, String> transactionIds = new HashMap<>();
        for (Transaction transaction : transactions.open()) {
            transactionIds.put(
                    transaction.links().session().activity(),
                    transaction.links().id());
        }
        return open.values().stream()
                .map(process -> process.status(caller, transactionIds.get(process.activity())))
                .toList();
    }

    /** For one of this coordinator's. The result is complete when a terminated session has let go of its locks. */
    public CompletableFuture<?> signal(int pid, Signal signal, Caller caller) {
        ClientProcess process = open.get(pid);
        if (process != null && process.isUnder(caller)) {
            if (signal == Signal.TERMINATE) {
                return CompletableFuture.runAsync(process.terminate(), Thread::startVirtualThread);
            }
            process.cancel();
        }
        return CompletableFuture.completedFuture(true);
    }

    /** Cancels the statement of any coordinator's session, for whoever has its key. */
    public void cancelAnywhere(int pid, byte[] key) {
        if (coordinators.isOwnProcess(pid)) {
            cancel(pid, key);
        } else {
            remote.cancel(pid, key);
        }
    }

    public void cancel(int pid, byte[] key) {
        ClientProcess process = open.get(pid);
        if (process != null && process.hasCancelKey(key)) {
            process.cancel();
        }
    }

    private final class Directory implements SessionDirectory {
        private final Caller caller;

        Directory(Caller caller) {
            this.caller = caller;
        }

        @Override
        public List<SessionStatus> list() {
            return Stream.concat(remote.list(caller).stream(), ClientProcesses.this.list(caller).stream())
                    .toList();
        }

        @Override
        public CompletableFuture<?> signal(int pid, Signal signal) {
            return coordinators.isOwnProcess(pid)
                    ? ClientProcesses.this.signal(pid, signal, caller)
                    : CompletableFuture.runAsync(() -> remote.signal(pid, signal, caller), Thread::startVirtualThread);
        }
    }
}
