package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Input;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Settings;
import io.howdah.rpc.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction over any number of servers. It begins on a server when it first has work there.
 *
 * <p>One thread drives it. Others may only send commands to different servers, as {@link #callAll} does.
 */
public final class Transaction {
    private static final String READ_ONLY_SAVEPOINT = "howdah_read_only";
    private static final Step TAKE_SNAPSHOT = Steps.execute("SELECT 1");

    private final Transactions services;
    private final String id;
    private final SessionState session;
    private final Participants participants;
    private final Savepoints savepoints;
    private final AtomicInteger ids = new AtomicInteger();
    /** SET statements that came before the transaction began on the catalog. */
    private final List<String> preamble = new ArrayList<>();
    /** Statements that each worker must run before its first work. */
    private final List<String> workerPreamble = new ArrayList<>();

    private final Map<String, Runnable> commitChecks = new LinkedHashMap<>();
    private final Set<Object> notes = new HashSet<>();
    private final Set<Server> accessed = new HashSet<>();
    private volatile Cancellation cancellation = new Cancellation();
    private Characteristics characteristics;
    private long snapshotVersion;
    private long raisedVersion;
    private boolean single;
    private boolean started;
    private boolean readsOnlyOnWorkers;
    private boolean catalogGuarded;
    private boolean inspecting;
    private boolean settingsTouched;
    private @Nullable List<Server> workersAtSchemaChange;

    Transaction(Transactions services, String id, SessionState session, boolean single) {
        this.services = services;
        this.id = id;
        this.session = session;
        this.single = single;
        this.participants = new Participants(services, id, session);
        this.savepoints = new Savepoints(participants);
        this.characteristics = Characteristics.defaults(session.settings());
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

    public Characteristics characteristics() {
        return characteristics;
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
            participants.releaseCatalog(false, settingsTouched);
            started = false;
            readsOnlyOnWorkers = false;
            catalogGuarded = false;
            accessed.clear();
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
        return send(join(server), steps);
    }

    private Reply send(Participant participant, List<Step> steps) {
        try {
            return participant.callInterruptibly(steps, cancellation);
        } catch (SqlError e) {
            if (e.is(SqlState.QUERY_CANCELED)) {
                cancellation.check();
            }
            throw e;
        }
    }

    /** Sends each server its steps, all at once. The first failure cancels the rest. */
    public List<Reply> callAll(Collection<Server> servers, Function<Server, List<Step>> steps) {
        Map<Server, List<Step>> commands = new LinkedHashMap<>();
        servers.forEach(server -> commands.put(server, steps.apply(server)));
        return inParallel(servers, server -> call(server, commands.getOrDefault(server, List.of())));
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
                participant -> send(participant, List.of(Steps.execute(statement))),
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
        Participant participant = participants.connect(server);
        boolean nested = participant.begun;
        if (!nested) {
            participant.queue(new Characteristics(Isolation.READ_COMMITTED, false).begin());
            (server.isCatalog() ? preamble : List.<String>of()).forEach(participant::queue);
            participant.begun = true;
        }
        int savepointsBefore = participant.savepoints;
        boolean outer = inspecting;
        inspecting = true;
        join(server).queue("SAVEPOINT howdah_inspect");
        try {
            return work.get();
        } finally {
            inspecting = outer;
            participant.begun = nested;
            if (!nested) {
                participant.savepoints = savepointsBefore;
                participant.settings = null;
            }
            participant.call(
                    nested
                            ? List.of(
                                    Steps.execute("ROLLBACK TO howdah_inspect"),
                                    Steps.execute("RELEASE howdah_inspect"))
                            : List.of(Steps.execute("ROLLBACK")));
        }
    }

    public <T> T inspect(Supplier<T> work) {
        return inspect(Server.CATALOG, work);
    }

    /** Begins on the server if need be, and brings it up to date. */
    Participant join(Server server) {
        Participant participant = participants.connect(server);
        if (!participant.begun) {
            begin(participant);
        }
        savepoints.catchUp(participant);
        if (!server.isCatalog() && !session.workerSettings().equals(participant.settings)) {
            participant.settings = session.workerSettings();
            participant.queue(Step.newBuilder()
                    .setConfigure(Settings.newBuilder().putAllValues(session.workerSettings()))
                    .build());
        }
        if (server.isCatalog() && characteristics.readOnly() && !inspecting && !catalogGuarded) {
            // Planning creates a procedure, so on the catalog only each statement is read-only.
            catalogGuarded = true;
            participant.queue("SAVEPOINT " + READ_ONLY_SAVEPOINT);
            participant.queue("SET TRANSACTION READ ONLY");
        }
        return participant;
    }

    private void begin(Participant participant) {
        boolean catalog = participant.server.isCatalog();
        Isolation isolation = characteristics.isolation();
        if (!catalog && readsOnlyOnWorkers && !isolation.keepsSnapshot()) {
            isolation = Isolation.REPEATABLE_READ;
        }
        participant.begun = true;
        participant.keepsSnapshot = isolation.keepsSnapshot();
        participant.queue(new Characteristics(isolation, !catalog && characteristics.readOnly()).begin());
        (catalog ? preamble : workerPreamble).forEach(participant::queue);
    }

    // What statements declare

    /** The server has changes or row locks of this transaction, and so a say in its commit. */
    public void wrote(Server server) {
        join(server).wrote = true;
    }

    /** Refuses a command such as INSERT in a read-only transaction, as PostgreSQL does. */
    public void requireWritable(String command) {
        if (characteristics.readOnly()) {
            throw new SqlError(
                    SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute " + command + " in a read-only transaction");
        }
    }

    /** Users' code ran on the server, and may have left state on the connection. */
    public void ranUserCode(Server server) {
        join(server).ranUserCode = true;
        if (server.isCatalog()) {
            session.pin();
        }
    }

    /**
     * The schema or a placement is about to change on every server. Until the commit, which raises the schema version,
     * the transaction shares no plans.
     */
    public void changesSchema() {
        if (workersAtSchemaChange == null) {
            cluster().refresh();
            workersAtSchemaChange = workers();
        }
    }

    public boolean hasChangedSchema() {
        return workersAtSchemaChange != null;
    }

    /** The schema version that the next statement will see, unless another coordinator has just raised it. */
    public long schemaVersion() {
        return characteristics.isolation().keepsSnapshot() ? snapshotVersion : services.schemaVersion.get();
    }

    public long readSchemaVersion() {
        snapshotVersion = Steps.rows(
                        call(Server.CATALOG, List.of(Steps.execute("SELECT version FROM howdah.schema_version"))))
                .getFirst()
                .number(0);
        services.schemaVersion.accumulateAndGet(snapshotVersion, Math::max);
        return snapshotVersion;
    }

    /** Whether this is the first time that the transaction notes this fact. */
    public boolean noteOnce(Object fact) {
        return notes.add(fact);
    }

    /** Runs a check just before the commit, once for each name. */
    public void beforeCommit(String name, Runnable check) {
        commitChecks.putIfAbsent(name, check);
    }

    /** The statement is about to read or write rows on these servers. */
    public void access(Collection<Server> servers) {
        if (characteristics.isolation() == Isolation.SERIALIZABLE) {
            if (Stream.concat(accessed.stream(), servers.stream()).distinct().count() > 1) {
                throw SqlError.unsupported(
                        "a SERIALIZABLE transaction cannot span servers",
                        "Keep it to rows with one distribution key, or use REPEATABLE READ.");
            }
            accessed.addAll(servers);
            // Even a reader must commit for PostgreSQL to vouch for what it read.
            servers.forEach(this::wrote);
        }
    }

    /** Lets a lone statement that changes nothing on the workers keep one snapshot on each. */
    public void readsOnlyOnWorkers() {
        readsOnlyOnWorkers = single;
    }

    /** Whether all of the transaction's statements on the server share one snapshot. */
    public boolean keepsSnapshot(Server server) {
        return join(server).keepsSnapshot;
    }

    /** Takes snapshots on these servers at a moment when no commit is part-way through. */
    public void underGate(Collection<Server> servers, Runnable takeSnapshots) {
        services.gate.whileNoneCommits(servers, takeSnapshots);
    }

    // Settings

    /** Runs a SET or RESET. Before the first query it must take no snapshot, so it is tried, and replayed later. */
    public void set(String statement) {
        Runnable run = () -> {
            execute(Server.CATALOG, statement);
            readSettings();
        };
        if (started || isBegunOnCatalog()) {
            start();
            run.run();
        } else {
            inspect(() -> {
                run.run();
                return true;
            });
            preamble.add(statement);
        }
    }

    /** Reads the session's settings from the catalog, after something that may have changed them. */
    public void readSettings() {
        settingsTouched = true;
        session.update(Steps.rows(call(Server.CATALOG, List.of(session.readBack()))));
    }

    /** Runs a statement such as SET CONSTRAINTS on the workers now, and on those that join later. */
    public void onEveryWorker(String statement) {
        List<Server> begun = participants.all().stream()
                .filter(participant -> participant.begun && !participant.server.isCatalog())
                .map(participant -> participant.server)
                .toList();
        callAll(savepoints.isEmpty() ? begun : workers(), server -> List.of(Steps.execute(statement)));
        if (savepoints.isEmpty()) {
            workerPreamble.add(statement);
        }
    }

    public void setCharacteristics(Characteristics wanted) {
        boolean fixed = started || isBegunOnCatalog();
        if (fixed && wanted.isolation() != characteristics.isolation()) {
            throw new SqlError(
                    SqlState.ACTIVE_SQL_TRANSACTION, "SET TRANSACTION ISOLATION LEVEL must be called before any query");
        }
        if (fixed && characteristics.readOnly() && !wanted.readOnly()) {
            throw new SqlError(
                    SqlState.ACTIVE_SQL_TRANSACTION, "transaction read-write mode must be set before any query");
        }
        if (wanted.readOnly() && !characteristics.readOnly() && !savepoints.isEmpty()) {
            throw SqlError.unsupported(
                    "a transaction cannot become read-only after a savepoint", "Start it with BEGIN READ ONLY.");
        }
        characteristics = wanted;
    }

    private boolean isBegunOnCatalog() {
        Participant catalog = participants.find(Server.CATALOG);
        return catalog != null && catalog.begun;
    }

    // Statement and transaction boundaries

    /** Comes before each statement that PostgreSQL would take a snapshot for. Returns whether it is the first. */
    public boolean start() {
        if (started) {
            return false;
        }
        started = true;
        if (characteristics.isolation() == Isolation.REPEATABLE_READ) {
            snapshotEveryServer();
        }
        if (!single || !preamble.isEmpty() || characteristics.isolation().keepsSnapshot()) {
            // This also starts the catalog's clock, which is the transaction's.
            readSchemaVersion();
        }
        endStatement();
        return true;
    }

    /** A worker that is down fails only the statements that need it. */
    private void snapshotEveryServer() {
        List<Server> servers = new ArrayList<>(List.of(Server.CATALOG));
        call(Server.CATALOG, List.of());
        List<Server> workers = workers();
        List<Boolean> reached = inParallel(workers, worker -> {
            try {
                call(worker, List.of());
            } catch (SqlError e) {
                cancellation.check();
                join(worker).lose(e);
            }
            return !join(worker).isLost();
        });
        workers.stream().filter(worker -> reached.get(workers.indexOf(worker))).forEach(servers::add);
        underGate(servers, () -> callAll(servers, server -> List.of(TAKE_SNAPSHOT)));
    }

    public void endStatement() {
        if (catalogGuarded) {
            catalogGuarded = false;
            participants.connect(Server.CATALOG).call(List.of(Steps.execute("RELEASE " + READ_ONLY_SAVEPOINT)));
        }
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
        catalogGuarded = false;
        if (settingsTouched) {
            session.update(Steps.rows(participants.connect(Server.CATALOG).call(List.of(session.readBack()))));
        }
    }

    /** Runs work that is undone if it fails, and then leaves the transaction usable. */
    public <T> T attempt(Supplier<T> work) {
        // No user's savepoint can have an empty name.
        savepoints.add("");
        T result;
        try {
            result = work.get();
        } catch (SqlError e) {
            rollBackTo("");
            savepoints.release("");
            throw e;
        }
        savepoints.release("");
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
            if (!preamble.isEmpty()) {
                start();
            }
            commitChecks.values().forEach(Runnable::run);
            endStatement();
            // What follows is Howdah's own work, even in a transaction that has made itself read-only.
            characteristics = new Characteristics(characteristics.isolation(), false);
            if (hasChangedSchema()) {
                raiseSchemaVersion();
            }
            new Commit(
                            this,
                            services.gate,
                            participants.all().stream().filter(p -> p.wrote).toList())
                    .run();
        } catch (RuntimeException e) {
            rollBack();
            throw e;
        }
        if (hasChangedSchema()) {
            services.schemaVersion.accumulateAndGet(raisedVersion, Math::max);
        }
        end(true);
    }

    private void raiseSchemaVersion() {
        String raise = "UPDATE howdah.schema_version SET version = version + 1";
        asSystem(Server.CATALOG, raise);
        raisedVersion = query(Server.CATALOG, "SELECT version FROM howdah.schema_version")
                .getFirst()
                .number(0);
        cluster().refresh();
        if (!workers().equals(workersAtSchemaChange)) {
            throw new SqlError(
                    SqlState.SERIALIZATION_FAILURE, "the workers changed while the schema was being changed");
        }
        inParallel(workers(), worker -> asSystem(worker, raise));
    }

    /** Does nothing if the transaction has ended. */
    public void rollBack() {
        end(false);
    }

    private void end(boolean committed) {
        try {
            // Nobody can tell when a lone reader's locks go, so the reply does not wait for that.
            participants.releaseWorkers(!(committed && readsOnlyOnWorkers));
            participants.releaseCatalog(committed, settingsTouched);
        } finally {
            services.ended(this);
        }
    }
}
