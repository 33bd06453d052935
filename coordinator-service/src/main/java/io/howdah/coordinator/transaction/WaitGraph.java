package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.rpc.Wait;
import io.howdah.rpc.Waits;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Who waits for whom, on all servers. */
record WaitGraph(Set<Edge> edges) {
    private static final String BARE_BACKEND = "pid:";

    record Edge(Server server, String waiter, String holder) {}

    /** Somewhere along a path of waits, and whether the path has left its first server. */
    private record Visit(String party, boolean crossed) {}

    static WaitGraph join(Map<Server, Waits> servers) {
        Map<String, String> onCatalog = new HashMap<>();
        servers.values()
                .forEach(
                        waits -> waits.getCatalogPidsMap().forEach((pid, id) -> onCatalog.put(BARE_BACKEND + pid, id)));
        Set<Edge> edges = new HashSet<>();
        servers.forEach((server, waits) -> {
            Map<String, String> names = server.isCatalog() ? onCatalog : Map.of();
            for (Wait wait : waits.getWaitsList()) {
                edges.add(new Edge(
                        server, party(wait.getWaiter(), server, names), party(wait.getHolder(), server, names)));
            }
        });
        return new WaitGraph(edges);
    }

    private static String party(String name, Server server, Map<String, String> names) {
        return name.startsWith(BARE_BACKEND) ? names.getOrDefault(name, name + "@" + server.id()) : name;
    }

    WaitGraph alsoIn(WaitGraph other) {
        return new WaitGraph(edges.stream().filter(other.edges::contains).collect(Collectors.toSet()));
    }

    /** The youngest transaction of each cycle that spans servers. PostgreSQL ends the cycles within one. */
    Set<String> victims() {
        Map<String, List<Edge>> waits = edges.stream().collect(Collectors.groupingBy(Edge::waiter));
        List<String> youngestFirst = waits.keySet().stream()
                .filter(party -> !party.startsWith(BARE_BACKEND))
                .sorted(Comparator.reverseOrder())
                .toList();
        Set<String> victims = new HashSet<>();
        for (String party : youngestFirst) {
            if (waits.getOrDefault(party, List.of()).stream().anyMatch(first -> leadsBack(first, waits))) {
                victims.add(party);
                waits.remove(party);
            }
        }
        return victims;
    }

    private static boolean leadsBack(Edge first, Map<String, List<Edge>> waits) {
        Set<Visit> seen = new HashSet<>();
        Deque<Visit> next = new ArrayDeque<>(List.of(new Visit(first.holder(), false)));
        while (!next.isEmpty()) {
            Visit visit = next.pop();
            if (visit.party().equals(first.waiter())) {
                if (visit.crossed()) {
                    return true;
                }
            } else if (seen.add(visit)) {
                for (Edge edge : waits.getOrDefault(visit.party(), List.of())) {
                    next.push(new Visit(
                            edge.holder(), visit.crossed() || !edge.server().equals(first.server())));
                }
            }
        }
        return false;
    }
}
