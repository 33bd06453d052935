package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import java.util.ArrayList;
import java.util.List;

/** A transaction's savepoints. A server gets them only when it next has work, so those that span none cost nothing. */
public final class Savepoints {
    private static final String OWN = "";
    private static final int MOST_KEPT = 64;

    private final Participants participants;
    private final List<String> names = new ArrayList<>();
    private final List<Long> numbers = new ArrayList<>();
    private long made;

    public Savepoints(Participants participants) {
        this.participants = participants;
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    public int depth() {
        return names.size();
    }

    public void clear() {
        names.clear();
    }

    public void add(String name) {
        numbers.subList(names.size(), numbers.size()).clear();
        numbers.add(++made);
        names.add(name);
    }

    /** How many have been made. */
    public long made() {
        return made;
    }

    /** What {@link #made} became with the innermost one. */
    public long innermost() {
        return numbers.get(names.size() - 1);
    }

    void catchUp(Participant participant) {
        while (participant.savepoints < names.size()) {
            participant.queue("SAVEPOINT " + sqlName(participant.savepoints++));
        }
    }

    /** Adds one that no user can name, and returns its level. */
    public int addOwn() {
        add(OWN);
        return names.size() - 1;
    }

    /**
     * Whoever waits for a row that a released savepoint locked waits for the whole transaction. So inside a user's
     * savepoint, where a rollback should free them, some are kept.
     */
    public void keepOrRelease(int level) {
        if (lastOfUser() < 0 || level - lastOfUser() > MOST_KEPT) {
            release(level);
        }
    }

    private int lastOfUser() {
        int level = names.size() - 1;
        while (level >= 0 && names.get(level).equals(OWN)) {
            level--;
        }
        return level;
    }

    public void release(String name) {
        release(level(name));
    }

    public void release(int level) {
        names.subList(level, names.size()).clear();
        for (Participant participant : participants.all()) {
            if (participant.savepoints > level) {
                participant.savepoints = level;
                participant.queue("RELEASE " + sqlName(level));
            }
        }
    }

    public void rollBackTo(String name) {
        rollBackTo(level(name));
    }

    public void rollBackToLast() {
        rollBackTo(Math.max(0, lastOfUser()));
    }

    public void rollBackTo(int level) {
        names.subList(level + 1, names.size()).clear();
        List<Participant> affected =
                participants.all().stream().filter(p -> p.savepoints > level).toList();
        FanOut.map(
                affected,
                participant -> {
                    participant.savepoints = level + 1;
                    participant.settings = null;
                    participant.dropQueuedAfter(sqlName(level));
                    return participant.call(List.of(Steps.execute("ROLLBACK TO " + sqlName(level))));
                },
                () -> {});
    }

    private int level(String name) {
        int level = names.lastIndexOf(name);
        if (level < 0) {
            throw new SqlError("3B001", "savepoint \"" + name + "\" does not exist");
        }
        return level;
    }

    private static String sqlName(int level) {
        return "howdah_" + level;
    }
}
