package io.howdah.coordinator.frontend;

import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.Logins;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Tells who shows a token: one of the two in the settings, or one that stands for a role. */
@Component
public final class BearerTokens {
    private static final String BEARER = "Bearer ";

    private final AccessTokens fixed;
    private final Logins logins;

    BearerTokens(AccessTokens fixed, Logins logins) {
        this.fixed = fixed;
        this.logins = logins;
    }

    public Optional<Caller> callerOf(@Nullable String header) {
        if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return Optional.empty();
        }
        String token = header.substring(BEARER.length()).strip();
        return fixed.callerOf(token).or(() -> logins.ofToken(token));
    }
}
