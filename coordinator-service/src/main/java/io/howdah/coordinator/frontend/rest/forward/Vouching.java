package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.coordinator.frontend.AccessTokens;
import io.howdah.coordinator.session.Caller;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** Asks another coordinator with a caller's rights. A role may have shown only a password, so the admin token vouches for it. */
@Component
final class Vouching {
    static final String ROLE = "Howdah-Role";

    private final CoordinatorClient client;
    private final AccessTokens tokens;

    Vouching(CoordinatorClient client, AccessTokens tokens) {
        this.client = client;
        this.tokens = tokens;
    }

    HttpUriRequestBase request(String method, String address, String path, Caller caller) {
        HttpUriRequestBase request = client.request(method, address, path);
        boolean isRole = caller.kind() == Caller.Kind.ROLE;
        request.addHeader(HttpHeaders.AUTHORIZATION, "Bearer " + tokens.of(isRole ? Caller.ADMIN : caller));
        if (isRole) {
            request.addHeader(ROLE, caller.account().id());
        }
        return request;
    }

    /** Whose rights such a request has. */
    static Caller callerOf(Caller sender, Optional<Long> role) {
        return role.filter(oid -> sender.equals(Caller.ADMIN))
                .map(Caller::ofRole)
                .orElse(sender);
    }
}
