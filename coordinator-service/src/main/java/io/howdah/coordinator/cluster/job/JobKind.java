package io.howdah.coordinator.cluster.job;

/**
 * One kind of job. {@link #run} may be cut off anywhere and called again, so it does whatever is still to do.
 *
 * @param <R> its request, which the catalog stores as JSON
 */
public interface JobKind<R> {
    String name();

    /** What its progress counts. */
    String unit();

    Class<R> requestType();

    void run(R request, JobRun run);
}
