package io.howdah.coordinator.session.listen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MailboxesTest {
    private final Mailboxes mailboxes = new Mailboxes(100_000);

    @Test
    void onlyTheListenerThatFallsBehindIsEnded() {
        Mailboxes.Mailbox reading = listeningTo("c");
        Mailboxes.Mailbox stalled = listeningTo("c");
        for (int i = 0; i < 1000; i++) {
            Notification sent = new Notification(i, "c", "x".repeat(1000));
            mailboxes.deliver(sent);
            assertThat(mailboxes.take(reading)).isEqualTo(sent);
        }
        assertThatThrownBy(() -> mailboxes.take(stalled)).hasMessageContaining("too many notifications");
        assertThat(mailboxes.waiting(stalled)).isZero();
    }

    @Test
    void aNotificationForManyCountsOnce() {
        List<Mailboxes.Mailbox> boxes =
                Stream.generate(() -> listeningTo("c")).limit(1000).toList();
        Notification sent = new Notification(1, "c", "x".repeat(7000));
        mailboxes.deliver(sent);
        assertThat(boxes).allSatisfy(box -> assertThat(mailboxes.take(box)).isEqualTo(sent));
    }

    private Mailboxes.Mailbox listeningTo(String channel) {
        Mailboxes.Mailbox box = new Mailboxes.Mailbox(() -> {});
        mailboxes.subscribe(box, List.of(channel));
        return box;
    }
}
