package io.howdah.coordinator.session;

import io.howdah.node.connection.Account;
import java.util.Map;

/**
 * Who is calling: the holder of one of the two tokens, or one of the users' roles.
 *
 * @param connectionLimit how many sessions a role may have; -1 for any number
 * @param settings those that a role's sessions start with
 */
public record Caller(Kind kind, Account account, int connectionLimit, Map<String, String> settings) {
    public static final Caller ADMIN = new Caller(Kind.ADMIN, Account.OWN, -1, Map.of());
    public static final Caller QUERY = new Caller(Kind.QUERY, Account.OWN, -1, Map.of());

    public enum Kind {
        ADMIN,
        QUERY,
        ROLE
    }

    /** One that can only be compared with others. */
    public static Caller ofRole(long oid) {
        return new Caller(Kind.ROLE, new Account("", oid), -1, Map.of());
    }

    /** Whether this caller may see and use the sessions and queries of {@code owner}. */
    boolean covers(Caller owner) {
        return covers(owner.id());
    }

    boolean covers(long ownerId) {
        return kind == Kind.ADMIN || id() == ownerId;
    }

    /** Tells callers apart. A role's is its OID. */
    long id() {
        return switch (kind) {
            case ADMIN -> -1;
            case QUERY -> -2;
            case ROLE -> account.id();
        };
    }
}
