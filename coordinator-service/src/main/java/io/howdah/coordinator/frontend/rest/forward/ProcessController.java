package io.howdah.coordinator.frontend.rest.forward;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.google.common.io.BaseEncoding;
import io.howdah.coordinator.cluster.monitor.SessionDirectory.Signal;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.ClientProcesses;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Answers another coordinator's {@link ProcessClient}, for this one's sessions. A token can do no more here than in SQL. */
@Hidden
@RestController
@RequestMapping(ProcessController.PATH)
final class ProcessController {
    static final String PATH = "/v1/sessions/processes";
    static final String KEY = "Howdah-Cancel-Key";

    private final ClientProcesses processes;

    record Listing(List<SessionStatus> items) {}

    ProcessController(ClientProcesses processes) {
        this.processes = processes;
    }

    @GetMapping(produces = APPLICATION_JSON_VALUE)
    Listing list(@AuthenticationPrincipal Caller caller, @RequestHeader(Vouching.ROLE) Optional<Long> role) {
        return new Listing(processes.list(Vouching.callerOf(caller, role)));
    }

    @PostMapping("/{pid}/signals/{signal}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void signal(
            @PathVariable int pid,
            @PathVariable Signal signal,
            @AuthenticationPrincipal Caller caller,
            @RequestHeader(Vouching.ROLE) Optional<Long> role) {
        processes.signal(pid, signal, Vouching.callerOf(caller, role)).join();
    }

    @PostMapping("/{pid}/cancel-requests")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void cancel(@PathVariable int pid, @RequestHeader(KEY) String key) {
        if (BaseEncoding.base16().canDecode(key)) {
            processes.cancel(pid, BaseEncoding.base16().decode(key));
        }
    }
}
