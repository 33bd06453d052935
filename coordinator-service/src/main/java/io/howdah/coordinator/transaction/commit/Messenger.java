package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import java.util.Collection;
import java.util.SortedMap;
import java.util.function.Function;

/** One transaction's links to the servers. Each method sends its commands at once, and waits for all of the replies. */
public interface Messenger {
    /** Each command follows whatever is queued for its server. A cancel or a failure stops them all, and is thrown. */
    SortedMap<Server, Reply> call(Collection<Server> servers, Function<Server, Command> command);

    /** Nothing stops these, and a failure is in its reply. A worker that the transaction has not used can get one too. */
    SortedMap<Server, Reply> attempt(Collection<Server> servers, Function<Server, Command> command);

    /** Whether it is known that no command can reach the server. */
    boolean isLost(Server server);

    /** Whether it is known that the server's commands have all stopped short of a commit. */
    boolean stoppedShort(Server server);
}
