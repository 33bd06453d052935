package io.howdah.coordinator.frontend.rest.format;

import io.howdah.coordinator.result.ResultSink;
import java.util.List;

/** Writes results in one format. */
public sealed interface Encoder extends ResultSink permits JsonEncoder, CsvEncoder {
    /**
     * Ends a result that has begun with an error, given as problem JSON.
     *
     * @return false if the format has no way to say so
     */
    boolean fail(String problem);

    /** Has the result's end carry these, if the format has a place for them. */
    void report(List<StatementOutcome> outcomes);
}
