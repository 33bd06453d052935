package io.howdah.coordinator.transaction.link;

import io.howdah.node.lease.CommandRunner;
import io.howdah.rpc.Command;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Reply;
import java.util.function.Consumer;

/** The catalog runs its commands in this process. */
record CatalogLink(CommandRunner runner) implements Link {
    @Override
    public Reply call(Command command, Consumer<Notice> listener) {
        return runner.run(command, listener);
    }

    @Override
    public boolean isBroken() {
        return false;
    }

    @Override
    public boolean hasAnswered() {
        return true;
    }

    @Override
    public void cancel(String transactionId) {
        runner.cancel();
    }
}
