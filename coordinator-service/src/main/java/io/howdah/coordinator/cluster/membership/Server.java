package io.howdah.coordinator.cluster.membership;

import java.util.Collection;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The catalog, or a worker. Servers are ordered by id, and locks on several are taken in that order.
 *
 * @param lane 0, unless a statement runs tasks side by side on the worker, each on a connection of its own
 */
public record Server(int id, int lane) implements Comparable<Server> {
    public static final Server CATALOG = new Server(0);

    public Server(int id) {
        this(id, 0);
    }

    public static SortedSet<Server> all(Collection<Integer> ids) {
        return ids.stream().map(Server::new).collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean isCatalog() {
        return id == 0;
    }

    /** What a transaction's id is on this lane. */
    public String label(String transactionId) {
        return lane == 0 ? transactionId : transactionId + "." + lane;
    }

    @Override
    public int compareTo(Server other) {
        return id == other.id ? Integer.compare(lane, other.lane) : Integer.compare(id, other.id);
    }
}
