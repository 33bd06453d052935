package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.commit.Messenger;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Carries one commit, or one taking of snapshots, over a transaction's links, and times its stay at the gates. */
final class LinkMessenger implements Messenger, AutoCloseable {
    private final Enlistment enlistment;
    private final Participants participants;
    private final CommitMeters.Gate timers;

    /** Workers that the transaction has no part on. */
    private final Map<Server, Participant> visited = new ConcurrentHashMap<>();

    private long arrived;
    private long waited;

    LinkMessenger(Enlistment enlistment, Participants participants, CommitMeters.Gate timers) {
        this.enlistment = enlistment;
        this.participants = participants;
        this.timers = timers;
    }

    @Override
    public SortedMap<Server, Reply> call(Collection<Server> servers, Function<Server, Command> command) {
        servers.forEach(enlistment::join);
        return send(
                servers,
                command,
                (server, own) -> {
                    Participant participant = participants.connect(server);
                    return participant.callInterruptibly(releasing(participant, own), participants.cancellation);
                },
                participants::interrupt);
    }

    @Override
    public SortedMap<Server, Reply> attempt(Collection<Server> servers, Function<Server, Command> command) {
        return send(servers, command, this::attempt, () -> {});
    }

    private Reply attempt(Server server, Command command) {
        try {
            Participant participant = participants.find(server);
            return participant == null
                    ? visited.computeIfAbsent(server, participants::visit).callAheadOfQueue(command)
                    : participant.callAheadOfQueue(
                            releasing(participant, command).build());
        } catch (SqlError e) {
            return Steps.failed(e);
        }
    }

    /** A worker that has committed has no further use for its lease. */
    private Command.Builder releasing(Participant participant, Command command) {
        Step last = command.getStepsCount() == 0
                ? Step.getDefaultInstance()
                : command.getStepsList().getLast();
        boolean ends = !participant.server.isCatalog()
                && (last.hasCommit() || last.getFinish().getCommit());
        // A lane that left first would have the gate take the others for abandoned.
        return ends && !participants.hasLanes()
                ? command.toBuilder().addSteps(participant.release())
                : command.toBuilder();
    }

    @Override
    public boolean isLost(Server server) {
        return participants.connect(server).isLost();
    }

    @Override
    public boolean stoppedShort(Server server) {
        return !participants.connect(server).mayHaveCommitted;
    }

    private SortedMap<Server, Reply> send(
            Collection<Server> servers,
            Function<Server, Command> command,
            BiFunction<Server, Command, Reply> send,
            Runnable hurry) {
        SortedMap<Server, Reply> replies = new TreeMap<>();
        if (servers.isEmpty()) {
            return replies;
        }
        List<Map.Entry<Server, Command>> commands = servers.stream()
                .map(server -> Map.entry(server, command.apply(server)))
                .toList();
        long start = System.nanoTime();
        List<Reply> answers = FanOut.map(commands, next -> send.apply(next.getKey(), next.getValue()), hurry);
        for (int i = 0; i < answers.size(); i++) {
            replies.put(commands.get(i).getKey(), answers.get(i));
        }
        time(commands.getFirst().getValue(), answers, start);
        return replies;
    }

    private void time(Command command, List<Reply> replies, long start) {
        boolean holds = command.hasHold() || command.hasSettle();
        if (arrived == 0 && (holds || command.getStepsList().stream().anyMatch(Step::hasPass))) {
            arrived = start;
        }
        waited += holds
                ? System.nanoTime() - start
                : replies.stream().mapToLong(Reply::getGateNanos).max().orElse(0);
    }

    /** Reports the times. */
    void timed() {
        if (arrived != 0) {
            timers.waits().record(waited, TimeUnit.NANOSECONDS);
            CommitMeters.since(arrived + waited, timers.holds());
        }
    }

    @Override
    public void close() {
        visited.values().forEach(Participants::endVisit);
    }
}
