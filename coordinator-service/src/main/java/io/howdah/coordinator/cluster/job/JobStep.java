package io.howdah.coordinator.cluster.job;

import io.howdah.coordinator.transaction.lock.TransactionReport;
import org.jspecify.annotations.Nullable;

/**
 * What a running job is trying to do.
 *
 * @param transaction the id of its latest try, which may have ended
 * @param blocked the wait for which its tries keep failing
 */
public record JobStep(String job, String transaction, TransactionReport.@Nullable Entry blocked) {}
