package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.frontend.AccessTokens;
import io.howdah.coordinator.session.Role;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.BackendMessage.Authentication.Stage;
import io.howdah.pg.ClientEncoding;
import io.howdah.pg.FrontendMessage;
import io.howdah.pg.MessageWriter;
import io.howdah.pg.ScramVerifier;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Takes a client from its startup message to a role. The users are {@code admin} and {@code query}, with the tokens as passwords. */
@Component
final class WireLogin {
    static final int NEWEST_MINOR_VERSION = 2;

    private static final Map<String, Role> USERS = Map.of("admin", Role.ADMIN, "query", Role.QUERY);
    private static final Pattern OPTION = Pattern.compile("\\s*(?:-c\\s*|--)([^=\\s]+)=((?:\\\\.|[^\\\\\\s])*+)\\s*");

    private final SecureRandom random = new SecureRandom();
    private final Map<Role, ScramVerifier> verifiers = new EnumMap<>(Role.class);
    /** For a user that does not exist, whose login must look like any other. */
    private final ScramVerifier nobody;

    private final Supplier<Catalog> catalog;

    record Catalog(String database, String version, String encoding, String scramIterations, String user) {}

    WireLogin(AccessTokens tokens, Cluster cluster, @Value("${howdah.postgres.user-role}") String user) {
        byte[] salt = randomBytes();
        USERS.values().forEach(role -> verifiers.put(role, new ScramVerifier(tokens.of(role), salt)));
        nobody = new ScramVerifier(HexFormat.of().formatHex(randomBytes()), salt);
        String sql =
                "SELECT current_database(), current_setting('server_version'), current_setting('server_encoding'), current_setting('scram_iterations'), $1::text";
        catalog = Suppliers.memoize(() -> Row.as(Catalog.class, cluster.administer(Server.CATALOG, sql, user))
                .getFirst());
    }

    Catalog catalog() {
        return catalog.get();
    }

    Role authenticate(FrontendMessage.Startup startup, Inbox inbox, MessageWriter out) {
        Map<String, String> given = startup.parameters();
        List<String> unknown =
                given.keySet().stream().filter(name -> name.startsWith("_pq_.")).toList();
        if (startup.minorVersion() > NEWEST_MINOR_VERSION || !unknown.isEmpty()) {
            out.write(new BackendMessage.NegotiateVersion(
                    Math.min(startup.minorVersion(), NEWEST_MINOR_VERSION), unknown));
        }
        if (inbox.lacksTls()) {
            throw new SqlError("28000", "this coordinator takes only connections with TLS")
                    .withHint("Connect with sslmode=verify-full.");
        }
        String user = given.getOrDefault("user", "");
        Role role = USERS.get(user);
        ByteBuffer first = ask(Stage.SASL, ScramVerifier.MECHANISM + "\0\0", inbox, out);
        // The mechanism's name, and the length of the rest.
        int rest = ScramVerifier.MECHANISM.length() + 1 + Integer.BYTES;
        if (first.remaining() < rest
                || !UTF_8.decode(first.slice(0, rest - Integer.BYTES))
                        .toString()
                        .equals(ScramVerifier.MECHANISM + "\0")) {
            throw new SqlError(SqlState.PROTOCOL_VIOLATION, "client selected an invalid SASL authentication mechanism");
        }
        ScramVerifier.Exchange exchange = (role == null ? nobody : verifiers.getOrDefault(role, nobody))
                .begin(
                        ClientEncoding.UTF8.decode(first.position(rest)),
                        HexFormat.of().formatHex(randomBytes()));
        Optional<String> proof =
                exchange.finish(ClientEncoding.UTF8.decode(ask(Stage.SASL_CONTINUE, exchange.challenge(), inbox, out)));
        if (role == null || proof.isEmpty()) {
            throw new SqlError("28P01", "password authentication failed for user \"" + user + "\"");
        }
        out.write(new BackendMessage.Authentication(Stage.SASL_FINAL, proof.get()));
        out.write(new BackendMessage.Authentication(Stage.OK, ""));
        String database = given.getOrDefault("database", user);
        if (!database.equals(catalog().database)) {
            throw new SqlError("3D000", "database \"" + database + "\" does not exist")
                    .withHint("The cluster's database is \"" + catalog().database + "\".");
        }
        return role;
    }

    private static ByteBuffer ask(Stage stage, String data, Inbox inbox, MessageWriter out) {
        out.write(new BackendMessage.Authentication(stage, data));
        out.flush();
        if (inbox.next() instanceof FrontendMessage.LoginStep step) {
            return step.body();
        }
        throw new SqlError(SqlState.PROTOCOL_VIOLATION, "expected SASL response");
    }

    /** The settings that the client asks for, by their names in lower case. */
    static Map<String, String> settings(FrontendMessage.Startup startup) {
        Map<String, String> settings = new LinkedHashMap<>();
        String options = startup.parameters().getOrDefault("options", "").strip();
        for (Matcher option = OPTION.matcher(options);
                option.regionStart() < options.length();
                option.region(option.end(), options.length())) {
            if (!option.lookingAt()) {
                throw new SqlError(SqlState.SYNTAX_ERROR, "options must have the form -c name=value");
            }
            settings.put(
                    Ascii.toLowerCase(option.group(1).replace('-', '_')),
                    option.group(2).replaceAll("\\\\(.)", "$1"));
        }
        startup.parameters().forEach((name, value) -> settings.put(Ascii.toLowerCase(name), value));
        if (!settings.getOrDefault("replication", "off").matches("off|false|no|0")) {
            throw SqlError.unsupported(
                    "replication connections are not supported", "Connect to each PostgreSQL server.");
        }
        settings.keySet().removeIf(name -> name.matches("user|database|options|replication|_pq_[.].*"));
        return settings;
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        return bytes;
    }
}
