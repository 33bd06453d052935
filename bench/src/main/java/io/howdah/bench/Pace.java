package io.howdah.bench;

import java.time.Duration;

/**
 * @param rounds how many times each workload is timed
 * @param round how long many clients run for, each time
 * @param warmUp how long Howdah alone first runs a group of workloads, for its JVMs to compile
 */
record Pace(int rounds, Duration round, Duration warmUp) {
    static final int CLIENTS = 8;

    interface Step {
        void run() throws Exception;
    }

    /** Repeats a round, not one long run, since a JVM compiles anew when sessions first come and go. */
    void warmUp(Step step) throws Exception {
        long start = System.nanoTime();
        while (System.nanoTime() - start < warmUp.toNanos()) {
            step.run();
        }
    }
}
