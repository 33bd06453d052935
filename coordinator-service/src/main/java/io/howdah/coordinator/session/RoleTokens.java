package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import org.springframework.stereotype.Component;

/** Issues and revokes the tokens that stand for roles. Only their hashes are stored. */
@Component
public final class RoleTokens {
    private static final String SHOWN = "id, pg_get_userbyid(role), note, to_json(issued_at) #>> '{}'";

    private final SecureRandom random = new SecureRandom();
    private final Cluster cluster;
    private final Logins logins;

    public record Known(long id, String role, String note, String issuedAt) {}

    public record Issued(Known known, String token) {}

    RoleTokens(Cluster cluster, Logins logins) {
        this.cluster = cluster;
        this.logins = logins;
    }

    public Issued issue(String name, String note) {
        Logins.Role role = logins.named(name)
                .orElseThrow(() -> new SqlError(SqlState.UNDEFINED_OBJECT, "role \"" + name + "\" does not exist"));
        if (!role.canLogIn()) {
            throw new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "role \"" + name + "\" is not permitted to log in")
                    .withHint("Give it LOGIN. It needs no password.");
        }
        byte[] secret = new byte[32];
        random.nextBytes(secret);
        String token = Logins.TOKEN_PREFIX + HexFormat.of().formatHex(secret);
        return new Issued(
                query(
                                "INSERT INTO howdah.role_token (role, digest, note) VALUES ($1, $2, $3) RETURNING "
                                        + SHOWN,
                                Long.toString(role.oid()),
                                Logins.digest(token),
                                note)
                        .getFirst(),
                token);
    }

    public List<Known> list() {
        return query("SELECT " + SHOWN + " FROM howdah.role_token ORDER BY id");
    }

    /** Returns false if there is none. */
    public boolean revoke(long id) {
        boolean found = !query("DELETE FROM howdah.role_token WHERE id = $1 RETURNING " + SHOWN, Long.toString(id))
                .isEmpty();
        logins.forgetTokens();
        return found;
    }

    private List<Known> query(String sql, String... parameters) {
        return Row.as(Known.class, cluster.administer(Server.CATALOG, sql, parameters));
    }
}
