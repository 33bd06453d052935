package io.howdah.node.gate;

import io.howdah.model.Footprint;
import io.howdah.model.Gid;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The rules of one worker's gate, with no threads and no time, so that a test can try every order of events.
 * Statements and holds go by their lease's id.
 *
 * @param queue the transactions that wait to pass, in order
 * @param undecided the transactions that this worker is the arbiter of, and that have not passed
 */
public record GateState(
        Map<String, Statement> statements,
        Set<String> holds,
        List<Passage> queue,
        Map<String, Passage> passed,
        Set<String> undecided) {

    /**
     * @param awaited the transactions that must leave before it starts
     * @param torn whether it may see only some lanes of a transaction
     */
    record Statement(Footprint reads, Set<String> awaited, boolean torn) {
        /** Whether it may take a snapshot with or without this transaction's changes. */
        boolean races(Passage passage) {
            return sees(passage) && !awaited.contains(passage.transaction());
        }

        boolean sees(Passage passage) {
            return reads.overlaps(passage.changes());
        }

        Statement without(String transaction) {
            if (!awaited.contains(transaction)) {
                return this;
            }
            Set<String> rest = new HashSet<>(awaited);
            rest.remove(transaction);
            return new Statement(reads, rest, torn);
        }
    }

    public GateState() {
        this(new HashMap<>(), new HashSet<>(), new ArrayList<>(), new HashMap<>(), new HashSet<>());
    }

    public GateState copy() {
        return new GateState(
                new HashMap<>(statements),
                new HashSet<>(holds),
                new ArrayList<>(queue),
                new HashMap<>(passed),
                new HashSet<>(undecided));
    }

    // Statements

    public void arrive(String statement, Footprint reads) {
        Set<String> awaited =
                inside(passage -> passage.prepared() && passage.changes().overlaps(reads));
        statements.put(statement, new Statement(reads, awaited, false));
    }

    public Set<String> awaitedBy(String statement) {
        Statement found = statements.get(statement);
        return found == null ? Set.of() : found.awaited();
    }

    /** Returns false if the statement may have seen part of a transaction. */
    public boolean depart(String statement) {
        Statement gone = statements.remove(statement);
        admit();
        return gone == null || !gone.torn();
    }

    // Commits

    public void announce(String transaction) {
        undecided.add(transaction);
    }

    public void enqueue(Passage passage) {
        queue.add(passage);
        admit();
    }

    public boolean hasPassed(String transaction) {
        return passed.containsKey(transaction);
    }

    /** The transaction has ended here, or takes its pass back. */
    public void leave(String transaction) {
        undecided.remove(transaction);
        queue.removeIf(passage -> passage.transaction().equals(transaction));
        Passage left = passed.remove(transaction);
        if (left != null && left.prepared()) {
            statements.replaceAll((id, statement) -> statement.without(transaction));
        }
        admit();
    }

    private void admit() {
        for (int i = 0; i < queue.size() && holds.isEmpty(); ) {
            Passage next = queue.get(i);
            if (mustFollow(next, passed.values()) || mustFollow(next, queue.subList(0, i))) {
                i++;
            } else {
                pass(queue.remove(i));
            }
        }
    }

    /** A prepared transaction shows elsewhere before it does here, so its order here may not be its true one. */
    private boolean mustFollow(Passage next, Collection<Passage> others) {
        for (Passage other : others) {
            if ((next.prepared() || other.prepared())
                    && statements.values().stream().anyMatch(running -> running.sees(next) && running.sees(other))) {
                return true;
            }
        }
        return false;
    }

    private void pass(Passage passage) {
        undecided.remove(passage.transaction());
        passed.put(passage.transaction(), passage);
        if (passage.inParts()) {
            statements.replaceAll(
                    (id, running) -> running.races(passage) && running.reads().spansShards()
                            ? new Statement(running.reads(), running.awaited(), true)
                            : running);
        }
    }

    // Holds

    /**
     * Returns whether it has the hold. Commits that wait go first, or overlapping holds would starve them. But a holder
     * elsewhere must not wait here for a younger one, which may be waiting there.
     */
    public boolean tryHold(String holder) {
        String age = Gid.withoutLane(holder);
        if (holds.isEmpty()
                || queue.isEmpty()
                || holds.stream().anyMatch(other -> age.compareTo(Gid.withoutLane(other)) <= 0)) {
            holds.add(holder);
        }
        return holds.contains(holder);
    }

    /** Returns whether it still had the hold. */
    public boolean letGo(String holder) {
        boolean held = holds.remove(holder);
        admit();
        return held;
    }

    /** Those that have passed here last, and so need no further gate to end. */
    public Set<String> deciding() {
        return inside(passage -> passage.arbiter() == 0);
    }

    /** The arbiter of each of the others that have passed. */
    public Map<String, Integer> arbiters() {
        return passed.values().stream()
                .filter(passage -> passage.arbiter() != 0)
                .collect(Collectors.toMap(Passage::transaction, Passage::arbiter));
    }

    public Set<String> insideExcept(Collection<String> transactions) {
        return inside(passage -> !transactions.contains(passage.transaction()));
    }

    private Set<String> inside(Predicate<Passage> wanted) {
        return passed.isEmpty()
                ? Set.of()
                : passed.values().stream()
                        .filter(wanted)
                        .map(Passage::transaction)
                        .collect(Collectors.toSet());
    }
}
