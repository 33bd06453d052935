// Turns the cluster's running totals into rates and percentiles over time.

export const SPAN_MILLIS = 5 * 60_000;
/** A longer step, as when the page was not shown, would pass its mean off as what happened all along. */
const LONGEST_STEP_MILLIS = 15_000;

export class Samples {
  #last = null;
  /** Each has its time `at`. One with nothing else is a gap, and one for an idle step has no latencies. */
  points = [];

  /** @param totals a reply of `statements/totals` */
  add(totals) {
    const at = Date.parse(totals.at);
    const before = this.#last;
    const millis = before ? at - Date.parse(before.at) : Infinity;
    if (millis > 0) {
      const comparable = millis <= LONGEST_STEP_MILLIS && before.epoch === totals.epoch;
      this.#last = totals;
      this.points = [...this.points.filter((point) => point.at >= at - SPAN_MILLIS), { at, ...(comparable && step(before, totals, millis)) }];
    }
  }
}

function step(before, after, millis) {
  const calls = after.calls - before.calls;
  const buckets = after.latency.map(({ upToMs, calls: within }, i) => ({ upToMs, calls: within - before.latency[i].calls }));
  return {
    calls: 1000 * calls / millis,
    errors: 1000 * (after.errors - before.errors) / millis,
    ...(calls > 0 && {
      mean: (after.totalMs - before.totalMs) / calls,
      median: percentile(buckets, 0.5 * calls),
      p99: percentile(buckets, 0.99 * calls),
    }),
  };
}

/** As Prometheus does, this takes the calls of a bucket to be spread evenly over it. */
function percentile(buckets, rank) {
  const index = buckets.findIndex(({ calls }) => calls >= rank);
  if (index < 0) {
    return buckets.at(-1).upToMs;
  }
  const [low, high] = [buckets[index - 1] ?? { upToMs: 0, calls: 0 }, buckets[index]];
  return low.upToMs + (high.upToMs - low.upToMs) * (rank - low.calls) / (high.calls - low.calls);
}
