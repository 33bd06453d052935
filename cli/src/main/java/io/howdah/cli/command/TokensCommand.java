package io.howdah.cli.command;

import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "tokens", description = "List the tokens that stand for roles, or issue or revoke one.")
public final class TokensCommand {
    private static final String PATH = "/v1/tokens";

    @Command(description = "List the roles' tokens, without their values.")
    void list(@Mixin CoordinatorOptions on) throws IOException {
        Listing.print(on.api().get(PATH).path("items"), "id", "role", "note", "issuedAt");
    }

    @Command(description = "Print a new token for a role that has LOGIN. It cannot be shown again.")
    void issue(
            @Parameters(paramLabel = "ROLE") String role,
            @Option(names = "--note", paramLabel = "TEXT", defaultValue = "", description = "What it is for.")
                    String note,
            @Mixin CoordinatorOptions on)
            throws IOException {
        JsonNode issued = on.api().post(PATH, Map.of("role", role, "note", note));
        System.out.println(issued.required("token").asString());
    }

    @Command(description = "Revoke a token by its id in the list.")
    void revoke(@Parameters(paramLabel = "ID") long id, @Mixin CoordinatorOptions on) throws IOException {
        on.api().delete(PATH + "/" + id);
    }
}
