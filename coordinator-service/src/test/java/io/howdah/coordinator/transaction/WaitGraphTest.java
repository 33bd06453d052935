package io.howdah.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.WaitGraph.Edge;
import io.howdah.rpc.Wait;
import io.howdah.rpc.Waits;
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
        Waits worker =
                waits("a", "b").putCatalogPids(10, "a").putCatalogPids(20, "b").build();
        Waits catalog = waits("pid:20", "pid:30")
                .mergeFrom(waits("pid:30", "pid:10").build())
                .build();
        assertThat(WaitGraph.join(Map.of(ONE, worker, Server.CATALOG, catalog)).victims())
                .containsExactly("b");
    }

    @Test
    void backendsWithOnePidOnTwoServersAreNotOneParty() {
        WaitGraph graph = WaitGraph.join(Map.of(
                ONE, waits("a", "pid:7").build(), TWO, waits("pid:7", "a").build()));
        assertThat(graph.victims()).isEmpty();
    }

    private static Set<String> victims(Edge... edges) {
        return new WaitGraph(Set.of(edges)).victims();
    }

    private static Waits.Builder waits(String waiter, String holder) {
        return Waits.newBuilder().addWaits(Wait.newBuilder().setWaiter(waiter).setHolder(holder));
    }
}
