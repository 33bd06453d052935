package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The sessions that last between calls: a limited number, each with one call at a time, until it idles too long. */
@Component
public final class OpenSessions {
    /** The SQLSTATE for a session that is closed, has expired, never was, or is not the caller's to know of. */
    public static final String NO_SUCH_SESSION = "08003";

    private static final Logger LOG = LoggerFactory.getLogger(OpenSessions.class);

    /** Long enough for a call that was cancelled, or whose client left, to end. */
    private static final Duration TURN_WAIT = Duration.ofSeconds(2);

    private final SessionFactory factory;
    private final Coordinators coordinators;
    private final Limits limits;
    private final Expiry expiry;
    private final Semaphore places;
    private final Semaphore connections;
    private final Map<String, Entry> open = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    /**
     * @param idleInTransaction the shorter time for a session that may hold locks
     * @param catalogConnection how long an idle client keeps a connection to the catalog that it may not need
     */
    @ConfigurationProperties("howdah.session-expiry")
    record Expiry(Duration idle, Duration idleInTransaction, Duration catalogConnection) {}

    private static final class Entry {
        final String id;
        final Session session;
        final Caller owner;
        /** Null for a session that has no connection. */
        final @Nullable Runnable onExpiry;

        /** Whoever holds this may touch the session. */
        final Semaphore turn = new Semaphore(1);

        volatile @Nullable Cancellation call;
        volatile boolean closing;
        long idleSince = System.nanoTime();

        Entry(String id, Session session, Caller owner, @Nullable Runnable onExpiry) {
            this.onExpiry = onExpiry;
            this.id = id;
            this.session = session;
            this.owner = owner;
        }
    }

    OpenSessions(SessionFactory factory, Limits limits, Expiry expiry, Coordinators coordinators) {
        this.coordinators = coordinators;
        this.factory = factory;
        this.limits = limits;
        this.expiry = expiry;
        this.connections = new Semaphore(limits.connections());
        this.places = new Semaphore(limits.sessions());
    }

