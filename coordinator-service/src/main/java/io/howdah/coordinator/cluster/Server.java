package io.howdah.coordinator.cluster;

/** The catalog, or a worker. Servers are ordered by id, and locks on several are taken in that order. */
public record Server(int id) implements Comparable<Server> {
    public static final Server CATALOG = new Server(0);

    public boolean isCatalog() {
        return id == 0;
    }

    @Override
    public int compareTo(Server other) {
        return Integer.compare(id, other.id);
    }
}
