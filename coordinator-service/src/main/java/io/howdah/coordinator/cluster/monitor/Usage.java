package io.howdah.coordinator.cluster.monitor;

import com.google.common.collect.Comparators;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** What some statements have cost together. */
public record Usage(
        @Schema(example = "120") long calls,

        @Schema(description = "Those of the calls that failed.", example = "1")
        long errors,

        @Schema(example = "84.2") double totalMs,
        @Schema(example = "0.702") double meanMs,
        @Schema(example = "12.5") double maxMs,

        @Schema(description = "Returned or changed.", example = "360")
        long rows,

        @Schema(description = "Of the rows that workers and segments sent.", example = "20480")
        long bytesMoved,

        @Schema(description = "The calls by their kind of plan.", example = "{\"routed\": 120}")
        Map<String, Long> plans,

        @Schema(description = "When the counting began.") Instant since) {

    /** With the mean of these, and times in whole microseconds. */
    static Usage of(
            long calls,
            long errors,
            double totalMs,
            double maxMs,
            long rows,
            long bytesMoved,
            Map<String, Long> plans,
            Instant since) {
        return new Usage(
                calls,
                errors,
                rounded(totalMs),
                rounded(totalMs / Math.max(calls, 1)),
                rounded(maxMs),
                rows,
                bytesMoved,
                plans,
                since);
    }

    public Usage plus(Usage other) {
        Map<String, Long> allPlans = new TreeMap<>(plans);
        other.plans.forEach((kind, count) -> allPlans.merge(kind, count, Long::sum));
        return of(
                calls + other.calls,
                errors + other.errors,
                totalMs + other.totalMs,
                Math.max(maxMs, other.maxMs),
                rows + other.rows,
                bytesMoved + other.bytesMoved,
                allPlans,
                Comparators.min(since, other.since));
    }

    private static double rounded(double millis) {
        return Math.round(millis * 1000) / 1000.0;
    }
}
