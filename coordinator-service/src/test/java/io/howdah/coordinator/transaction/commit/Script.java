package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A point in the run of real protocol code: what it sends next, given the replies so far. It gets there by running the
 * code again from the start, so it needs no thread, and a search can return to it.
 */
final class Script {
    enum Outcome {
        SUCCEEDED,
        FAILED,
        UNKNOWN
    }

    /** Not an exception, so that the code under test does not catch it. */
    private static final class Suspended extends Error {
        private static final long serialVersionUID = 1;
    }

    private final Consumer<Messenger> code;
    private final List<SortedMap<Server, Reply>> history;
    private final Map<SortedMap<Server, Reply>, Script> next = new HashMap<>();

    /** Empty once the code has ended. */
    final SortedMap<Server, Command> commands = new TreeMap<>();

    /** Whether a failure of one of the commands cancels the others. */
    boolean cancels;

    Outcome outcome = Outcome.UNKNOWN;

    Script(Consumer<Messenger> code) {
        this(code, List.of());
    }

    private Script(Consumer<Messenger> code, List<SortedMap<Server, Reply>> history) {
        this.code = code;
        this.history = history;
        try {
            code.accept(new Replay());
            outcome = Outcome.SUCCEEDED;
        } catch (SqlError e) {
            outcome = e.is(SqlState.TRANSACTION_RESOLUTION_UNKNOWN) ? Outcome.UNKNOWN : Outcome.FAILED;
        } catch (Suspended e) {
            // It waits for the replies to its commands.
        }
    }

    Script after(SortedMap<Server, Reply> replies) {
        return next.computeIfAbsent(
                replies,
                last -> new Script(
                        code, Stream.concat(history.stream(), Stream.of(last)).toList()));
    }

    private final class Replay implements Messenger {
        private final Iterator<SortedMap<Server, Reply>> replies = history.iterator();

        @Override
        public SortedMap<Server, Reply> call(Collection<Server> servers, Function<Server, Command> command) {
            SortedMap<Server, Reply> answers = send(servers, command, true);
            answers.values().forEach(Steps::checked);
            return answers;
        }

        @Override
        public SortedMap<Server, Reply> attempt(Collection<Server> servers, Function<Server, Command> command) {
            return send(servers, command, false);
        }

        private SortedMap<Server, Reply> send(
                Collection<Server> servers, Function<Server, Command> command, boolean cancelling) {
            if (!commands.isEmpty()) {
                // The code is suspended, and only a finally block still runs.
                throw new Suspended();
            }
            if (servers.isEmpty()) {
                return new TreeMap<>();
            }
            if (replies.hasNext()) {
                return replies.next();
            }
            servers.forEach(server -> commands.put(server, command.apply(server)));
            cancels = cancelling;
            throw new Suspended();
        }

        @Override
        public boolean isLost(Server server) {
            return false;
        }

        @Override
        public boolean stoppedShort(Server server) {
            return false;
        }
    }
}
