package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.RoleTokens;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class TokenController {
    private final RoleTokens tokens;

    TokenController(RoleTokens tokens) {
        this.tokens = tokens;
    }

    record Token(
            @Schema(
                    allowableValues = {"admin", "query", "role"},
                    example = "admin")
            String role,

            @Schema(
                    description = "The role that it stands for, if it is neither the admin nor the query token.",
                    example = "app")
            @Nullable
            String name) {}

    record NewRoleToken(
            @Schema(example = "app", requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
            String role,

            @Schema(description = "What it is for.", example = "billing service") @Nullable
            String note) {}

    record RoleToken(
            @Schema(example = "1") long id,
            @Schema(example = "app") String role,
            @Schema(example = "billing service") String note,
            Instant issuedAt,

            @Schema(description = "Only in the reply that issues it.", example = "howdah_5f0c") @Nullable
            String token) {
        static RoleToken of(RoleTokens.Known known, @Nullable String token) {
            return new RoleToken(
                    known.id(),
                    known.role(),
                    known.note(),
                    OffsetDateTime.parse(known.issuedAt()).toInstant(),
                    token);
        }
    }

    @Operation(summary = "Tell which token this is")
    @GetMapping(path = "/v1/token", produces = APPLICATION_JSON_VALUE)
    Token getToken(@AuthenticationPrincipal Caller caller) {
        return new Token(
                caller.kind().name().toLowerCase(Locale.ROOT),
                caller.kind() == Caller.Kind.ROLE ? caller.account().role() : null);
    }

    @Operation(summary = "Issue a token that stands for a role", description = "Needs the admin token.")
    @PostMapping(path = "/v1/tokens", consumes = APPLICATION_JSON_VALUE, produces = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    RoleToken issueToken(@RequestBody NewRoleToken wanted) {
        RoleTokens.Issued issued =
                tokens.issue(Require.field("role", wanted.role()), Objects.requireNonNullElse(wanted.note(), ""));
        return RoleToken.of(issued.known(), issued.token());
    }

    @Operation(summary = "List the roles' tokens", description = "Needs the admin token.")
    @GetMapping(path = "/v1/tokens", produces = APPLICATION_JSON_VALUE)
    Items<RoleToken> listTokens() {
        return new Items<>(
                tokens.list().stream().map(known -> RoleToken.of(known, null)).toList());
    }

    @Operation(
            summary = "Revoke a role's token",
            description = "Other coordinators refuse it within a second. Needs the admin token.")
    @DeleteMapping("/v1/tokens/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeToken(@PathVariable long id) {
        if (!tokens.revoke(id)) {
            throw new Refusal(
                    HttpStatus.NOT_FOUND, new SqlError(SqlState.UNDEFINED_OBJECT, "token " + id + " does not exist"));
        }
    }
}
