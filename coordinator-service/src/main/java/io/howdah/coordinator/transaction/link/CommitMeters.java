package io.howdah.coordinator.transaction.link;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Component;

/** What commits and the gate cost. A two-phase commit's time includes its wait for the gate and its hold on it. */
@Component
public final class CommitMeters {
    final Timer onePhase;
    final Timer twoPhase;
    final Gate readers;
    final Gate committers;

    record Gate(Timer waits, Timer holds) {}

    CommitMeters(MeterRegistry registry) {
        onePhase = registry.timer("howdah.commit.duration", "phases", "1");
        twoPhase = registry.timer("howdah.commit.duration", "phases", "2");
        readers = gate(registry, "reader");
        committers = gate(registry, "committer");
    }

    private static Gate gate(MeterRegistry registry, String role) {
        return new Gate(
                registry.timer("howdah.gate.wait", "role", role), registry.timer("howdah.gate.hold", "role", role));
    }

    /** Records the time since a reading of {@link System#nanoTime}. */
    static void since(long start, Timer timer) {
        timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
    }
}
