package io.howdah.coordinator.transaction;

import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import java.util.ArrayList;
import java.util.List;

/** A transaction's savepoints. A server gets them only when it next has work, so those that span none cost nothing. */
final class Savepoints {
    private final Participants participants;
    private final List<String> names = new ArrayList<>();

    Savepoints(Participants participants) {
        this.participants = participants;
    }

    boolean isEmpty() {
        return names.isEmpty();
    }

    int depth() {
        return names.size();
    }

    void clear() {
        names.clear();
    }

    void add(String name) {
        names.add(name);
    }

    void catchUp(Participant participant) {
        while (participant.savepoints < names.size()) {
            participant.queue("SAVEPOINT " + sqlName(participant.savepoints++));
        }
    }

    void release(String name) {
        int level = level(name);
        names.subList(level, names.size()).clear();
        for (Participant participant : participants.all()) {
            if (participant.savepoints > level) {
                participant.savepoints = level;
                participant.call(List.of(Steps.execute("RELEASE " + sqlName(level))));
            }
        }
    }

    void rollBackTo(String name) {
        rollBackTo(level(name));
    }

    void rollBackToLast() {
        rollBackTo(names.size() - 1);
    }

    private void rollBackTo(int level) {
        names.subList(level + 1, names.size()).clear();
        List<Participant> affected =
                participants.all().stream().filter(p -> p.savepoints > level).toList();
        Parallel.map(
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
