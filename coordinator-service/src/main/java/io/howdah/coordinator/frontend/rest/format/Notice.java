package io.howdah.coordinator.frontend.rest.format;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.howdah.coordinator.result.ServerNotice;
import io.swagger.v3.oas.annotations.media.Schema;

/** A notice or a warning, as the API shows it. */
@Schema(requiredProperties = {"severity", "sqlState", "message"})
public record Notice(
        @Schema(description = "Such as NOTICE or WARNING.") String severity,
        String sqlState,
        String message,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String detail,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String hint) {

    public static Notice of(ServerNotice notice) {
        var said = notice.fields();
        return new Notice(notice.severity(), said.sqlState(), said.message(), said.detail(), said.hint());
    }
}
