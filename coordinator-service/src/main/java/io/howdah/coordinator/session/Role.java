package io.howdah.coordinator.session;

/** Who is calling, by the token that they showed. */
public enum Role {
    ADMIN,
    QUERY;

    /** Whether this caller may see and use the sessions and queries of {@code owner}. */
    boolean covers(Role owner) {
        return this == ADMIN || this == owner;
    }
}
