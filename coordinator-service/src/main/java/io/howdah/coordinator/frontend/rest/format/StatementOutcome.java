package io.howdah.coordinator.frontend.rest.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(description = "What has become of one statement by the end of its call.")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StatementOutcome(
        @Schema(description = "Its first 200 characters.") String sql,

        @Schema(description = "Absent unless it ran to its end.") @Nullable
        String commandTag,

        State state,
        List<Notice> notices) {

    public enum State {
        @JsonProperty("committed")
        COMMITTED,
        @JsonProperty("rolled-back")
        ROLLED_BACK,
        /** Its transaction is still open. */
        @JsonProperty("uncommitted")
        UNCOMMITTED,
        @JsonProperty("failed")
        FAILED,
        /** A server was lost during its commit. */
        @JsonProperty("unknown")
        UNKNOWN
    }
}
