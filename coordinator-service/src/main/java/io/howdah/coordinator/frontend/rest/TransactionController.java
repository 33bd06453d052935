package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.google.common.collect.Comparators;
import io.howdah.coordinator.cluster.job.JobRunner;
import io.howdah.coordinator.cluster.job.JobStep;
import io.howdah.coordinator.cluster.monitor.SessionDirectory;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.frontend.rest.forward.OtherCoordinators;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.ClientProcesses;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.lock.TransactionReport;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.CLUSTER)
@RestController
final class TransactionController {
    private final TransactionReport report;
    private final OtherCoordinators others;
    private final ClientProcesses processes;
    private final JobRunner jobs;

    TransactionController(
            TransactionReport report, OtherCoordinators others, ClientProcesses processes, JobRunner jobs) {
        this.others = others;
        this.report = report;
        this.processes = processes;
        this.jobs = jobs;
    }

    @Schema(name = "Transaction")
    record TransactionView(
            String id,
            TransactionReport.State state,
            Instant startedAt,

            @Schema(description = "Where it is open, waiting or prepared.", example = "[\"worker-1\"]")
            List<String> servers,

            @Schema(
                    description =
                            "The ids of the transactions whose locks it waits for, and words for any other holder.")
            List<String> waitingFor,

            @Schema(description = "Its session's process id. Absent unless it is a client's.", example = "8388612")
            @Nullable
            Integer pid,

            @Schema(example = "howdah_user") @Nullable String role,
            @Schema(example = "psql") @Nullable String application,

            @Schema(
                    description = "Its session's state. Absent, like `sql`, if the token may not see that session.",
                    example = "idle in transaction")
            @Nullable
            String activity,

            @Schema(
                    description = "The start of its current or last statement.",
                    example = "UPDATE orders SET paid = true")
            @Nullable
            String sql,

            @Schema(description = "The job that it is a step of.", example = "7") @Nullable
            String job) {

        static TransactionView of(
                String id, TransactionReport.Entry entry, @Nullable SessionStatus session, @Nullable String job) {
            Map<String, String> columns = session == null ? Map.of() : session.columns();
            return new TransactionView(
                    id,
                    entry.state(),
                    entry.startedAt(),
                    List.copyOf(entry.servers()),
                    List.copyOf(entry.waitingFor()),
                    session == null ? null : session.pid(),
                    columns.get("usename"),
                    columns.get("application_name"),
                    columns.get("state"),
                    session != null && session.showsAll() ? columns.get("query") : null,
                    job);
        }

        /** Every coordinator sees the waits on workers, and the gravest view says the most. Only one knows whose it is. */
        TransactionView merge(TransactionView other) {
            TransactionView gravest = Comparators.max(
                    this,
                    other,
                    Comparator.comparing(TransactionView::state).thenComparingInt(view -> view.waitingFor.size()));
            TransactionView owners = pid != null || job != null ? this : other;
            return new TransactionView(
                    id,
                    gravest.state,
                    startedAt,
                    gravest.servers,
                    gravest.waitingFor,
                    owners.pid,
                    owners.role,
                    owners.application,
                    owners.activity,
                    owners.sql,
                    owners.job);
        }
    }

    @Operation(
            summary = "List the transactions",
            description = "Those of all coordinators that are open, wait or are in doubt. The oldest comes first.")
    @GetMapping(path = "/v1/transactions", produces = APPLICATION_JSON_VALUE)
    Items<TransactionView> listTransactions(@AuthenticationPrincipal Caller caller, HttpServletRequest request) {
        return new Items<>(Stream.concat(own(caller).stream(), others.items(request, TransactionView.class).stream())
                .collect(Collectors.toMap(TransactionView::id, view -> view, TransactionView::merge))
                .values()
                .stream()
                .sorted(Comparator.comparing(TransactionView::startedAt))
                .toList());
    }

    @Operation(
            summary = "End a transaction",
            description =
                    "It is rolled back, and its session ends with SQLSTATE 57P01, as with `pg_terminate_backend`.")
    @DeleteMapping("/v1/transactions/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void endTransaction(@PathVariable String id, @AuthenticationPrincipal Caller caller) {
        SessionDirectory sessions = processes.directory(caller);
        SessionStatus holder = sessions.list().stream()
                .filter(session -> id.equals(session.transaction()))
                .findAny()
                .orElseThrow(() -> notAClients(id, sessions));
        SessionDirectory.awaitDelivery(sessions.signal(holder.pid(), SessionDirectory.Signal.TERMINATE));
    }

    private RuntimeException notAClients(String id, SessionDirectory sessions) {
        if (Transactions.isYielding(id)) {
            return new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "the transaction is Howdah's own")
                    .withHint("If it is a step of a job, cancel the job.");
        }
        if (report.read(sessions).stream()
                .anyMatch(entry -> entry.id().equals(id) && entry.state() == TransactionReport.State.IN_DOUBT)) {
            return new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "the transaction is in doubt, and may have committed")
                    .withHint("It is finished by itself once all of its servers answer.");
        }
        return new Refusal(
                HttpStatus.NOT_FOUND, new SqlError(SqlState.UNDEFINED_OBJECT, "no client has such a transaction open"));
    }

    private List<TransactionView> own(Caller caller) {
        List<TransactionReport.Entry> entries = report.read(processes.directory(caller));
        Map<String, SessionStatus> sessions = new HashMap<>();
        for (SessionStatus session : processes.list(caller)) {
            if (session.transaction() != null) {
                sessions.put(session.transaction(), session);
            }
        }
        List<TransactionView> views = new ArrayList<>();
        Map<String, String> jobIds = new HashMap<>();
        for (JobStep step : jobs.steps()) {
            jobIds.put(step.transaction(), step.job());
            if (step.blocked() != null) {
                views.add(TransactionView.of(step.transaction(), step.blocked(), null, step.job()));
            }
        }
        entries.forEach(entry ->
                views.add(TransactionView.of(entry.id(), entry, sessions.get(entry.id()), jobIds.get(entry.id()))));
        return views;
    }
}
