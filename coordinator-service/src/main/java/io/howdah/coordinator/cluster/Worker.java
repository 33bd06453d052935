package io.howdah.coordinator.cluster;

import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Table;

/** A worker that has joined the cluster. Its address is a gRPC host and port. */
@Table(schema = "howdah", name = "worker")
public record Worker(@Id int id, String name, String address, State state) {
    public enum State {
        ACTIVE
    }

    public Server server() {
        return new Server(id);
    }
}
