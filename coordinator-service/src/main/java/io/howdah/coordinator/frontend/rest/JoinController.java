package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.cluster.admin.Workers;
import io.howdah.coordinator.cluster.membership.Membership;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.model.SqlError;
import io.howdah.node.exchange.Peers;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Where a worker registers itself. It has the cluster's secret, and no token. */
@Hidden
@RestController
final class JoinController {
    private final Workers workers;
    private final Peers peers;

    JoinController(Workers workers, Peers peers) {
        this.workers = workers;
        this.peers = peers;
    }

    /** 200 for a member, 202 while a job makes it one, and 410 if it is to ask no more. */
    @PostMapping("/internal/join")
    ResponseEntity<Void> join(@RequestParam String name, @RequestParam String address, HttpServletRequest request) {
        if (!peers.isSecret(request.getHeader(Peers.JOIN_SECRET))) {
            throw new Refusal(
                    HttpStatus.FORBIDDEN,
                    new SqlError("28000", "the cluster's secret is missing or wrong")
                            .withHint("Every service must have the same howdah.secret."));
        }
        try {
            boolean joining =
                    workers.add(name, address, Membership.Sponsor.WORKER).isPresent();
            return ResponseEntity.status(joining ? HttpStatus.ACCEPTED : HttpStatus.OK)
                    .build();
        } catch (SqlError e) {
            throw e.is(Membership.WAS_REMOVED) ? new Refusal(HttpStatus.GONE, e) : e;
        }
    }
}
