package io.howdah.coordinator.transaction.lock;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.ServerWaits;
import io.howdah.model.Gid;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** Who waits for whom, on all servers. */
record WaitGraph(Set<Edge> edges) {
    private static final String BARE_BACKEND = "pid:";

    /** A wait of one backend for another. A transaction has several backends on a server if it has lanes there. */
    record Edge(Server server, String waiter, String holder) {
        String waitingTransaction() {
            return Gid.withoutLane(waiter);
        }

        String holdingTransaction() {
            return Gid.withoutLane(holder);
        }

        /** Whether one PostgreSQL can tell that this wait leads to the next. */
        boolean leadsVisiblyTo(Edge next) {
            return server.equals(next.server) && holder.equals(next.waiter);
        }
    }

    /** The last wait of a path, and whether the path has a step that no server can see. */
    private record Visit(Edge last, boolean hidden) {}

    static WaitGraph join(Map<Server, ServerWaits> servers) {
        Map<String, String> onCatalog = new HashMap<>();
        servers.values()
                .forEach(waits -> waits.catalogPids().forEach((pid, id) -> onCatalog.put(BARE_BACKEND + pid, id)));
        Set<Edge> edges = new HashSet<>();
        servers.forEach((server, waits) -> {
            Map<String, String> names = server.isCatalog() ? onCatalog : Map.of();
            for (ServerWaits.Wait wait : waits.waits()) {
                edges.add(new Edge(server, party(wait.waiter(), server, names), party(wait.holder(), server, names)));
            }
        });
        return new WaitGraph(edges);
    }

    private static String party(String name, Server server, Map<String, String> names) {
        return name.startsWith(BARE_BACKEND) ? names.getOrDefault(name, name + "@" + server.id()) : name;
    }

    /** The process id of a party that is only a backend, and no known transaction. */
    static OptionalInt backendOf(String party) {
        return party.startsWith(BARE_BACKEND)
                ? OptionalInt.of(Integer.parseInt(party, BARE_BACKEND.length(), party.indexOf('@'), 10))
                : OptionalInt.empty();
    }

    WaitGraph alsoIn(WaitGraph other) {
        return new WaitGraph(edges.stream().filter(other.edges::contains).collect(Collectors.toSet()));
    }

    /** The youngest transaction of each cycle that no server can see. PostgreSQL ends the others. */
    Set<String> victims() {
        Map<String, List<Edge>> waits = edges.stream().collect(Collectors.groupingBy(Edge::waitingTransaction));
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
        Deque<Visit> next = new ArrayDeque<>(List.of(new Visit(first, false)));
        while (!next.isEmpty()) {
            Visit visit = next.pop();
            Edge last = visit.last();
            if (last.holdingTransaction().equals(first.waitingTransaction())) {
                if (visit.hidden() || !last.leadsVisiblyTo(first)) {
                    return true;
                }
            } else if (seen.add(visit)) {
                for (Edge edge : waits.getOrDefault(last.holdingTransaction(), List.of())) {
                    next.push(new Visit(edge, visit.hidden() || !last.leadsVisiblyTo(edge)));
                }
            }
        }
        return false;
    }
}
