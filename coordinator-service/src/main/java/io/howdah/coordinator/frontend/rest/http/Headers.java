package io.howdah.coordinator.frontend.rest.http;

/** The API's own reply headers. */
public final class Headers {
    public static final String QUERY_ID = "Howdah-Query-Id";

    private Headers() {}
}
