package io.howdah.coordinator.transaction.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Gid;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Recovery, on fake servers. */
class OrphansTest implements Orphans.Witnesses {
    private static final Server WORKER = new Server(3);

    private final Set<Server> members = new HashSet<>(Set.of(new Server(1), new Server(2), WORKER));
    private final Set<Server> down = new HashSet<>();
    private final Map<Gid, Server> records = new HashMap<>();
    private final Map<Gid, Boolean> finished = new HashMap<>();

    @Test
    void theDecidersRecordCommitsEveryLane() {
        records.put(new Gid("a", 1, 0), new Server(1));
        records.put(new Gid("b", 0, 0), Server.CATALOG);
        assertThat(recover(new Gid("a", 1, 0), new Gid("a", 1, 2), new Gid("b", 0, 0)))
                .isEmpty();
        assertThat(finished.values()).containsExactly(true, true, true);
    }

    @Test
    void withoutARecordItRollsBack() {
        recover(new Gid("a", 1, 0));
        assertThat(finished).isEqualTo(Map.of(new Gid("a", 1, 0), false));
    }

    @Test
    void aDeciderThatIsDownLeavesItsOwnInDoubtAndNoOthers() {
        records.put(new Gid("a", 1, 0), new Server(1));
        down.add(new Server(1));
        assertThat(recover(new Gid("a", 1, 0), new Gid("b", 2, 0))).hasSize(1);
        assertThat(finished).isEqualTo(Map.of(new Gid("b", 2, 0), false));

        down.clear();
        assertThat(recover(new Gid("a", 1, 0))).isEmpty();
        assertThat(finished).containsEntry(new Gid("a", 1, 0), true);
    }

    @Test
    void aDeciderThatWasRemovedIsNotAsked() {
        members.remove(new Server(1));
        down.add(new Server(1));
        assertThat(recover(new Gid("a", 1, 0))).isEmpty();
        assertThat(finished).isEqualTo(Map.of(new Gid("a", 1, 0), false));
    }

    private List<SqlError> recover(Gid... orphans) {
        return new Orphans(this).finish(WORKER, List.of(orphans));
    }

    @Override
    public boolean isMember(Server worker) {
        return members.contains(worker);
    }

    @Override
    public boolean hasRecord(Server decider, Gid record) {
        if (down.contains(decider)) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "down");
        }
        return decider.equals(records.get(record));
    }

    @Override
    public void finish(Server worker, Gid prepared, boolean commit) {
        assertThat(worker).isEqualTo(WORKER);
        finished.put(prepared, commit);
    }
}
