package io.howdah.cli.client;

import io.howdah.cli.os.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** A job that a coordinator has accepted. */
public final class RemoteJob {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(1);

    private final ApiClient api;
    private JsonNode job;

    public RemoteJob(ApiClient api, JsonNode job) {
        this.api = api;
        this.job = job;
    }

    public String id() {
        return job.required("id").asString();
    }

    /** What it found or did, as last seen; a missing node until it ends. */
    public JsonNode result() {
        return job.path("result");
    }

    /** Waits for it to succeed, and returns its result. A job outlives its coordinator, so a restart is waited for. */
    public JsonNode await(Consumer<JsonNode> progress) {
        Instant answered = Instant.now();
        while (!job.has("finishedAt")) {
            progress.accept(job.path("progress"));
            LockSupport.parkNanos(POLL.toNanos());
            try {
                job = api.get("/v1/jobs/" + id());
                answered = Instant.now();
            } catch (Failure | ApiError e) {
                if ((e instanceof ApiError refusal && refusal.status() < 500)
                        || Instant.now().isAfter(answered.plus(LONGEST_OUTAGE))) {
                    throw e;
                }
            }
        }
        return switch (job.required("state").asString()) {
            case "succeeded" -> result();
            case "failed" -> throw new ApiError(200, job.required("error"));
            default -> throw new Failure("job " + id() + " was cancelled");
        };
    }
}
