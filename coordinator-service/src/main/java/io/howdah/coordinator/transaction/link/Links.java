package io.howdah.coordinator.transaction.link;

import com.google.common.collect.Maps;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.transaction.commit.CommonSnapshot;
import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.Steps;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Rights;
import io.howdah.rpc.Step;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a statement talks to the servers, inside its transaction. That begins on a server when it first has work there.
 *
 * <p>One thread drives it. Others may only send commands to different servers, as {@link #callAll} does.
 */
public final class Links {
    private final Participants participants;
    private final Enlistment enlistment;
    private final CatalogClock clock = new CatalogClock(this);
    private final AtomicInteger ids = new AtomicInteger();

    public Links(Participants participants, Enlistment enlistment) {
        this.participants = participants;
        this.enlistment = enlistment;
    }

    /** The transaction's. */
    public String id() {
        return participants.transactionId;
    }

    public SessionState session() {
        return participants.session;
    }

    public Cluster cluster() {
        return participants.cluster;
    }

    public List<Server> workers() {
        return cluster().workers().stream().map(Worker::server).toList();
    }

    public Characteristics characteristics() {
        return enlistment.characteristics();
    }

    public Cancellation cancellation() {
        return participants.cancellation;
    }

    public CatalogClock clock() {
        return clock;
    }

    SegmentHolds segmentHolds() {
        return participants.segmentHolds;
    }

    /** A number for a cursor or an input, unique in the transaction. */
    public int nextId() {
        return ids.incrementAndGet();
    }

    /**
     * Has the statements that the work sends run as a role, as those of a SECURITY DEFINER function do. Only the thread that drives
     * the transaction may change the role.
     *
     * @param role empty for no change
     */
    public <T extends @Nullable Object> T as(String role, Supplier<T> work) {
        String before = session().currentRole();
        if (role.isEmpty() || role.equals(before)) {
            return work.get();
        }
        boolean wasActing = session().isActing();
        session().actAs(role);
        try {
            return work.get();
        } finally {
            session().actAs(wasActing ? before : session().connectionsRole());
        }
    }

    public void runAs(String role, Runnable work) {
        as(role, () -> {
            work.run();
            return true;
        });
    }

    /** The same step of opening a cursor, with a role's rights on its tables. Its expressions are still the current role's. */
    public Op lentBy(String role, Op open) {
        return open.openedBy(rights(role));
    }

    private Rights rights(String role) {
        return Rights.newBuilder()
                .setRole(role)
                .setToken(cluster().token("role " + role))
                .build();
    }

    private List<Step> steps(List<Op> ops) {
        if (!session().isActing()) {
            return Op.steps(ops);
        }
        Rights actor = rights(session().currentRole());
        return ops.stream().map(op -> op.runBy(actor).step).toList();
    }

    /** @param version empty if there is none to check */
    public Op enter(Op.Locks locks, OptionalLong version, boolean newest) {
        return Op.enter(
                locks,
                version,
                newest,
                locks.permitted() && !session().isActing() ? "" : cluster().key());
    }

    /** Comes before a statement's commands to these servers. */
    public void declare(Collection<Server> servers, ServerEffects effects) {
        boolean mustCommit = effects.usesRows() && enlistment.useRows(servers);
        Footprint changes = mustCommit ? Footprint.EVERYTHING : effects.changes();
        for (Server server : servers) {
            if (changes != null) {
                enlistment.join(server).changed(changes);
            }
            if (effects.code() == ServerEffects.Code.ANY) {
                participants.runCode(enlistment.join(server));
            }
            if (effects.code() != ServerEffects.Code.NONE && !server.isCatalog()) {
                clock.showTo(server);
            }
        }
    }

    public void declare(Server server, ServerEffects effects) {
        declare(List.of(server), effects);
    }

    /** Takes back the changes that were last declared. A write that found no row leaves its server nothing to commit. */
    public void changedNothing(Server server) {
        if (characteristics().isolation() != Characteristics.Isolation.SERIALIZABLE) {
            enlistment.join(server).changedNothing();
        }
    }

    /** The workers where users' code has run since the last call. */
    public List<Server> takeWorkersThatRanCode() {
        return participants.takeWorkersThatRanCode();
    }

    public Answer call(Server server, List<Op> ops) {
        return call(server, ops, Footprint.EVERYTHING);
    }

    /** @param reads all that the steps may read at a new snapshot, so that they need not wait for other commits */
    public Answer call(Server server, List<Op> ops, Footprint reads) {
        return new Answer(enlistment
                .join(server)
                .callInterruptibly(steps(ops), enlistment.atNewSnapshots(reads), cancellation()));
    }

    /** Sends each server its steps, all at once. The first failure cancels the rest. */
    public List<Answer> callAll(Collection<Server> servers, Function<Server, List<Op>> ops) {
        return callAll(servers, ops, Footprint.EVERYTHING);
    }

    public List<Answer> callAll(Collection<Server> servers, Function<Server, List<Op>> ops, Footprint reads) {
        if (servers.size() == 1) {
            Server only = servers.iterator().next();
            return List.of(call(only, ops.apply(only), reads));
        }
        Map<Server, List<Op>> commands = new LinkedHashMap<>();
        servers.forEach(server -> commands.put(server, ops.apply(server)));
        return inParallel(servers, server -> call(server, commands.getOrDefault(server, List.of()), reads));
    }

    /** Runs work that sends commands to just its own server. The first failure cancels the rest. */
    public <R> List<R> inParallel(Collection<Server> servers, Function<Server, R> work) {
        servers.forEach(enlistment::join);
        return FanOut.map(servers, work, participants::interrupt);
    }

    /** Has these servers take snapshots that show the same commits. The steps must be quick, and wait for no lock. */
    public SortedMap<Server, Answer> atOneMoment(Collection<Server> servers, Function<Server, List<Op>> snapshot) {
        try (LinkMessenger messenger = new LinkMessenger(enlistment, participants, participants.meters.readers)) {
            SortedMap<Server, Reply> replies =
                    new CommonSnapshot(messenger, id(), servers).take(snapshot.andThen(this::steps));
            messenger.timed();
            return Maps.transformValues(replies, Answer::new);
        }
    }

    /** The same with steps that may wait, or take long. Returns null if a commit got between them, which may have run. */
    public @Nullable SortedMap<Server, Answer> tryAtOneMoment(
            Collection<Server> servers, Function<Server, List<Op>> tasks) {
        try (LinkMessenger messenger = new LinkMessenger(enlistment, participants, participants.meters.readers)) {
            SortedMap<Server, Reply> replies =
                    new CommonSnapshot(messenger, id(), servers).tryAround(tasks.andThen(this::steps));
            messenger.timed();
            return replies == null ? null : Maps.transformValues(replies, Answer::new);
        }
    }

    /** Stops the commands that other threads are waiting on. Their statements fail. */
    public void interrupt() {
        participants.interrupt();
    }

    /** Has the step ride on the server's next command, if there is one. */
    public void later(Server server, Op op) {
        enlistment.join(server).queue(steps(List.of(op)).getFirst());
    }

    /** The same for a step that only frees something, and so is not needed once the transaction has ended there. */
    public void tidyLater(Server server, Op op) {
        Participant participant = participants.find(server);
        if (participant != null && participant.begun && !participant.released) {
            participant.queue(op.step);
        }
    }

    public void execute(Server server, String... statements) {
        call(server, Arrays.stream(statements).map(Op::execute).toList());
    }

    /** Runs a statement such as VACUUM, which must be outside any transaction, before this one has begun there. */
    public void executeOutside(Collection<Server> servers, String statement) {
        FanOut.map(
                servers.stream().map(participants::connect).toList(),
                participant -> participant.callInterruptibly(
                        List.of(Steps.execute(statement)), Footprint.EVERYTHING, cancellation()),
                participants::interrupt);
    }

    /** Runs a statement with a small result, as the user. One with parameters will come again, and keeps its plan. */
    public List<Row> query(Server server, String sql, @Nullable String... parameters) {
        return parameters.length == 0
                ? call(server, List.of(Op.query(sql))).rows()
                : fixedQuery(server, sql, parameters);
    }

    /** The same for a text that will come again, and has no literal whose value could change. */
    public List<Row> fixedQuery(Server server, String sql, @Nullable String... parameters) {
        return call(server, List.of(Op.prepared(sql, parameters))).rows();
    }

    /** The same on the catalog, with each row as a record. */
    public <R extends Record> List<R> lookUp(Class<R> type, String sql, @Nullable String... parameters) {
        return Row.as(type, fixedQuery(Server.CATALOG, sql, parameters));
    }

    /**
     * Runs a statement as the system role, and returns its row count. Up to six parameters arrive as text. It must run
     * no user's code.
     */
    public long asSystem(Server server, String sql, @Nullable String... parameters) {
        declare(server, ServerEffects.WRITES);
        return call(server, List.of(systemCall(sql, parameters)))
                .rows()
                .getFirst()
                .number(0);
    }

    /** Runs statements as the system role on the catalog, and then on all workers. They must run no user's code. */
    public void everywhereAsSystem(List<String> statements) {
        List<Op> calls = statements.stream().map(this::systemCall).toList();
        declare(Server.CATALOG, ServerEffects.WRITES);
        call(Server.CATALOG, calls);
        declare(workers(), ServerEffects.WRITES);
        callAll(workers(), worker -> calls);
    }

    private Op systemCall(String sql, @Nullable String... parameters) {
        return Op.prepared(
                        "SELECT howdah.as_system($1, $2, $3)",
                        cluster().key(),
                        sql,
                        Quote.array(Arrays.asList(parameters)))
                .secret();
    }

    /** A LOCK that is Howdah's own, for which the user may lack the privilege. It must name schemas. */
    public Op lock(String statement) {
        return session().runsAsTokens() ? Op.execute(statement) : systemCall(statement);
    }

    /** Turns all triggers and foreign keys off, or on again, from the server's next command. */
    public void quieten(Server server, boolean quiet) {
        // NULL resets it, so that it does not look like a setting of the session's.
        String role = quiet ? "replica" : null;
        later(server, systemCall("SELECT pg_catalog.set_config('session_replication_role', $1, true)", role));
    }

    /** Adds rows to an input on the catalog. Any thread may, once the catalog has had a command. */
    public void deliverToCatalog(StageInput input, RowBatch rows) {
        session().link().runner().deliver(input.message, rows);
    }

    /** Runs work on a server and undoes it. A failure in it leaves the transaction as it was. */
    public <T> T inspect(Server server, Supplier<T> work) {
        return enlistment.inspect(server, work);
    }

    /** The same on the catalog, for a caller that wants the notices. */
    public <T> T inspect(Consumer<ServerNotice> listener, Supplier<T> work) {
        Participant catalog = participants.connect(Server.CATALOG);
        Consumer<ServerNotice> before = catalog.inspector;
        catalog.inspector = listener;
        try {
            return inspect(work);
        } finally {
            catalog.inspector = before;
        }
    }

    public <T> T inspect(Supplier<T> work) {
        return inspect(Server.CATALOG, work);
    }

    /** Whether all of the transaction's statements on the server share one snapshot. */
    public boolean keepsSnapshot(Server server) {
        return enlistment.join(server).keepsSnapshot;
    }

    /** Lets a read be all that the transaction does on the workers, with no BEGIN and no COMMIT. Returns whether it can. */
    public boolean readAlone(Collection<Server> workers) {
        return enlistment.readAlone(workers);
    }

    /** Changes a worker's schema version, by a statement of the system role. */
    public long changeVersion(Server worker, String sql, String... parameters) {
        later(worker, Op.changeVersion());
        return asSystem(worker, sql, parameters);
    }
}
