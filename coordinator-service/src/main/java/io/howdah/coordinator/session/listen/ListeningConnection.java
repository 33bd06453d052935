package io.howdah.coordinator.session.listen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of a connection that listens on the catalog for all of a coordinator's sessions. A thread of its own waits on
 * it. Others reach that thread with a notification on a private channel, which also marks a place in the order of commits.
 */
final class ListeningConnection {
    /** Starts the names of Howdah's own channels. */
    static final String OWN = "howdah.";

    private static final Logger LOG = LoggerFactory.getLogger(ListeningConnection.class);

    /** See {@code howdah.name_sender}. */
    private static final String SENDERS = OWN + "sender";

    private static final Duration QUIET = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Cluster cluster;
    private final Mailboxes mailboxes;
    private final Connection connection;
    private final String marks = OWN + UUID.randomUUID();
    private final AtomicLong lastMark = new AtomicLong();
    private final Map<String, Request> requests = new ConcurrentHashMap<>();
    private final Set<String> listening = new HashSet<>();
    private @Nullable PGNotification sender;
    private volatile boolean ended;

    private record Request(Collection<String> channels, Runnable then, CompletableFuture<Boolean> done) {}

    ListeningConnection(Connection connection, Cluster cluster, Mailboxes mailboxes) throws SQLException {
        this.cluster = cluster;
        this.mailboxes = mailboxes;
        this.connection = connection;
        try {
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(PATIENCE.toMillis()));
            execute("SET application_name = 'howdah notifications'; LISTEN " + Quote.name(marks) + "; LISTEN "
                    + Quote.name(SENDERS));
        } catch (SQLException e) {
            abort();
            throw e;
        }
        Thread.ofPlatform().daemon().name("notifications").start(this::run);
    }

    /** Only once all its listeners have been ended too. */
    boolean hasEnded() {
        return ended;
    }

    /** Waits until all that has been committed so far is in the mailboxes. Then it listens to these too, and runs the action. */
    void catchUp(Collection<String> channels, Runnable then) {
        String mark = Long.toString(lastMark.incrementAndGet());
        Request request = new Request(channels, then, new CompletableFuture<>());
        requests.put(mark, request);
        try {
            cluster.administer(Server.CATALOG, "SELECT pg_notify($1, $2)", marks, mark);
            if (ended || !Uninterruptibles.getUninterruptibly(request.done, PATIENCE)) {
                throw lost();
            }
        } catch (ExecutionException | TimeoutException e) {
            abort();
            throw lost();
        } finally {
            requests.remove(mark);
        }
    }

    private void run() {
        try {
            PGConnection driver = connection.unwrap(PGConnection.class);
            for (long checked = System.nanoTime(); true; ) {
                for (PGNotification each : driver.getNotifications(Math.toIntExact(QUIET.toMillis()))) {
                    dispatch(each);
                }
                if (System.nanoTime() - checked > QUIET.toNanos()) {
                    leaveUnwantedChannels();
                    checked = System.nanoTime();
                }
            }
        } catch (SQLException | RuntimeException e) {
            LOG.warn("The connection that listens on the catalog has ended: {}", e.toString());
        } finally {
            mailboxes.endAll(lost());
            ended = true;
            requests.values().forEach(request -> request.done.complete(false));
            abort();
        }
    }

    private void dispatch(PGNotification arrived) throws SQLException {
        PGNotification before = sender;
        sender = null;
        if (arrived.getName().equals(SENDERS)) {
            sender = arrived;
        } else if (!arrived.getName().equals(marks)) {
            mailboxes.deliver(new Notification(process(before, arrived), arrived.getName(), arrived.getParameter()));
        } else {
            serve(requests.get(arrived.getParameter()));
        }
    }

    /** @param request null if its thread has given up */
    private void serve(@Nullable Request request) throws SQLException {
        if (request != null) {
            for (String channel : request.channels) {
                if (listening.add(channel)) {
                    execute("LISTEN " + Quote.name(channel));
                }
            }
            request.then.run();
            request.done.complete(true);
        }
    }

    /** The session that the notification before this one names, or else the catalog's own process. */
    private static int process(@Nullable PGNotification named, PGNotification sent) {
        if (named == null || named.getPID() != sent.getPID()) {
            return sent.getPID();
        }
        String digest = Hashing.sha256().hashString(sent.getName() + " " + sent.getParameter(), UTF_8) + " ";
        Integer process = named.getParameter().startsWith(digest)
                ? Ints.tryParse(named.getParameter().substring(digest.length()))
                : null;
        return process == null ? sent.getPID() : process;
    }

    /** Even with none, this finds out if the catalog has silently gone. */
    private void leaveUnwantedChannels() throws SQLException {
        List<String> unwanted = listening.stream()
                .filter(channel -> !mailboxes.hasListeners(channel))
                .toList();
        unwanted.forEach(listening::remove);
        execute(unwanted.stream()
                .map(channel -> "UNLISTEN " + Quote.name(channel))
                .collect(Collectors.joining("; ")));
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Any thread may call this. */
    void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("The connection had ended already", e);
        }
    }

    static SqlError lost() {
        return new SqlError(
                        SqlState.CONNECTION_FAILURE,
                        "the coordinator lost the connection on which it hears notifications")
                .withHint("Some may have been missed. Connect and LISTEN again, and then look for what has changed.");
    }
}
