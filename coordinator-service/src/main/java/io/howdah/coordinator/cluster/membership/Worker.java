package io.howdah.coordinator.cluster.membership;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Table;

/** A worker that has joined the cluster. Its address is a gRPC host and port. */
@Table(schema = "howdah", name = "worker")
public record Worker(@Id int id, String name, String address, State state) {
    /** Errors name the catalog as a node too. */
    public static final String NAME = "^(?!catalog$)[A-Za-z0-9][A-Za-z0-9._-]{0,62}$";

    public static final String ADDRESS = "^([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$";

    public enum State {
        /** It has no schema yet, and no statement goes to it. */
        JOINING,
        ACTIVE,
        /** It takes part in everything, but gets no new shards. */
        DRAINING
    }

    static void requireValid(String name, String address) {
        if (!name.matches(NAME)) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "a worker cannot have this name")
                    .withHint("Use up to 63 letters, digits, dots, dashes and underscores, other than \"catalog\".");
        }
        if (!isAddress(address)) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "a worker's address must be host:port");
        }
    }

    static boolean isAddress(String text) {
        return text.matches(ADDRESS) && Integer.parseInt(text.substring(text.lastIndexOf(':') + 1)) <= 65_535;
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
