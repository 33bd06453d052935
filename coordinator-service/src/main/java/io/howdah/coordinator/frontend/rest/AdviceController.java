package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.cluster.admin.Advice;
import io.howdah.coordinator.cluster.admin.Advisor;
import io.howdah.coordinator.cluster.job.SystemWorkRunner;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.TABLES)
@RestController
final class AdviceController {
    private final SystemWorkRunner chores;

    AdviceController(SystemWorkRunner chores) {
        this.chores = chores;
    }

    @Operation(summary = "Propose a placement for each local table", description = "It changes nothing.")
    @GetMapping(path = "/v1/advice", produces = APPLICATION_JSON_VALUE)
    Advice advise(
            @Parameter(
                            description =
                                    "The tenant column's name, without quotes. By default, the one that most tables have.")
                    @RequestParam(required = false)
                    @Nullable
                    String key,
            HttpServletRequest request) {
        Require.knownParameters(request, List.of("key"));
        return chores.run(chore -> new Advisor(chore.transaction()).advise(key));
    }
}
