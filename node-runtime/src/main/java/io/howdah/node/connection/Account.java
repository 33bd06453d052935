package io.howdah.node.connection;

/**
 * A role that connections log in as.
 *
 * @param id tells it from an earlier role with its name
 */
public record Account(String role, long id) {
    /** The one that a pool was made for. */
    public static final Account OWN = new Account("", 0);
}
