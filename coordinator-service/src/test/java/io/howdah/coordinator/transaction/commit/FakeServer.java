package io.howdah.coordinator.transaction.commit;

import io.howdah.model.Footprint;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.gate.GateState;
import io.howdah.node.gate.Passage;
import io.howdah.rpc.Command;
import io.howdah.rpc.Pass;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A server with a real gate and no data. It runs a command one step at a time, and is changed only while it is a new
 * copy.
 *
 * @param orphans the prepared transactions that only recovery can end
 */
record FakeServer(GateState gate, Set<String> open, Set<String> prepared, Set<String> orphans, Set<String> committed) {
    static final Step SNAPSHOT = Steps.execute("snapshot");
    static final Reply BUSY = Reply.newBuilder().setBusy(true).build();
    static final Reply FAILURE = Steps.failed(new SqlError(SqlState.CONNECTION_FAILURE, "lost"));

    /**
     * How far a command has come.
     *
     * @param at -1 for its turn at the gate, then the index of a step, and lastly what it does at the gate
     * @param waits whether it has begun that, and waits
     */
    record Call(
            Command command,
            int at,
            boolean waits,
            @Nullable Reply reply) {
        Call(Command command) {
            this(command, command.hasReads() ? -1 : 0, false, null);
        }

        Call next() {
            return new Call(command, at + 1, false, null);
        }

        Call waiting() {
            return new Call(command, at, true, null);
        }

        Call answered(Reply answer) {
            return new Call(Command.getDefaultInstance(), 0, false, answer);
        }

        boolean isAt(Step step) {
            return at >= 0
                    && at < command.getStepsCount()
                    && command.getSteps(at).equals(step);
        }

        /** Whether all that is left is to reply, or to run a step that changes nothing. */
        boolean isIdle() {
            return reply == null
                    && (isAt(Commit.CHECK)
                            || (at == command.getStepsCount()
                                    && command.getAtGateCase() == Command.AtGateCase.ATGATE_NOT_SET));
        }
    }

    FakeServer() {
        this(new GateState(), Set.of(), Set.of(), Set.of(), Set.of());
    }

    FakeServer copy() {
        return new FakeServer(
                gate.copy(),
                new HashSet<>(open),
                new HashSet<>(prepared),
                new HashSet<>(orphans),
                new HashSet<>(committed));
    }

    /** Returns the same call if it must wait. */
    Call advance(String id, Call call) {
        Call next = step(id, call);
        while (next.isIdle()) {
            next = step(id, next);
        }
        if (next.reply() != null) {
            gate.depart(id);
        }
        return next;
    }

    /** Ends a command that waits, as a cancel or a lack of patience does. */
    Call giveUp(String id, Call call, Reply reply) {
        if (gate.queue().stream().anyMatch(passage -> passage.transaction().equals(id))) {
            gate.leave(id);
        }
        gate.depart(id);
        return call.answered(reply);
    }

    private Call step(String id, Call call) {
        Command command = call.command();
        if (call.at() < 0) {
            if (!call.waits()) {
                gate.arrive(id, Footprint.of(command.getReads()));
            }
            return gate.awaitedBy(id).isEmpty() ? call.next() : call.waiting();
        }
        if (call.at() == command.getStepsCount()) {
            return atGate(id, call);
        }
        Step step = command.getSteps(call.at());
        switch (step.getKindCase()) {
            case PASS -> {
                return pass(id, call, step.getPass());
            }
            case ANNOUNCE -> gate.announce(id);
            case WITHDRAW -> gate.leave(id);
            case PREPARE -> {
                open.remove(id);
                prepared.add(id);
            }
            case COMMIT -> {
                open.remove(id);
                committed.add(id);
                gate.leave(id);
            }
            case FINISH -> finish(id, step.getFinish().getCommit());
            default -> {
                if (step.equals(Commit.ROLLBACK)) {
                    open.remove(id);
                }
            }
        }
        return call.next();
    }

    private Call pass(String id, Call call, Pass pass) {
        if (!call.waits()) {
            gate.depart(id);
            gate.enqueue(Passage.of(id, pass));
        }
        if (gate.hasPassed(id)) {
            return call.next();
        }
        return pass.getAtOnce() ? giveUp(id, call, BUSY) : call.waiting();
    }

    private Call atGate(String id, Call call) {
        Command command = call.command();
        return switch (command.getAtGateCase()) {
            case HOLD ->
                gate.tryHold(id) && gate.deciding().isEmpty()
                        ? call.answered(Reply.newBuilder()
                                .putAllArbiters(gate.arbiters())
                                .addAllUndecided(new TreeSet<>(gate.undecided()))
                                .build())
                        : await(call, gate.holds().contains(id) ? gate.deciding() : Set.of());
            case SETTLE ->
                gate.insideExcept(command.getSettle().getExceptList()).isEmpty()
                        ? call.answered(Reply.getDefaultInstance())
                        : await(
                                call,
                                command.getSettle().getPatienceMillis() == 0
                                        ? Set.of()
                                        : gate.insideExcept(command.getSettle().getExceptList()));
            case LET_GO -> call.answered(gate.letGo(id) ? Reply.getDefaultInstance() : BUSY);
            case ATGATE_NOT_SET -> call.answered(Reply.getDefaultInstance());
        };
    }

    /** A holder does not wait for recovery. */
    private Call await(Call call, Set<String> transactions) {
        return Collections.disjoint(transactions, orphans) ? call.waiting() : call.answered(BUSY);
    }

    void finish(String id, boolean commit) {
        if (prepared.remove(id) && commit) {
            committed.add(id);
        }
        orphans.remove(id);
        gate.leave(id);
    }

    /** The client's stream has ended. */
    void release(String id) {
        open.remove(id);
        gate.depart(id);
        gate.letGo(id);
        if (!prepared.contains(id)) {
            gate.leave(id);
        } else {
            giveUp(id, new Call(Command.getDefaultInstance()), FAILURE);
            orphans.add(id);
        }
    }

    FakeServer restarted() {
        GateState fresh = new GateState();
        prepared.forEach(id -> fresh.enqueue(Passage.unknown(id)));
        return new FakeServer(fresh, Set.of(), prepared, prepared, committed);
    }
}
