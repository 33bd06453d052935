package io.howdah.coordinator.cluster;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Table;

/** A worker that has joined the cluster. Its address is a gRPC host and port. */
@Table(schema = "howdah", name = "worker")
public record Worker(@Id int id, String name, String address, State state) {
    public enum State {
        /** It has no schema yet, and no statement goes to it. */
        JOINING,
        ACTIVE,
        /** It takes part in everything, but gets no new shards. */
        DRAINING
    }

    public static Worker named(String name, List<Worker> workers) {
        return workers.stream()
                .filter(worker -> worker.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new SqlError(SqlState.UNDEFINED_OBJECT, "worker \"" + name + "\" does not exist"));
    }

    public boolean takesShards() {
        return state == State.ACTIVE;
    }

    public Server server() {
        return new Server(id);
    }
}
