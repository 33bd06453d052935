package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.cluster.backup.RestorePoints;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class RestorePointController {
    private final RestorePoints points;

    RestorePointController(RestorePoints points) {
        this.points = points;
    }

    @Schema(name = "RecoveryTarget")
    record TargetView(
            @Schema(description = "`catalog`, or a worker's name.", example = "worker-1")
            String server,

            @Schema(description = "Its recovery_target_lsn.", example = "0/3000158")
            String lsn,

            @Schema(description = "The last WAL segment that it needs.", example = "000000010000000000000003")
            String walFile) {}

    @Operation(
            summary = "Make a restore point",
            description = "Servers that are each recovered to their target make one consistent cluster. "
                    + "Keep the reply with your backups. Every server must be up.")
    @PostMapping(path = "/v1/restore-points", produces = APPLICATION_JSON_VALUE)
    Items<TargetView> createRestorePoint() {
        return new Items<>(points.create().stream()
                .map(place -> new TargetView(place.server(), place.lsn(), place.walFile()))
                .toList());
    }
}
