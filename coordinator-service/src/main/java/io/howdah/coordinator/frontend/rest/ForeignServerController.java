package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.schema.foreign.ForeignServers;
import io.howdah.coordinator.schema.foreign.OptionList;
import io.howdah.coordinator.schema.foreign.UserMappings;
import io.howdah.coordinator.schema.foreign.UserMappings.Mapping;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.PasswordCipher;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.FOREIGN)
@RestController
@RequestMapping(path = "/v1/foreign-servers", produces = APPLICATION_JSON_VALUE)
final class ForeignServerController {
    private final ForeignCalls calls;
    private final PasswordCipher passwords;

    ForeignServerController(ForeignCalls calls, PasswordCipher passwords) {
        this.calls = calls;
        this.passwords = passwords;
    }

    @Schema(
            requiredProperties = {"name", "host", "user"},
            example = """
                    {"name": "east", "host": "db.east.example.com", "dbname": "shop", "user": "reader", "password": "secret"}""")
    record NewForeignServer(
            @Schema(example = "east") @Nullable String name,

            @Schema(example = "db.east.example.com") @Nullable
            String host,

            @Schema(defaultValue = "5432") @Nullable Integer port,

            @Schema(description = "The user's name, if left out.") @Nullable
            String dbname,

            @Schema(defaultValue = "prefer") @Nullable String sslmode,

            @Schema(description = "In seconds.", defaultValue = "10") @Nullable
            Integer connectTimeout,

            @Schema(description = "The seconds that it may send nothing for; 0 for no limit.", defaultValue = "300")
            @Nullable
            Integer readTimeout,

            @Nullable String user,

            @Schema(format = "password", accessMode = Schema.AccessMode.WRITE_ONLY) @Nullable
            String password) {

        @Override
        public String toString() {
            return "NewForeignServer[" + name + "]";
        }
    }

    @Schema(description = "An option that is not set is left out.")
    record ForeignServer(
            @Schema(example = "east") String name,

            @Schema(example = "db.east.example.com") @Nullable
            String host,

            @Schema(example = "5432") @Nullable Integer port,
            @Schema(example = "shop") @Nullable String dbname,
            @Schema(example = "verify-full") @Nullable String sslmode,
            @Schema(example = "10") @Nullable Integer connectTimeout,
            @Schema(example = "60") @Nullable Integer readTimeout,
            @Schema(example = "reader") @Nullable String user) {

        static ForeignServer of(ForeignServers.Definition server) {
            Map<String, String> options = server.options();
            return new ForeignServer(
                    server.name(),
                    options.get("host"),
                    number(options.get("port")),
                    options.get("dbname"),
                    options.get("sslmode"),
                    number(options.get("connect_timeout")),
                    number(options.get("read_timeout")),
                    server.user());
        }

        private static @Nullable Integer number(@Nullable String text) {
            return text == null ? null : Integer.valueOf(text);
        }
    }

    @Operation(summary = "List the foreign servers")
    @GetMapping
    Items<ForeignServer> listForeignServers() {
        return new Items<>(calls.run(transaction -> new ForeignServers(transaction).list()).stream()
                .map(ForeignServer::of)
                .toList());
    }

    @Operation(
            summary = "Define a foreign server and its login",
            description =
                    "The login is the admin and query tokens'. Nothing connects to it yet. Needs the admin token.")
    @PostMapping(consumes = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    ForeignServer createForeignServer(@RequestBody NewForeignServer server) {
        String name = Require.field("name", server.name());
        OptionList options = OptionList.NONE
                .and("host", Require.field("host", server.host()))
                .and("port", server.port())
                .and("dbname", server.dbname())
                .and("sslmode", server.sslmode())
                .and("connect_timeout", server.connectTimeout())
                .and("read_timeout", server.readTimeout());
        OptionList login = OptionList.NONE
                .and("user", Require.field("user", server.user()))
                .and("password", server.password());
        return calls.run(transaction -> {
            ForeignServers servers = new ForeignServers(transaction);
            servers.create(name, options, false);
            new UserMappings(transaction, passwords).create(ofTokens(name, transaction), login, false);
            return servers.list().stream()
                    .filter(each -> each.name().equals(name))
                    .map(ForeignServer::of)
                    .findFirst()
                    .orElseThrow();
        });
    }

    @Operation(summary = "Drop a foreign server and its login", description = "Needs the admin token.")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void dropForeignServer(
            @Parameter(example = "east") @PathVariable String name,
            @Parameter(
                            description =
                                    "Also drops its segments, roles' user mappings, and the foreign tables that were created on it.")
                    @RequestParam(defaultValue = "false")
                    boolean cascade) {
        calls.runOnExisting(transaction -> {
            UserMappings mappings = new UserMappings(transaction, passwords);
            mappings.drop(ofTokens(name, transaction), true);
            mappings.drop(new Mapping(name, UserMappings.PUBLIC), true);
            new ForeignServers(transaction).drop(name, false, cascade);
            return true;
        });
    }

    private static Mapping ofTokens(String server, Transaction transaction) {
        return new Mapping(server, transaction.links().session().tokensRole());
    }
}
