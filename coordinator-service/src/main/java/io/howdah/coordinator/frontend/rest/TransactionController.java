package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.rest.forward.OtherCoordinators;
import io.howdah.coordinator.transaction.lock.TransactionReport;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class TransactionController {
    private final TransactionReport report;
    private final OtherCoordinators others;

    TransactionController(TransactionReport report, OtherCoordinators others) {
        this.others = others;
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
            description = "Those of all coordinators that are open, wait or are in doubt. The oldest comes first.")
    @GetMapping(path = "/v1/transactions", produces = APPLICATION_JSON_VALUE)
    Items<TransactionView> listTransactions(HttpServletRequest request) {
        Stream<TransactionView> own = report.read().stream()
                .map(entry -> new TransactionView(
                        entry.id(),
                        entry.state(),
                        entry.startedAt(),
                        List.copyOf(entry.servers()),
                        List.copyOf(entry.waitingFor())));
        // Every coordinator sees the waits on workers, and the gravest view of a transaction says the most.
        Comparator<TransactionView> gravity = Comparator.comparing(TransactionView::state)
                .thenComparingInt(view -> view.waitingFor().size());
        return new Items<>(Stream.concat(own, others.items(request, TransactionView.class).stream())
                .collect(Collectors.toMap(TransactionView::id, view -> view, BinaryOperator.maxBy(gravity)))
                .values()
                .stream()
                .sorted(Comparator.comparing(TransactionView::startedAt))
                .toList());
    }
}
