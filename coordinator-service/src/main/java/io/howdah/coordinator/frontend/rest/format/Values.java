package io.howdah.coordinator.frontend.rest.format;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How a result's values are written in JSON. */
public enum Values {
    /** As JSON's own booleans, numbers, arrays and objects, where nothing is lost. */
    @JsonProperty("json")
    JSON,
    /** All as PostgreSQL's text. */
    @JsonProperty("text")
    TEXT
}
