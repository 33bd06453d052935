package io.howdah.coordinator.frontend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.session.Caller;
import java.security.MessageDigest;
import java.util.Optional;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/** The two tokens of the coordinators' settings. There are no defaults. */
@ConfigurationProperties("howdah.tokens")
public final class AccessTokens {

    private final byte[] admin;
    private final byte[] query;

    AccessTokens(@DefaultValue("") String admin, @DefaultValue("") String query) {
        Assert.hasText(admin, "howdah.tokens.admin is not set");
        Assert.hasText(query, "howdah.tokens.query is not set");
        Assert.isTrue(!admin.equals(query), "howdah.tokens.admin and howdah.tokens.query must differ");
        this.admin = admin.strip().getBytes(UTF_8);
        this.query = query.strip().getBytes(UTF_8);
    }

    /** For a login that shows no token, but only that it knows one. */
    public String of(Caller caller) {
        return new String(caller.equals(Caller.ADMIN) ? admin : query, UTF_8);
    }

    /** Takes a time that depends only on the length of what was shown. */
    Optional<Caller> callerOf(String shown) {
        byte[] bytes = shown.getBytes(UTF_8);
        boolean isAdmin = MessageDigest.isEqual(bytes, admin);
        boolean isQuery = MessageDigest.isEqual(bytes, query);
        return isAdmin ? Optional.of(Caller.ADMIN) : isQuery ? Optional.of(Caller.QUERY) : Optional.empty();
    }
}
