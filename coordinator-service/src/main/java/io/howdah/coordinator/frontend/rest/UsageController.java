package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.google.common.collect.ImmutableMap;
import io.howdah.coordinator.cluster.monitor.Gathered;
import io.howdah.coordinator.cluster.monitor.StatementTotals;
import io.howdah.coordinator.cluster.monitor.StatementUsage;
import io.howdah.coordinator.cluster.monitor.Usage;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.ClusterUsage;
import io.howdah.coordinator.session.TenantUsage;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class UsageController {
    private static final String SORT = "The figure whose largest values come first.";
    private static final Map<String, ToDoubleFunction<Usage>> FIGURES = ImmutableMap.of(
            "time", Usage::totalMs,
            "calls", usage -> (double) usage.calls(),
            "mean", Usage::meanMs,
            "max", Usage::maxMs,
            "rows", usage -> (double) usage.rows(),
            "bytes", usage -> (double) usage.bytesMoved(),
            "errors", usage -> (double) usage.errors());

    private final ClusterUsage usage;

    UsageController(ClusterUsage usage) {
        this.usage = usage;
    }

    record Ranking(
            @Parameter(
                    description = SORT,
                    schema =
                            @Schema(
                                    defaultValue = "time",
                                    allowableValues = {"time", "calls", "mean", "max", "rows", "bytes", "errors"}))
            @Nullable
            String sort,

            @Parameter(
                    description = "How many to list.",
                    schema = @Schema(type = "integer", defaultValue = "100", minimum = "1"))
            @Nullable
            Integer limit) {

        <T> Gathered<T> top(HttpServletRequest request, Supplier<Gathered<T>> source, Function<T, Usage> usageOf) {
            Require.knownParameters(request, List.of("sort", "limit"));
            ToDoubleFunction<Usage> figure = FIGURES.get(Objects.requireNonNullElse(sort, "time"));
            if (figure == null) {
                throw new SqlError(SqlState.PROTOCOL_VIOLATION, "cannot sort by \"" + sort + "\"")
                        .withHint("The figures are " + FIGURES.keySet() + ".");
            }
            if (limit != null && limit < 1) {
                throw new SqlError(SqlState.PROTOCOL_VIOLATION, "the limit must be at least 1");
            }
            Gathered<T> all = source.get();
            return new Gathered<>(
                    all.items().stream()
                            .sorted(Comparator.comparing(
                                    usageOf, Comparator.comparingDouble(figure).reversed()))
                            .limit(Objects.requireNonNullElse(limit, 100))
                            .toList(),
                    all.missingCoordinators());
        }
    }

    @Schema(name = "StatementTotals")
    record TotalsView(
            Instant at,

            @Schema(
                    description =
                            "Changes when a coordinator comes, goes or restarts. Compare only totals of one epoch.")
            String epoch,

            @Schema(example = "10500") long calls,
            @Schema(example = "3") long errors,
            @Schema(example = "9120.5") double totalMs,
            @Schema(description = "A cumulative histogram.") List<LatencyBucket> latency,

            @Schema(description = "How many coordinators did not answer, and are left out.", example = "0")
            int missingCoordinators) {}

    record LatencyBucket(
            @Schema(example = "2.5") double upToMs,
            @Schema(example = "9000") long calls) {}

    @Operation(
            summary = "List the costliest statements",
            description =
                    "By shape and role, summed over all coordinators. Any token but the admin's sees only its own.")
    @GetMapping(path = "/v1/statements", produces = APPLICATION_JSON_VALUE)
    Gathered<StatementUsage> listStatements(
            @ParameterObject Ranking ranking, @AuthenticationPrincipal Caller caller, HttpServletRequest request) {
        return ranking.top(request, () -> usage.statements(caller), StatementUsage::usage);
    }

    @Operation(summary = "Reset the statements' statistics", description = "On all coordinators.")
    @DeleteMapping("/v1/statements")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resetStatements() {
        usage.forgetStatements();
    }

    @Operation(
            summary = "Count all statements",
            description =
                    "Since the coordinators started, whatever was reset. The difference of two answers gives throughput and latency.")
    @GetMapping(path = "/v1/statements/totals", produces = APPLICATION_JSON_VALUE)
    TotalsView getStatementTotals() {
        Gathered<StatementTotals> parts = usage.totals();
        StatementTotals sum =
                parts.items().stream().reduce(StatementTotals::plus).orElseThrow();
        return new TotalsView(
                Instant.now(),
                HexFormat.of().toHexDigits(sum.epoch()),
                sum.calls(),
                sum.errors(),
                sum.totalMs(),
                sum.latency().entrySet().stream()
                        .map(bucket -> new LatencyBucket(bucket.getKey() / 1e6, bucket.getValue()))
                        .toList(),
                parts.missingCoordinators());
    }

    @Operation(
            summary = "List the busiest keys",
            description =
                    "What the statements for one value of a distribution key have cost, over all coordinators. It needs the admin token.")
    @GetMapping(path = "/v1/tenants", produces = APPLICATION_JSON_VALUE)
    Gathered<TenantUsage> listTenants(@ParameterObject Ranking ranking, HttpServletRequest request) {
        return ranking.top(request, usage::tenants, TenantUsage::usage);
    }

    @Operation(summary = "Reset the keys' statistics", description = "On all coordinators.")
    @DeleteMapping("/v1/tenants")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resetTenants() {
        usage.forgetTenants();
    }
}
