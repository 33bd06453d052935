package io.howdah.coordinator.cluster.monitor;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.oas.annotations.media.Schema;

/** What one role's statements of one shape have cost. */
public record StatementUsage(
        @Schema(description = "The shape's, which is the same on every coordinator.", example = "9f3c0e1a5b7d2c44")
        String id,

        @Schema(
                description = "With `?` for each constant and parameter.",
                example = "SELECT * FROM orders WHERE tenant = ?")
        String statement,

        @Schema(description = "The one that logged in.", example = "howdah_user")
        String role,

        @JsonUnwrapped Usage usage) {

    public StatementUsage plus(StatementUsage other) {
        return new StatementUsage(id, statement, role, usage.plus(other.usage));
    }
}
