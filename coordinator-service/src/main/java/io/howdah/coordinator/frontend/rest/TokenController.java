package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.session.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Locale;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class TokenController {
    record Token(
            @Schema(
                    allowableValues = {"admin", "query"},
                    example = "admin")
            String role) {}

    @Operation(summary = "Tell which token this is")
    @GetMapping(path = "/v1/token", produces = APPLICATION_JSON_VALUE)
    Token getToken(@AuthenticationPrincipal Role caller) {
        return new Token(caller.name().toLowerCase(Locale.ROOT));
    }
}
