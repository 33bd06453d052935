package io.howdah.node.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import org.postgresql.util.PasswordUtil;

/**
 * The passwords with which Howdah logs in as the users' roles. They follow from the system role's, so no client knows one, and
 * all coordinators agree on them.
 */
public final class RolePasswords {
    /** More would protect a guessable password, and these are not. */
    private static final int ITERATIONS = 1;

    private final ConnectionPool system;
    private final HashFunction keyed;

    public RolePasswords(ConnectionPool system, String systemPassword) {
        this.system = system;
        this.keyed = Hashing.hmacSha256(systemPassword.getBytes(UTF_8));
    }

    String of(String role) {
        return keyed.hashString(role, UTF_8).toString();
    }

    /** Gives the server a role's password, which it lacks if the role or the system's password is new. */
    synchronized void set(String role) {
        String verifier = PasswordUtil.encodeScramSha256(of(role).toCharArray(), ITERATIONS, role.getBytes(UTF_8));
        try (Backend backend = system.borrow()) {
            backend.rows("SELECT howdah.set_password($1, $2)", role, verifier);
        } catch (SqlError e) {
            // Another coordinator may just have done the same.
            if (!e.is(SqlState.INTERNAL_ERROR)) {
                throw e;
            }
        }
    }
}
