package io.howdah.coordinator.frontend.rest.forward;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.cluster.monitor.StatementMonitor;
import io.howdah.coordinator.cluster.monitor.UsageLedger;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.ClusterUsage;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.Optional;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Gives another coordinator this one's part of the statistics. It has the API's own paths, and so their rules of access. */
@Hidden
@RestController
@RequestMapping(headers = CoordinatorClient.FORWARDED, produces = APPLICATION_JSON_VALUE)
final class UsagePartController {
    static final String STATEMENTS = "/v1/statements";
    static final String TOTALS = "/v1/statements/totals";
    static final String TENANTS = "/v1/tenants";

    private final ClusterUsage usage;
    private final UsageLedger ledger;
    private final StatementMonitor monitor;

    record Part(List<?> items) {}

    UsagePartController(ClusterUsage usage, UsageLedger ledger, StatementMonitor monitor) {
        this.usage = usage;
        this.ledger = ledger;
        this.monitor = monitor;
    }

    @GetMapping(STATEMENTS)
    Part statements(@AuthenticationPrincipal Caller sender, @RequestHeader(Vouching.ROLE) Optional<Long> role) {
        return new Part(usage.ownStatements(Vouching.callerOf(sender, role)));
    }

    @GetMapping(TENANTS)
    Part keys() {
        return new Part(ledger.keys());
    }

    @GetMapping(TOTALS)
    Part totals() {
        return new Part(List.of(monitor.totals()));
    }

    @DeleteMapping(STATEMENTS)
    Part forgetStatements() {
        ledger.forgetStatements();
        return new Part(List.of());
    }

    @DeleteMapping(TENANTS)
    Part forgetKeys() {
        ledger.forgetKeys();
        return new Part(List.of());
    }
}
