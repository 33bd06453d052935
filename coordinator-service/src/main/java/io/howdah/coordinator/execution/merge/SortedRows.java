package io.howdah.coordinator.execution.merge;

import io.howdah.coordinator.execution.stage.RowStream;
import io.howdah.model.RowBatch;

/** A merge of sorted streams. */
interface SortedRows extends RowStream {
    /** How many of these rows, which are in this merge's order, have the first one's keys. That one counts too. */
    int ties(RowBatch rows);
}
