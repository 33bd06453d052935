package io.howdah.node;

import org.jspecify.annotations.Nullable;

/**
 * How to reach one PostgreSQL server.
 *
 * @param userRole runs users' SQL, and owns only their objects
 * @param systemRole owns Howdah's metadata
 */
public record PostgresAccess(
        String url, String userRole, String userPassword, String systemRole, String systemPassword) {
    public PostgresAccess {
        require(url, "url");
        require(userPassword, "user-password");
        require(systemPassword, "system-password");
    }

    private static void require(@Nullable String value, String name) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException("howdah.postgres." + name + " is not set");
        }
    }

    @Override
    public String toString() {
        return "PostgresAccess[" + userRole + ", " + systemRole + "]";
    }
}
