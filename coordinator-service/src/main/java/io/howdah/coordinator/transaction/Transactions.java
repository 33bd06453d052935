package io.howdah.coordinator.transaction;

import com.google.common.collect.ImmutableMap;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.transaction.commit.Recovery;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.CommitMeters;
import io.howdah.coordinator.transaction.link.Participants;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.coordinator.transaction.link.WorkerLinks;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Node;
import io.howdah.node.connection.Account;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Starts transactions, a limited number at a time. This is the only place where one waits for capacity, and it holds
 * no lock yet, so waiting cannot deadlock.
 */
@Component
public final class Transactions implements MeterBinder {
    private static final int CANCEL_CHECK_MILLIS = 100;
    private static final String YIELDING = "y";

    /** The highest that this coordinator has seen committed. */
    final AtomicLong schemaVersion = new AtomicLong();

    private final Cluster cluster;
    private final WorkerLinks links;
    private final CommitMeters meters;
    private final Node catalog;
    private final Limits limits;
    private final Semaphore turns;
    private final Set<Transaction> open = ConcurrentHashMap.newKeySet();

    Transactions(Cluster cluster, WorkerLinks links, Node catalog, Limits limits, CommitMeters meters) {
        this.cluster = cluster;
        this.links = links;
        this.meters = meters;
        this.catalog = catalog;
        this.limits = limits;
        this.turns = new Semaphore(limits.transactions(), true);
        catalog.defaults().refresh();
    }

    /** @param lasting whether the session outlives one request */
    public SessionState newSession(boolean lasting, Account account, Map<String, String> rolesSettings) {
        Map<String, String> defaults = catalog.defaults().values();
        return new SessionState(
                catalog,
                account,
                lasting,
                rolesSettings.isEmpty()
                        ? defaults
                        : ImmutableMap.<String, String>builder()
                                .putAll(defaults)
                                .putAll(rolesSettings)
                                .buildKeepingLast());
    }

    /** For Howdah's own work. */
    public SessionState newSystemSession() {
        return new SessionState(
                catalog,
                Account.OWN,
                false,
                SessionState.withoutLimits(catalog.defaults().values()));
    }

    @Scheduled(fixedDelay = 500)
    void followDefaults() {
        Recovery.attempt(catalog.defaults()::refresh);
    }

    /** @param single whether the transaction is one statement */
    public Transaction begin(SessionState session, boolean single, Cancellation cancellation) {
        return begin("", session, single, cancellation);
    }

    /** Begins a transaction of Howdah's own. Its id sorts as the youngest, so a deadlock costs no user's transaction. */
    public Transaction beginYielding(SessionState session, Cancellation cancellation) {
        return begin(YIELDING, session, false, cancellation);
    }

    public static boolean isId(String text) {
        return text.matches(YIELDING + "?\\p{XDigit}{32}");
    }

    /** Whether the id is that of one of Howdah's own. */
    public static boolean isYielding(String id) {
        return isId(id) && id.startsWith(YIELDING);
    }

    public static Instant startOf(String id) {
        int start = id.startsWith(YIELDING) ? YIELDING.length() : 0;
        return Instant.EPOCH.plus(HexFormat.fromHexDigitsToLong(id, start, start + 16), ChronoUnit.MICROS);
    }

    private Transaction begin(String prefix, SessionState session, boolean single, Cancellation cancellation) {
        awaitTurn(cancellation);
        return inTurn(prefix, session, single, cancellation);
    }

    /** Null if there is no turn free, since the caller may hold locks and so must not wait for one. */
    <T> @Nullable T inSpareTurn(SessionState like, Function<Transaction, @Nullable T> work) {
        if (!turns.tryAcquire()) {
            return null;
        }
        try (SessionState session = like.twin()) {
            Transaction transaction = inTurn(YIELDING, session, true, new Cancellation());
            try {
                return work.apply(transaction);
            } finally {
                transaction.rollBack();
            }
        }
    }

    private Transaction inTurn(String prefix, SessionState session, boolean single, Cancellation cancellation) {
        // Ids sort by age, which the deadlock detector goes by.
        HexFormat hex = HexFormat.of();
        String id = prefix
                + hex.toHexDigits(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))
                + hex.toHexDigits(ThreadLocalRandom.current().nextLong());
        Transaction transaction = new Transaction(this, new Participants(cluster, links, meters, id, session), single);
        transaction.serve(cancellation);
        open.add(transaction);
        return transaction;
    }

    /** The highest that this coordinator has seen committed. */
    public long knownSchemaVersion() {
        return schemaVersion.get();
    }

    public Collection<Transaction> open() {
        return open;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("howdah.transactions.open", open::size).register(registry);
        Gauge.builder("howdah.transactions.queued", turns::getQueueLength).register(registry);
    }

    void ended(Transaction transaction) {
        if (open.remove(transaction)) {
            turns.release();
        }
    }

    private void awaitTurn(Cancellation cancellation) {
        long deadline = System.nanoTime() + limits.transactionWait().toNanos();
        try {
            while (!turns.tryAcquire(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                cancellation.check();
                if (System.nanoTime() - deadline > 0) {
                    throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "too many transactions are open")
                            .withHint("Try again, or raise howdah.limits.transactions from " + limits.transactions()
                                    + ".");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SqlError(SqlState.QUERY_CANCELED, "the coordinator is stopping");
        }
    }
}