    /** Returns the new session's id. */
    public String open(Caller owner) {
        refuseIfStopping();
        if (!places.tryAcquire()) {
            throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "too many sessions are open")
                    .withHint("Close some, or raise howdah.limits.sessions from " + limits.sessions() + ".");
        }
        return add(places, () -> factory.open(true, owner), owner, null);
    }

    /** Opens a session that ends with a connection, and so expires only in a transaction. */
    public String connect(Caller owner, Runnable onExpiry) {
        refuseIfStopping();
        if (!connections.tryAcquire()) {
            throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already")
                    .withHint("Close some, or raise howdah.limits.connections from " + limits.connections() + ".");
        }
        return add(connections, () -> factory.open(true, owner, places), owner, onExpiry);
    }

    private String add(Semaphore taken, Supplier<Session> opening, Caller owner, @Nullable Runnable onExpiry) {
        Session session;
        try {
            session = opening.get();
        } catch (RuntimeException e) {
            taken.release();
            throw e;
        }
        Entry entry = new Entry(coordinators.own(UUID.randomUUID().toString()), session, owner, onExpiry);
        session.process().whenTerminated(() -> close(entry));
        open.put(entry.id, entry);
        return entry.id;
    }

    /** Gives the work the session with this id or, without one, a session that ends with the work. */
    public <T> T use(@Nullable String id, Caller caller, Cancellation cancellation, Function<Session, T> work) {
        if (id == null) {
            refuseIfStopping();
            try (Session session = factory.open(false, caller)) {
                return work.apply(session);
            }
        }
        Entry entry = find(id, caller);
        if (entry.onExpiry != null) {
            entry.turn.acquireUninterruptibly();
        } else if (!awaitTurn(entry)) {
            throw new SqlError(SqlState.OBJECT_IN_USE, "the session is busy with another call")
                    .withHint("A session serves one call at a time. Wait for that call, or open another session.");
        }
        try {
            entry.call = cancellation;
            if (entry.closing) {
                throw noSuchSession();
            }
            if (stopping && !entry.session.holdsTransaction()) {
                entry.closing = true;
                throw new SqlError(NO_SUCH_SESSION, "the session's coordinator is stopping")
                        .withHint("Nothing was done. Open a new session.");
            }
            return work.apply(entry.session);
        } finally {
            entry.call = null;
            entry.idleSince = System.nanoTime();
            endTurn(entry);
        }
    }

    /** Reads the state of a session between two calls, for the one who makes them. */
    public <T> T peek(String id, Function<Session, T> read) {
        return read.apply(find(id, Caller.ADMIN).session);
    }

    public boolean isOpen(String id) {
        Entry entry = open.get(id);
        return entry != null && !entry.closing && !entry.session.process().isTerminated();
    }

    public void closeIfOpen(String id) {
        Entry entry = open.get(id);
        if (entry != null) {
            close(entry);
        }
    }

    /** Cancels the session's call, if it has one, and rolls back. */
    public void close(String id, Caller caller) {
        close(find(id, caller));
    }

    private void close(Entry entry) {
        entry.closing = true;
        Cancellation call = entry.call;
        if (call != null) {
            call.cancel(new SqlError(SqlState.QUERY_CANCELED, "canceling statement because its session was closed"));
        }
        // A call that takes longer to end closes the session itself.
        if (awaitTurn(entry)) {
            endTurn(entry);
        }
    }

    /** From now on, only calls within a transaction that is open are served. */
    public void refuseNewWork() {
        stopping = true;
    }

    /** Rolls back every session. One that has a call is closed when that ends. */
    public void closeAll() {
        for (Entry entry : open.values()) {
            entry.closing = true;
            if (entry.turn.tryAcquire()) {
                endTurn(entry);
            }
        }
    }

    private void refuseIfStopping() {
        if (stopping) {
            throw new SqlError("57P03", "the coordinator is stopping").withHint("Nothing was done. Try again.");
        }
    }

    @Scheduled(fixedRate = 1, timeUnit = TimeUnit.SECONDS)
    void expire() {
        for (Entry entry : open.values()) {
            if (entry.turn.tryAcquire()) {
                try {
                    age(entry, Duration.ofNanos(System.nanoTime() - entry.idleSince));
                } finally {
                    endTurn(entry);
                }
            }
        }
    }

    private void age(Entry entry, Duration idle) {
        boolean expired = entry.session.holdsTransaction()
                ? idle.compareTo(expiry.idleInTransaction()) > 0
                : entry.onExpiry == null && idle.compareTo(expiry.idle()) > 0;
        // A connection watches its session's own timeouts itself.
        Duration own = entry.onExpiry == null ? entry.session.idleTimeout() : Duration.ZERO;
        if (expired || (own.isPositive() && idle.compareTo(own) > 0)) {
            if (entry.onExpiry != null) {
                entry.onExpiry.run();
            }
            entry.closing = true;
        } else if (idle.compareTo(expiry.catalogConnection()) > 0) {
            entry.session.whenIdle();
        }
    }

    private Entry find(String id, Caller caller) {
        Entry entry = open.get(id);
        if (entry == null || entry.closing || !caller.covers(entry.owner)) {
            throw noSuchSession();
        }
        return entry;
    }

    private static boolean awaitTurn(Entry entry) {
        try {
            return entry.turn.tryAcquire(TURN_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void endTurn(Entry entry) {
        try {
            if (entry.closing && open.remove(entry.id, entry)) {
                discard(entry);
            }
        } finally {
            entry.turn.release();
        }
    }

    private void discard(Entry entry) {
        try {
            entry.session.close();
        } catch (SqlError e) {
            // A server that cannot be told to roll back does so when its connection ends.
            LOG.warn("A session did not close cleanly: {}", e.getMessage());
        } finally {
            (entry.onExpiry == null ? places : connections).release();
        }
    }

    private static SqlError noSuchSession() {
        return new SqlError(NO_SUCH_SESSION, "there is no such session")
                .withHint("It was closed, or has expired. Open a new one.");
    }
}
