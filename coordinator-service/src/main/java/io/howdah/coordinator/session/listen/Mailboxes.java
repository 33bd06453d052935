package io.howdah.coordinator.session.listen;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who listens to what on this coordinator, and the notifications that they have not taken. Those share one budget of
 * memory. When it is spent, the listener that is furthest behind is ended, so that none misses a notification unawares.
 */
final class Mailboxes {
    private static final int BYTES_OF_A_LETTER = 128;
    private static final int BYTES_OF_A_PLACE = 8;

    private final long budget;
    private final Map<String, Set<Mailbox>> byChannel = new HashMap<>();
    private long used;

    /** One notification, however many mailboxes hold it. */
    private static final class Letter {
        final Notification notification;
        final int bytes;
        int holders;

        Letter(Notification notification) {
            this.notification = notification;
            this.bytes = BYTES_OF_A_LETTER + 2 * notification.payload().length();
        }
    }

    static final class Mailbox {
        private final Runnable wake;
        private final Set<String> channels = new HashSet<>();
        private Queue<Letter> letters = new ArrayDeque<>();
        private long bytes;
        private @Nullable SqlError end;

        /** @param wake runs when there is something to take. It must not wait */
        Mailbox(Runnable wake) {
            this.wake = wake;
        }
    }

    Mailboxes(long budget) {
        this.budget = budget;
    }

    synchronized void subscribe(Mailbox box, Collection<String> channels) {
        for (String channel : box.end == null ? channels : List.<String>of()) {
            box.channels.add(channel);
            byChannel.computeIfAbsent(channel, none -> new HashSet<>()).add(box);
        }
    }

    /** Leaves all other channels, and drops what has come on them. */
    synchronized void keepOnly(Mailbox box, Set<String> kept) {
        for (String channel : Set.copyOf(box.channels)) {
            if (!kept.contains(channel)) {
                box.channels.remove(channel);
                byChannel.computeIfPresent(
                        channel, (name, boxes) -> boxes.remove(box) && boxes.isEmpty() ? null : boxes);
            }
        }
        Queue<Letter> all = box.letters;
        box.letters = new ArrayDeque<>();
        for (Letter letter : all) {
            if (kept.contains(letter.notification.channel())) {
                box.letters.add(letter);
            } else {
                release(box, letter);
            }
        }
    }

    synchronized boolean hasListeners(String channel) {
        return byChannel.containsKey(channel);
    }

    synchronized void deliver(Notification notification) {
        Letter letter = new Letter(notification);
        for (Mailbox box : byChannel.getOrDefault(notification.channel(), Set.of())) {
            used += BYTES_OF_A_PLACE + (letter.holders++ == 0 ? letter.bytes : 0);
            box.bytes += letter.bytes;
            box.letters.add(letter);
            if (box.letters.size() == 1) {
                box.wake.run();
            }
        }
        while (used > budget) {
            end(
                    Collections.max(all(), Comparator.comparingLong(box -> box.bytes)),
                    new SqlError(
                                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                                    "terminating connection because too many notifications wait for it")
                            .withHint(
                                    "A listener must read its notifications, and gets none while it is in a transaction."));
        }
    }

    /** The oldest, or null if there is none. Throws the error of a listener that has been ended. */
    synchronized @Nullable Notification take(Mailbox box) {
        if (box.end != null) {
            throw box.end;
        }
        Letter letter = box.letters.poll();
        if (letter == null) {
            return null;
        }
        release(box, letter);
        return letter.notification;
    }

    synchronized int waiting(Mailbox box) {
        return box.letters.size();
    }

    synchronized void endAll(SqlError reason) {
        all().forEach(box -> end(box, reason));
    }

    private Set<Mailbox> all() {
        return byChannel.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    private void end(Mailbox box, SqlError reason) {
        box.end = reason;
        keepOnly(box, Set.of());
        box.wake.run();
    }

    private void release(Mailbox box, Letter letter) {
        box.bytes -= letter.bytes;
        used -= BYTES_OF_A_PLACE + (--letter.holders == 0 ? letter.bytes : 0);
    }
}
