package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.commit.FakeServer.Call;
import io.howdah.coordinator.transaction.commit.Script.Outcome;
import io.howdah.rpc.Reply;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's coordinator, part-way through its script.
 *
 * @param script null once it has ended or died
 * @param calls the commands that it waits for
 * @param links the servers that it has an unbroken stream to, or could open one
 * @param before the writers that had committed anywhere when it began, or null until it does
 * @param snapshots the writers that it saw on each server
 */
record Client(
        Role role,
        @Nullable Script script,
        Outcome outcome,
        Map<Server, Call> calls,
        Set<Server> links,
        @Nullable Set<String> before,
        Map<Server, Set<String>> snapshots) {

    /** @param writes the servers that it changes, of which the first decides; none for a reader */
    record Role(String id, List<Server> writes) {}

    Client(Role role, Script script) {
        this(role, script, Outcome.UNKNOWN, Map.of(), Set.of(), null, Map.of());
    }

    String id() {
        return role.id();
    }

    Client begin(Collection<Server> servers, Set<String> committed) {
        return new Client(role, script, outcome, calls, Set.copyOf(servers), committed, snapshots).send(script);
    }

    Client with(Server server, Call call) {
        return new Client(role, script, outcome, put(calls, server, call), links, before, snapshots);
    }

    Client saw(Server server, Set<String> committed) {
        return script == null
                ? this
                : new Client(role, script, outcome, calls, links, before, put(snapshots, server, committed));
    }

    /** A reply that it has not acted on yet is lost too. */
    Client without(Server server) {
        Set<Server> rest = new HashSet<>(links);
        rest.remove(server);
        Map<Server, Call> left = new HashMap<>(calls);
        left.computeIfPresent(server, (lost, call) -> script == null ? null : call.answered(FakeServer.FAILURE));
        return new Client(role, script, outcome, left, rest, before, snapshots);
    }

    /** What it has sent may still run. */
    Client dead() {
        return new Client(role, null, Outcome.UNKNOWN, calls, links, before, Map.of());
    }

    boolean isCancelling() {
        return script != null
                && script.cancels
                && calls.values().stream().anyMatch(call -> FakeServer.FAILURE.equals(call.reply()));
    }

    /** Goes on if it has all of its replies. */
    Client resume() {
        if (script == null || before == null || calls.values().stream().anyMatch(call -> call.reply() == null)) {
            return this;
        }
        SortedMap<Server, Reply> replies = new TreeMap<>();
        calls.forEach((server, call) -> replies.put(server, call.reply()));
        return send(script.after(replies));
    }

    private Client send(Script next) {
        Map<Server, Call> sent = new HashMap<>();
        next.commands.forEach((server, command) -> {
            Call call = new Call(command);
            sent.put(server, links.contains(server) ? call : call.answered(FakeServer.FAILURE));
        });
        return sent.isEmpty()
                ? new Client(
                        role,
                        null,
                        next.outcome,
                        sent,
                        links,
                        before,
                        next.outcome == Outcome.SUCCEEDED ? snapshots : Map.of())
                : new Client(role, next, outcome, sent, links, before, snapshots).resume();
    }

    private static <T> Map<Server, T> put(Map<Server, T> map, Server server, T value) {
        Map<Server, T> changed = new HashMap<>(map);
        changed.put(server, value);
        return changed;
    }
}
