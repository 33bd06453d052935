package io.howdah.coordinator.cluster.monitor;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/** A list to which each coordinator gives its part. */
public record Gathered<T>(
        List<T> items,

        @Schema(description = "How many coordinators did not answer, and are left out.", example = "0")
        int missingCoordinators) {}
