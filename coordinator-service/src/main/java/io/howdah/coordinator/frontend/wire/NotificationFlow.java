package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.listen.Listener;
import io.howdah.coordinator.session.listen.Notification;
import io.howdah.model.SqlError;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.MessageWriter;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Gives a client its notifications between its transactions. While the connection's own thread waits for a message
 * outside a transaction, another may write to the client.
 */
final class NotificationFlow {
    private final Session session;
    private final Listener listener;
    private final Inbox inbox;
    private final MessageWriter out;
    private final ReentrantLock writing = new ReentrantLock();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean idle;

    NotificationFlow(Session session, Inbox inbox, MessageWriter out) {
        this.session = session;
        this.listener = session.listener();
        this.inbox = inbox;
        this.out = out;
        listener.attach(this::wake);
    }

    /** Comes before a ReadyForQuery outside a transaction. As in PostgreSQL, the client then has what was sent before it. */
    void beforeReady() {
        if (listener.isListening()) {
            listener.catchUp();
            // What keeps coming must not keep the client from its answer.
            send(listener.waiting());
        }
    }

    /** Comes after that message has been sent. */
    void startIdling() {
        if (listener.isListening()) {
            idle = true;
            wake();
        }
    }

    /** Comes before the connection's own thread writes again. */
    void stopIdling() {
        if (idle) {
            idle = false;
            awaitWriter();
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // Having the lock is all that it waits for.
    private void awaitWriter() {
        writing.lock();
        writing.unlock();
    }

    private void wake() {
        if (idle && !woken.getAndSet(true)) {
            Thread.startVirtualThread(this::sendWhileIdle);
        }
    }

    private void sendWhileIdle() {
        writing.lock();
        try {
            woken.set(false);
            if (idle) {
                for (boolean more = true; more && idle; ) {
                    more = send(1);
                }
                out.flush();
            }
        } catch (UncheckedIOException e) {
            // The connection is closed, which its own thread will see.
        } finally {
            writing.unlock();
        }
    }

    /** Returns whether there were so many. */
    private boolean send(int most) {
        try {
            for (int sent = 0; sent < most; sent++) {
                Notification next = listener.take();
                if (next == null) {
                    return false;
                }
                // This refuses a text that the client's encoding lacks.
                session.encoding().encode(UTF_8.encode(next.channel() + next.payload()));
                out.write(new BackendMessage.Notification(next.process(), next.channel(), next.payload()));
            }
            return true;
        } catch (SqlError e) {
            inbox.end(e);
            return false;
        }
    }
}
