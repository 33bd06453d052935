package io.howdah.coordinator.session;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Whether a session is between BEGIN and COMMIT. */
public enum BlockState {
    @JsonProperty("none")
    NONE,
    @JsonProperty("open")
    OPEN,
    @JsonProperty("failed")
    FAILED
}
