package io.howdah.coordinator.transaction.link;

import io.howdah.rpc.Command;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Reply;
import java.util.function.Consumer;

/** The way to one server's lease. */
sealed interface Link permits CatalogLink, WorkerLink {
    /** Sends a command and waits for its reply, which carries any failure, and the notices that the listener has not had. */
    Reply call(Command command, Consumer<Notice> listener);

    /** Whether it is known, without asking, that no command can get through. */
    boolean isBroken();

    /** Whether the server is known to have been there, so that a failure would be news. */
    boolean hasAnswered();

    /** Interrupts the running command. Returns once the server has been told. */
    void cancel(String transactionId);
}
