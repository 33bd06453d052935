package io.howdah.coordinator.cluster.monitor;

import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.sql.tree.Fact;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** What a session is doing now. The parts that run a statement note it here, for {@link StatementMonitor}. */
public final class Activity {
    /** The SQLSTATE of the notice by which {@code howdah.signal_session} asks for a signal. */
    private static final String SIGNAL = "HS001";

    private static final Pattern SIGNAL_TEXT = Pattern.compile("(CANCEL|TERMINATE) ([0-9]{1,10})");

    private final Queue<CompletableFuture<?>> signals = new ConcurrentLinkedQueue<>();
    private final Map<Fact, Supplier<List<?>>> listings = new HashMap<>();
    private final AtomicLong bytesMoved = new AtomicLong();
    private @Nullable Client client;
    private @Nullable TenantKey key;
    private boolean hasOtherKeys;
    private int process;
    private @Nullable SessionDirectory directory;
    private volatile @Nullable String sql;
    private long changedAt;
    private volatile String queryId = "";
    private StatementKind kind = StatementKind.OTHER;
    private Supplier<QueryStats> stats = () -> QueryStats.NONE;
    private long startedAt;
    private volatile Consumer<ServerNotice> listener = notice -> {};

    /** Its times are those of {@link System#nanoTime}. */
    public record Statement(String sql, long startedAt, long changedAt) {}

    /** @param id tells the two tokens and the roles apart */
    public record Client(long id, String role) {}

    /** Makes it a client's session. */
    public void register(int process, Client client, SessionDirectory directory) {
        this.client = client;
        this.process = process;
        this.directory = directory;
    }

    /** The id that {@code pg_backend_pid} gives; 0 for Howdah's own work. */
    public int process() {
        return process;
    }

    public SessionDirectory directory() {
        return Objects.requireNonNull(directory, "only a client's session can see the others");
    }

    /** @param rows records of what the session has, for a system view */
    public void lists(Fact fact, Supplier<List<?>> rows) {
        listings.put(fact, rows);
    }

    /** As JSON. */
    public String listing(Fact fact) {
        return JsonMapper.shared()
                .writeValueAsString(listings.getOrDefault(fact, List::of).get());
    }

    /** The one that runs, or that ran last. Any thread may ask. */
    public @Nullable Statement lastStatement() {
        String text = sql;
        return text == null ? null : new Statement(text, startedAt, changedAt);
    }

    /** The id of the request that is being served; empty for Howdah's own work. */
    public String queryId() {
        return queryId;
    }

    public void serve(String queryId) {
        this.queryId = queryId;
    }

    /** Any thread may call the listener. Returns the one before. */
    public Consumer<ServerNotice> sendNoticesTo(Consumer<ServerNotice> listener) {
        Consumer<ServerNotice> before = this.listener;
        this.listener = listener;
        return before;
    }

    public void notice(ServerNotice notice) {
        Matcher signal = SIGNAL_TEXT.matcher(notice.fields().message());
        if (directory == null || !notice.fields().sqlState().equals(SIGNAL) || !signal.matches()) {
            listener.accept(notice);
            return;
        }
        int pid = (int) Math.min(Long.parseLong(signal.group(2)), Integer.MAX_VALUE);
        CompletableFuture<?> delivery = directory.signal(pid, SessionDirectory.Signal.valueOf(signal.group(1)));
        // A session's own end waits for this statement.
        if (pid != process) {
            signals.add(delivery);
        }
    }

    /** Waits until the signals that the statement has sent have arrived. */
    void awaitSignals() {
        for (CompletableFuture<?> delivery = signals.poll(); delivery != null; delivery = signals.poll()) {
            SessionDirectory.awaitDelivery(delivery);
        }
    }

    void startStatement(String text) {
        kind = StatementKind.OTHER;
        stats = () -> QueryStats.NONE;
        key = null;
        hasOtherKeys = false;
        bytesMoved.set(0);
        startedAt = System.nanoTime();
        changedAt = startedAt;
        sql = text;
    }

    /** A statement that runs several plans is known by its last. */
    public void runs(StatementKind kind, Supplier<QueryStats> stats) {
        this.kind = kind;
        this.stats = stats;
    }

    /** For each of the statement's plans that names keys. Null stands for several. */
    public void usesKey(@Nullable TenantKey used) {
        hasOtherKeys |= used == null || (key != null && key.hash() != used.hash());
        key = key == null ? used : key;
    }

    /** Any thread may call it. */
    public void moved(long bytes) {
        bytesMoved.addAndGet(bytes);
    }

    long bytesMoved() {
        return bytesMoved.get();
    }

    /** The statement's key, if it has just one. */
    @Nullable
    TenantKey key() {
        return hasOtherKeys ? null : key;
    }

    /** Null for Howdah's own work. */
    @Nullable
    Client client() {
        return client;
    }

    StatementKind kind() {
        return kind;
    }

    QueryStats stats() {
        return stats.get();
    }

    /** Returns the nanoseconds that it took. */
    long endStatement() {
        changedAt = System.nanoTime();
        return changedAt - startedAt;
    }
}
