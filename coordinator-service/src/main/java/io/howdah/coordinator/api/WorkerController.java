package io.howdah.coordinator.api;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Membership;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
@RequestMapping(path = "/v1/workers", produces = APPLICATION_JSON_VALUE)
final class WorkerController {
    /** Errors name the catalog as a node too. */
    private static final String NAME = "^(?!catalog$)[A-Za-z0-9][A-Za-z0-9._-]{0,62}$";

    private static final String ADDRESS = "^([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$";

    private final Cluster cluster;
    private final Membership membership;

    WorkerController(Cluster cluster, Membership membership) {
        this.cluster = cluster;
        this.membership = membership;
    }

    @Schema(requiredProperties = {"name", "address"})
    record NewWorker(
            @Schema(pattern = NAME, example = "worker-3") @Nullable
            String name,

            @Schema(pattern = ADDRESS, description = "Its gRPC host and port.", example = "127.0.0.1:9093") @Nullable
            String address) {}

    @Schema(name = "Worker")
    record WorkerView(
            String name,
            String address,
            @Schema(example = "active") String state) {
        static WorkerView of(Worker worker) {
            return new WorkerView(
                    worker.name(), worker.address(), worker.state().name().toLowerCase(Locale.ROOT));
        }
    }

    @Operation(summary = "List the workers")
    @GetMapping
    Items<WorkerView> listWorkers() {
        return new Items<>(cluster.refresh().stream().map(WorkerView::of).toList());
    }

    @Operation(
            summary = "Add a worker",
            description = "For a name that is known, records its new address. Needs the admin token.")
    @PostMapping(consumes = APPLICATION_JSON_VALUE)
    WorkerView addWorker(@RequestBody NewWorker worker) {
        String name = Require.field("name", worker.name());
        String address = Require.field("address", worker.address());
        if (!name.matches(NAME)) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "a worker cannot have this name")
                    .withHint("Use up to 63 letters, digits, dots, dashes and underscores, other than \"catalog\".");
        }
        if (!address.matches(ADDRESS) || Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)) > 65_535) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "a worker's address must be host:port");
        }
        return WorkerView.of(membership.join(name, address));
    }
}
