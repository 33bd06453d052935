package io.howdah.coordinator.session.listen;

import static java.util.Objects.requireNonNull;

import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Fact;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The channels that one session listens to. LISTEN and UNLISTEN take effect when their transaction commits. */
public final class Listener {
    private final Notifications notifications;
    private final List<Change> changes = new ArrayList<>();
    private Set<String> channels = Set.of();
    private Mailboxes.@Nullable Mailbox box;

    /**
     * @param channel null for all
     * @param depth how many savepoints are open around it
     */
    private record Change(boolean listens, @Nullable String channel, int depth) {}

    public Listener(Notifications notifications, Activity activity) {
        this.notifications = notifications;
        activity.lists(Fact.Of.CHANNELS, () -> List.copyOf(channels));
    }

    /**
     * Lets the session listen, for a front door that can deliver.
     *
     * @param wake runs when {@link #take} has something new. It must not wait
     */
    public void attach(Runnable wake) {
        box = new Mailboxes.Mailbox(wake);
    }

    public boolean isListening() {
        return !channels.isEmpty();
    }

    /** Waits for the notifications that have been committed so far, the session's own among them. */
    public void catchUp() {
        notifications.catchUp();
    }

    /** The oldest notification, or null. Throws an error if some are lost, and the connection must then end. Any thread may ask. */
    public @Nullable Notification take() {
        return notifications.mailboxes().take(requireNonNull(box));
    }

    public int waiting() {
        return notifications.mailboxes().waiting(requireNonNull(box));
    }

    void listen(String channel, int depth) {
        if (box == null) {
            throw SqlError.unsupported(
                    "LISTEN is not supported over REST", "Connect with PostgreSQL's protocol, or poll a table.");
        }
        if (channel.startsWith(ListeningConnection.OWN)) {
            throw new SqlError(SqlState.RESERVED_NAME, "channels whose names start with \"howdah.\" are Howdah's own");
        }
        changes.add(new Change(true, channel, depth));
    }

    void unlisten(@Nullable String channel, int depth) {
        changes.add(new Change(false, channel, depth));
    }

    /** New channels are heard from here on, so that the transaction gets its own notifications. */
    public void beforeCommit() {
        if (box != null && !changes.isEmpty()) {
            List<String> added = changed().stream()
                    .filter(channel -> !channels.contains(channel))
                    .toList();
            if (!added.isEmpty()) {
                notifications.subscribe(box, added);
            }
        }
    }

    public void afterCommit() {
        if (!changes.isEmpty()) {
            settle(changed());
        }
    }

    public void afterRollback() {
        if (!changes.isEmpty()) {
            settle(channels);
        }
    }

    /** @param depth how many savepoints are open, with the one that was rolled back to */
    public void afterRollbackTo(int depth) {
        changes.removeIf(change -> change.depth >= depth);
    }

    public void afterRelease(int depth) {
        changes.replaceAll(change -> new Change(change.listens, change.channel, Math.min(depth, change.depth)));
    }

    public void leaveAll() {
        if (isListening()) {
            settle(Set.of());
        }
    }

    private Set<String> changed() {
        Set<String> changed = new LinkedHashSet<>(channels);
        for (Change change : changes) {
            if (change.listens) {
                changed.add(change.channel);
            } else {
                changed.removeIf(channel -> change.channel == null || channel.equals(change.channel));
            }
        }
        return changed;
    }

    private void settle(Set<String> kept) {
        changes.clear();
        channels = kept;
        if (box != null) {
            notifications.mailboxes().keepOnly(box, kept);
        }
    }
}
