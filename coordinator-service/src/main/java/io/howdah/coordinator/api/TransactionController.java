package io.howdah.coordinator.api;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.transaction.TransactionReport;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class TransactionController {
    private final TransactionReport report;

    TransactionController(TransactionReport report) {
        this.report = report;
    }

    @Schema(name = "Transaction")
    record TransactionView(
            String id,
            TransactionReport.State state,
            Instant startedAt,

            @Schema(description = "Where it is open, waiting or prepared.", example = "[\"worker-1\"]")
            List<String> servers,

            @Schema(description = "The transactions whose locks it waits for.")
            List<String> waitingFor) {}

    @Operation(
            summary = "List the transactions",
            description =
                    "Those open on this coordinator, and any coordinator's that wait on a worker or are in doubt.")
    @GetMapping(path = "/v1/transactions", produces = APPLICATION_JSON_VALUE)
    Items<TransactionView> listTransactions() {
        return new Items<>(report.read().stream()
                .map(entry -> new TransactionView(
                        entry.id(),
                        entry.state(),
                        entry.startedAt(),
                        List.copyOf(entry.servers()),
                        List.copyOf(entry.waitingFor())))
                .toList());
    }
}
