package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Footprint;
import io.howdah.model.LayoutLock;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.rpc.Acquire;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Settings;
import io.howdah.rpc.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The connections that one transaction holds, at most one on each server. */
public final class Participants {
    private static final Duration CANCEL_AGAIN_AFTER = Duration.ofMillis(50);

    final Cluster cluster;
    final CommitMeters meters;
    final String transactionId;
    final SessionState session;
    final SegmentHolds segmentHolds = new SegmentHolds();
    volatile Cancellation cancellation = new Cancellation();

    private final WorkerLinks links;
    private final Map<Server, Participant> byServer = new ConcurrentSkipListMap<>();
    private final Set<Server> ranCode = new ConcurrentSkipListSet<>();

    public Participants(
            Cluster cluster, WorkerLinks links, CommitMeters meters, String transactionId, SessionState session) {
        this.cluster = cluster;
        this.links = links;
        this.meters = meters;
        this.transactionId = transactionId;
        this.session = session;
    }

    public void serve(Cancellation request) {
        cancellation = request;
        request.onCancel(() -> {
            if (cancellation.equals(request)) {
                interrupt();
            }
        });
    }

    void runCode(Participant participant) {
        participant.ranUserCode = true;
        if (participant.server.isCatalog()) {
            session.pin();
        } else {
            ranCode.add(participant.server);
        }
    }

    List<Server> takeWorkersThatRanCode() {
        if (ranCode.isEmpty()) {
            return List.of();
        }
        List<Server> workers = ranCode.stream().filter(byServer::containsKey).toList();
        ranCode.clear();
        return workers;
    }

    public List<String> serverNames() {
        return byServer.keySet().stream().map(cluster::name).toList();
    }

    public boolean hasRunFor(Duration time) {
        return all().stream().anyMatch(participant -> participant.runningFor() > time.toNanos());
    }

    boolean hasLanes() {
        for (Server server : byServer.keySet()) {
            if (server.lane() > 0) {
                return true;
            }
        }
        return false;
    }

    Collection<Participant> all() {
        return byServer.values();
    }

    @Nullable
    Participant find(Server server) {
        return byServer.get(server);
    }

    /** The server's participant, with its connection asked for but no transaction begun. */
    Participant connect(Server server) {
        Participant known = byServer.get(server);
        if (known != null && !known.released) {
            return known;
        }
        if (known != null && byServer.remove(server, known)) {
            endVisit(known);
        }
        return byServer.computeIfAbsent(server, s -> s.isCatalog() ? connectCatalog() : connectWorker(s));
    }

    private Participant connectCatalog() {
        boolean held = session.hasLink();
        Participant catalog = new Participant(Server.CATALOG, "catalog", session.link(), () -> 0, session.activity());
        if (!held) {
            catalog.queue(acquire(
                    "", Settings.newBuilder().putAllValues(session.settings()).build()));
        }
        return catalog;
    }

    private Participant connectWorker(Server server) {
        Participant participant = visit(server);
        participant.settings = session.workerSettings();
        participant.queue(acquire(server.label(transactionId), session.workerSettings()));
        return participant;
    }

    /** A link to a worker that has no lease there, and is not one of the transaction's. */
    Participant visit(Server server) {
        var worker = cluster.worker(server);
        return new Participant(server, worker.name(), links.open(worker), session::catalogPid, session.activity());
    }

    static void endVisit(Participant visited) {
        ((WorkerLink) visited.link).free();
    }

    private Step acquire(String transactionId, Settings settings) {
        return Step.newBuilder()
                .setAcquire(Acquire.newBuilder()
                        .setTransactionId(transactionId)
                        .setSettings(settings)
                        .setRole(session.account().role())
                        .setRoleId(session.account().id()))
                .build();
    }

    /** Cancels the commands that are running now, again and again, since a cancel between statements is lost. */
    void interrupt() {
        for (Participant participant : all()) {
            long command = participant.running();
            Thread.startVirtualThread(() -> {
                while (participant.interrupt(command, transactionId)) {
                    LockSupport.parkNanos(CANCEL_AGAIN_AFTER.toNanos());
                }
            });
        }
    }

    /** Fails if a server that has no say in the commit has lost the transaction, and so its locks. */
    public void requireLocks() {
        for (Participant participant : all()) {
            if (participant.begun && participant.changes == null) {
                participant.callInterruptibly(List.of(Steps.execute("SELECT")), Footprint.NO_ROWS, cancellation);
            }
        }
    }

    /** Rolls back what the workers still have open, and gives their connections up. */
    public void releaseWorkers(boolean await) {
        segmentHolds.release();
        List<CompletableFuture<Reply>> released = new ArrayList<>();
        for (Participant participant : all()) {
            if (participant.link instanceof WorkerLink link) {
                byServer.remove(participant.server);
                if (participant.released) {
                    link.free();
                    continue;
                }
                participant.dropQueued();
                CompletableFuture<Reply> reply = link.finish(participant.command(List.of(participant.release())));
                if (await && participant.begun) {
                    released.add(reply);
                }
            }
        }
        released.forEach(CompletableFuture::join);
    }

    /**
     * Ends the catalog's part, and gives its connection up unless the session needs it.
     *
     * @param unseen whether nobody can tell when the locks of its reads go
     */
    public void releaseCatalog(boolean commit, boolean settingsTouched, boolean unseen) {
        Participant catalog = byServer.remove(Server.CATALOG);
        if (catalog == null) {
            return;
        }
        try {
            List<Step> steps = new ArrayList<>();
            boolean leftNothing = !settingsTouched
                    && !catalog.mustReleaseLayout
                    && catalog.changes == null
                    && (catalog.onlyRead || !(catalog.ranUserCode || catalog.ranTask));
            if (catalog.begun
                    && leftNothing
                    && (catalog.onlyBegun ? !session.isPinned() : unseen && !session.hasRunUserCode())) {
                catalog.dropQueued();
                steps.add(Step.newBuilder().setEndAhead(Steps.NOTHING).build());
            } else if (catalog.begun) {
                steps.add(Steps.execute(commit ? "COMMIT" : "ROLLBACK"));
            }
            if (catalog.mustReleaseLayout) {
                steps.add(Steps.execute(LayoutLock.RELEASE));
            }
            if (settingsTouched) {
                steps.add(session.readBack().step);
            }
            if (!commit) {
                catalog.dropQueued();
            }
            Reply reply = catalog.call(steps);
            if (settingsTouched) {
                session.update(Steps.rows(reply));
            }
            session.release(settingsTouched);
        } catch (SqlError e) {
            session.lose(settingsTouched);
        }
    }
}
