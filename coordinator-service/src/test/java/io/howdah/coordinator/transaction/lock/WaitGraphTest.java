package io.howdah.coordinator.transaction.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.ServerWaits;
import io.howdah.coordinator.cluster.membership.ServerWaits.Wait;
import io.howdah.coordinator.transaction.lock.WaitGraph.Edge;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Transactions are named by letters, and a later letter is a younger one. */
class WaitGraphTest {
    private static final Server ONE = new Server(1);
    private static final Server TWO = new Server(2);

    @Test
    void aChainHasNoVictim() {
        assertThat(victims(new Edge(ONE, "a", "b"), new Edge(TWO, "b", "c"))).isEmpty();
    }

    @Test
    void theYoungestOfACycleIsItsVictimAndNotOneThatWaitsBehindIt() {
        assertThat(victims(
                        new Edge(ONE, "a", "c"),
                        new Edge(TWO, "c", "b"),
                        new Edge(TWO, "b", "a"),
                        new Edge(ONE, "z", "c")))
                .containsExactly("c");
    }

    @Test
    void aCycleOnOneServerIsLeftToPostgres() {
        assertThat(victims(new Edge(ONE, "a", "b"), new Edge(ONE, "b", "a"), new Edge(TWO, "b", "c")))
                .isEmpty();
    }

    @Test
    void cyclesThatShareTheirYoungestHaveOneVictim() {
        assertThat(victims(
                        new Edge(ONE, "a", "z"),
                        new Edge(ONE, "b", "z"),
                        new Edge(TWO, "z", "a"),
                        new Edge(TWO, "z", "b")))
                .containsExactly("z");
    }

    @Test
    void separateCyclesHaveOneVictimEach() {
        assertThat(victims(
                        new Edge(ONE, "a", "b"),
                        new Edge(TWO, "b", "a"),
                        new Edge(ONE, "c", "d"),
                        new Edge(TWO, "d", "c")))
                .containsExactlyInAnyOrder("b", "d");
    }

    @Test
    void aCycleThroughLanesIsHiddenFromTheirServer() {
        assertThat(victims(new Edge(ONE, "a.1", "b.1"), new Edge(ONE, "b", "a")))
                .containsExactly("b");
        assertThat(victims(new Edge(ONE, "a.1", "a"))).containsExactly("a");
    }

    @Test
    void onlyWaitsThatWereSeenTwiceCount() {
        WaitGraph before = new WaitGraph(Set.of(new Edge(ONE, "a", "b")));
        WaitGraph now = new WaitGraph(Set.of(new Edge(ONE, "a", "b"), new Edge(TWO, "b", "a")));
        assertThat(now.alsoIn(before).victims()).isEmpty();
        assertThat(now.alsoIn(now).victims()).containsExactly("b");
    }

    @Test
    void workersNameTheCatalogsBackendsAndOneWithoutANameIsNeverTheVictim() {
        ServerWaits worker = new ServerWaits(List.of(new Wait("a", "b")), Map.of(10, "a", 20, "b"), Map.of());
        ServerWaits catalog = new ServerWaits(
                List.of(new Wait("pid:20", "pid:30"), new Wait("pid:30", "pid:10")), Map.of(), Map.of());
        assertThat(WaitGraph.join(Map.of(ONE, worker, Server.CATALOG, catalog)).victims())
                .containsExactly("b");
    }

    @Test
    void backendsWithOnePidOnTwoServersAreNotOneParty() {
        WaitGraph graph = WaitGraph.join(Map.of(ONE, waits("a", "pid:7"), TWO, waits("pid:7", "a")));
        assertThat(graph.victims()).isEmpty();
    }

    private static Set<String> victims(Edge... edges) {
        return new WaitGraph(Set.of(edges)).victims();
    }

    private static ServerWaits waits(String waiter, String holder) {
        return new ServerWaits(List.of(new Wait(waiter, holder)), Map.of(), Map.of());
    }
}
