package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.coordinator.transaction.commit.Moment;
import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Input;
import io.howdah.rpc.ReadAlone;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One transaction over any number of servers. It begins on a server when it first has work there.
 *
 * <p>One thread drives it. Others may only send commands to different servers, as {@link #callAll} does.
 */
public final class Transaction {
    private final Transactions services;
    private final String id;
    private final SessionState session;
    private final Participants participants;
    private final Savepoints savepoints;
    private final Enlistment enlistment;
    private final SettingChanges settings;
    private final SchemaVersion schema;
    private final Visibility visibility;
    private final Layout layout;
    private final AtomicInteger ids = new AtomicInteger();
    private final Map<String, Runnable> commitChecks = new LinkedHashMap<>();
    private final Set<Server> ranCode = new ConcurrentSkipListSet<>();
    private final HeldLocks locks = new HeldLocks();
    private final Fences fences;
    private final CatalogClock clock = new CatalogClock(this);
    private volatile Cancellation cancellation = new Cancellation();
    private boolean single;
    private boolean started;

    Transaction(Transactions services, String id, SessionState session, boolean single) {
        this.services = services;
        this.id = id;
        this.session = session;
        this.single = single;
        this.participants = new Participants(services, id, session);
        this.savepoints = new Savepoints(participants);
        this.enlistment = new Enlistment(session, participants, savepoints);
        this.settings = new SettingChanges(this, participants, savepoints, enlistment);
        this.schema = new SchemaVersion(this, services.schemaVersion);
        this.visibility = new Visibility(this);
        this.fences = new Fences(this, savepoints);
        this.layout = new Layout(this, participants);
    }

    public String id() {
        return id;
    }

    public SessionState session() {
        return session;
    }

    public Cluster cluster() {
        return services.cluster;
    }

    public List<Server> workers() {
        return cluster().workers().stream().map(Worker::server).toList();
    }

    /** The workers of the schema version that was last read. An old snapshot must not take in one that joined later. */
    public List<Server> plannedWorkers() {
        return schema.workers();
    }

    public Layout layout() {
        return layout;
    }

    public HeldLocks locks() {
        return locks;
    }

    public Fences fences() {
        return fences;
    }

    List<String> serverNames() {
        return participants.all().stream()
                .map(participant -> cluster().name(participant.server))
                .toList();
    }

    public Characteristics characteristics() {
        return enlistment.characteristics();
    }

    /** Whether it is one statement, which can be tried again from the start. */
    public boolean isSingle() {
        return single;
    }

    /** Notes that the one statement runs others on its way. */
    public void becomeCompound() {
        single = false;
    }

    /** Undoes everything, so that the transaction's one statement can start again. Returns false if it has several. */
    public boolean restart() {
        if (single) {
            participants.releaseWorkers(true);
            participants.releaseCatalog(false, settings.any());
            started = false;
            enlistment.readsOnlyOnWorkers = false;
            enlistment.rolledBack();
            start();
        }
        return single;
    }

    /** A number for a cursor or an input, unique in the transaction. */
    public int nextId() {
        return ids.incrementAndGet();
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    /** Makes the transaction's commands stop when this request is cancelled. */
    public void serve(Cancellation request) {
        cancellation = request;
        request.onCancel(() -> {
            if (cancellation.equals(request)) {
                participants.interrupt();
            }
        });
    }

    boolean hasRunFor(Duration time) {
        return participants.all().stream().anyMatch(participant -> participant.runningFor() > time.toNanos());
    }

    // Commands

    public Reply call(Server server, List<Step> steps) {
        return call(server, steps, Footprint.EVERYTHING);
    }

    /** @param reads all that the steps may read at a new snapshot, so that they need not wait for other commits */
    public Reply call(Server server, List<Step> steps, Footprint reads) {
        return join(server).callInterruptibly(steps, visibility.atNewSnapshots(reads), cancellation);
    }

    /** Whether the transaction is one statement that needs nothing of the worker but a snapshot of its own. */
    public boolean canReadAlone(Server worker) {
        return single && !characteristics().isolation().keepsSnapshot() && participants.find(worker) == null;
    }

    /** Has the worker run a read outside this transaction, which leaves nothing there to end. */
    public Reply readAlone(Server worker, ReadAlone read, Footprint reads) {
        return participants.readAlone(worker, read, reads, cancellation);
    }

    /** Sends each server its steps, all at once. The first failure cancels the rest. */
    public List<Reply> callAll(Collection<Server> servers, Function<Server, List<Step>> steps) {
        return callAll(servers, steps, Footprint.EVERYTHING);
    }

    public List<Reply> callAll(Collection<Server> servers, Function<Server, List<Step>> steps, Footprint reads) {
        Map<Server, List<Step>> commands = new LinkedHashMap<>();
        servers.forEach(server -> commands.put(server, steps.apply(server)));
        return inParallel(servers, server -> call(server, commands.getOrDefault(server, List.of()), reads));
    }

    /** Runs work that sends commands to just its own server. The first failure cancels the rest. */
    public <R> List<R> inParallel(Collection<Server> servers, Function<Server, R> work) {
        servers.forEach(this::join);
        return Parallel.map(servers, work, participants::interrupt);
    }

    /** Stops the commands that other threads are waiting on. Their statements fail. */
    public void interrupt() {
        participants.interrupt();
    }

    /** Has the step ride on the server's next command, if there is one. */
    public void later(Server server, Step step) {
        join(server).queue(step);
    }

    public void execute(Server server, String... statements) {
        call(server, Arrays.stream(statements).map(Steps::execute).toList());
    }

    /** Runs a statement such as VACUUM, which must be outside any transaction, before this one has begun there. */
    public void executeOutside(Collection<Server> servers, String statement) {
        Parallel.map(
                servers.stream().map(participants::connect).toList(),
                participant -> participant.callInterruptibly(
                        List.of(Steps.execute(statement)), Footprint.EVERYTHING, cancellation),
                participants::interrupt);
    }

    /** Runs a statement with a small result, as the user. */
    public List<Row> query(Server server, String sql, @Nullable String... parameters) {
        return Steps.rows(call(server, List.of(Steps.query(Steps.sql(sql, Arrays.asList(parameters))))));
    }

    /**
     * Runs a statement as the system role, and returns its row count. Up to six parameters arrive as text. It must run
     * no user's code.
     */
    public long asSystem(Server server, String sql, @Nullable String... parameters) {
        wrote(server);
        return query(
                        server,
                        "SELECT howdah.as_system($1, $2, $3)",
                        cluster().key(),
                        sql,
                        Quote.array(Arrays.asList(parameters)))
                .getFirst()
                .number(0);
    }

    /** Adds rows to an input on the catalog. Any thread may, once the catalog has had a command. */
    public void deliverToCatalog(Input input, RowBatch rows) {
        session.link().runner().deliver(input, rows);
    }

    /** Runs work on a server and undoes it. A failure in it leaves the transaction as it was. */
    public <T> T inspect(Server server, Supplier<T> work) {
        return enlistment.inspect(server, work);
    }

    public <T> T inspect(Supplier<T> work) {
        return inspect(Server.CATALOG, work);
    }

    Participant join(Server server) {
        return enlistment.join(server);
    }

    // What statements declare

    /** The server has changes or row locks of this transaction, and so a say in its commit. */
    public void wrote(Server server) {
        wrote(server, Footprint.EVERYTHING);
    }

    public void wrote(Server server, Footprint changes) {
        Participant participant = join(server);
        Footprint earlier = participant.changes;
        participant.changes = earlier == null ? changes : earlier.and(changes);
    }

    /** Refuses a command such as INSERT in a read-only transaction, as PostgreSQL does. */
    public void requireWritable(String command) {
        if (characteristics().readOnly()) {
            throw new SqlError(
                    SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute " + command + " in a read-only transaction");
        }
    }

    /** Users' code is about to run on the server. It may ask the time, and leave state on the connection. */
    public void ranUserCode(Server server) {
        join(server).ranUserCode = true;
        showClock(server);
        if (server.isCatalog()) {
            session.pin();
        } else {
            ranCode.add(server);
        }
    }

    public boolean hasRunCodeOnWorkers() {
        return !ranCode.isEmpty();
    }

    /** Those where users' code has run since the last call. */
    public List<Server> takeWorkersThatRanCode() {
        List<Server> workers = ranCode.stream()
                .filter(worker -> participants.find(worker) != null)
                .toList();
        ranCode.clear();
        return workers;
    }

    /** Takes the catalog's times from a query of the statement's own. */
    public void setClock(String transactionStart, String statementStart) {
        clock.set(transactionStart, statementStart);
    }

    /** Tells the server the transaction's time, for the statement that is about to run there. */
    public void showClock(Server server) {
        if (!server.isCatalog()) {
            clock.showTo(server);
        }
    }

    /**
     * The schema or a placement is about to change on every server. Until the commit, which raises the schema version,
     * the transaction shares no plans.
     */
    public void changesSchema() {
        layout.holdWithoutBeginning();
        schema.change();
    }

    public boolean hasChangedSchema() {
        return schema.hasChanged();
    }

    /** The schema version that the next statement will see, unless another coordinator has just raised it. */
    public long schemaVersion() {
        return schema.expected();
    }

    public long readSchemaVersion() {
        return schema.read();
    }

    /** Runs a check just before the commit, once for each name. */
    public void beforeCommit(String name, Runnable check) {
        commitChecks.putIfAbsent(name, check);
    }

    /** The statement is about to read or write rows on these servers. */
    public void access(Collection<Server> servers) {
        visibility.access(servers);
    }

    /** Lets a lone statement that changes nothing on the workers keep one snapshot on each. */
    public void readsOnlyOnWorkers() {
        enlistment.readsOnlyOnWorkers = single;
    }

    /** Whether all of the transaction's statements on the server share one snapshot. */
    public boolean keepsSnapshot(Server server) {
        return join(server).keepsSnapshot;
    }

    /** Has these servers take snapshots that show the same commits. The steps must be quick, and wait for no lock. */
    public SortedMap<Server, Reply> atOneMoment(Collection<Server> servers, Function<Server, List<Step>> snapshot) {
        try (LinkMessenger messenger = new LinkMessenger(this, participants, services.meters.readers)) {
            SortedMap<Server, Reply> replies = new Moment(messenger, id, servers).take(snapshot);
            messenger.timed();
            return replies;
        }
    }

    // Settings

    /** Runs a SET or RESET. */
    public void set(String statement) {
        settings.set(statement, started);
    }

    /** Reads the session's settings from the catalog, after something that may have changed them. */
    public void readSettings() {
        settings.read();
    }

    /** Runs a statement such as SET CONSTRAINTS on the workers now, and on those that join later. */
    public void onEveryWorker(String statement) {
        settings.onEveryWorker(statement);
    }

    public void setCharacteristics(Characteristics wanted) {
        enlistment.setCharacteristics(wanted, started);
    }

    // Statement and transaction boundaries

    /** Comes before each statement that PostgreSQL would take a snapshot for. Returns whether it is the first. */
    public boolean start() {
        if (started) {
            return false;
        }
        started = true;
        visibility.start();
        if (!single
                || !enlistment.catalogPreamble.isEmpty()
                || characteristics().isolation().keepsSnapshot()) {
            // This also starts the catalog's clock, which is the transaction's.
            readSchemaVersion();
            settings.afterReplay();
        }
        if (characteristics().isolation() == Isolation.REPEATABLE_READ) {
            plannedWorkers().stream()
                    .filter(worker -> participants.find(worker) == null)
                    .forEach(worker -> join(worker)
                            .lose(new SqlError(
                                    SqlState.SERIALIZATION_FAILURE, "a worker joined while the snapshots were taken")));
        }
        endStatement();
        return true;
    }

    public void endStatement() {
        clock.endStatement();
        enlistment.endStatement();
    }

    public void savepoint(String name) {
        start();
        savepoints.add(name);
    }

    /** How many savepoints are open. */
    public int savepointDepth() {
        return savepoints.depth();
    }

    public void release(String savepoint) {
        savepoints.release(savepoint);
    }

    public void rollBackTo(String savepoint) {
        savepoints.rollBackTo(savepoint);
        afterPartialRollback();
    }

    private void afterPartialRollback() {
        enlistment.rolledBack();
        fences.afterPartialRollback();
        settings.afterPartialRollback();
    }

    /** Runs work that is undone if it fails, and then leaves the transaction usable. */
    public <T> T attempt(Supplier<T> work) {
        int level = savepoints.addOwn();
        T result;
        try {
            result = work.get();
        } catch (RuntimeException e) {
            savepoints.rollBackTo(level);
            afterPartialRollback();
            savepoints.release(level);
            throw e;
        }
        savepoints.keepOrRelease(level);
        return result;
    }

    /** After an error, frees at once the locks that PostgreSQL would: those since the last savepoint, or all. */
    public void fail() {
        try {
            if (!savepoints.isEmpty()) {
                savepoints.rollBackToLast();
                afterPartialRollback();
                return;
            }
        } catch (SqlError e) {
            savepoints.clear();
        }
        rollBack();
    }

    public void commit() {
        try {
            if (!enlistment.catalogPreamble.isEmpty()) {
                start();
            }
            commitChecks.values().forEach(Runnable::run);
            endStatement();
            boolean readOnly = characteristics().readOnly();
            enlistment.allowWrites();
            schema.beforeCommit();
            new Committer(this, participants, services.meters).commit(readOnly);
        } catch (RuntimeException e) {
            rollBack();
            throw e;
        }
        schema.afterCommit();
        end(true);
    }

    /** Does nothing if the transaction has ended. */
    public void rollBack() {
        end(false);
    }

    private void end(boolean committed) {
        try {
            // Nobody can tell when a lone reader's locks go, so the reply does not wait for that.
            participants.releaseWorkers(!(committed && enlistment.readsOnlyOnWorkers));
            participants.releaseCatalog(committed, settings.any());
        } finally {
            services.ended(this);
        }
    }
}
