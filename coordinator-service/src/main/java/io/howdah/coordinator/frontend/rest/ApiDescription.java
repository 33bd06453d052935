package io.howdah.coordinator.frontend.rest;

import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.util.List;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** What the OpenAPI description says beyond each call's own annotations. */
@Configuration(proxyBeanMethods = false)
class ApiDescription {
    static final String SQL = "SQL";
    static final String CLUSTER = "Cluster";
    static final String FOREIGN = "Foreign segments";
    static final String TABLES = "Tables and shards";
    static final String JOBS = "Jobs";
    static final String ESTIMATE =
            "Estimated from a sample of live rows. Indexes are not counted. Absent if a table is locked or its server is down.";
    static final String SESSION = "The id of the session to run in.";
    static final String TIMEOUT = "Cancels the call after this many milliseconds.";

    @Bean
    OpenAPI description() {
        SpringDocUtils.getConfig().replaceWithClass(JsonArgument.class, Object.class);
        SecurityScheme token = new SecurityScheme()
                .type(SecurityScheme.Type.HTTP)
                .scheme("bearer")
                .description("The admin token or the query token. `howdah token` prints a local cluster's.");
        return new OpenAPI()
                .info(new Info()
                        .title("Howdah")
                        .version("1")
                        .description("Many PostgreSQL servers that answer as one database."))
                .servers(List.of(new Server().url("/")))
                .components(new Components().addSecuritySchemes("token", token))
                .addSecurityItem(new SecurityRequirement().addList("token"));
    }

    @Bean
    OperationCustomizer problems() {
        MediaType problem = new MediaType().schema(new Schema<>().$ref("Problem"));
        return (operation, method) -> {
            operation
                    .getResponses()
                    .addApiResponse(
                            "default",
                            new ApiResponse()
                                    .description("An error.")
                                    .content(new Content().addMediaType("application/problem+json", problem)));
            return operation;
        };
    }
}
