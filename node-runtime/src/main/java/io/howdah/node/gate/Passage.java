package io.howdah.node.gate;

import io.howdah.model.Footprint;
import io.howdah.rpc.Pass;

/**
 * A transaction's way through one worker's gate.
 *
 * @param arbiter the worker whose gate it passes last, or 0 for this one
 * @param prepared whether it is prepared here, and so may show elsewhere first
 * @param inParts whether it commits here on several connections, and so not at one moment
 */
public record Passage(String transaction, Footprint changes, int arbiter, boolean prepared, boolean inParts) {
    public static Passage of(String transaction, Pass pass) {
        return new Passage(
                transaction,
                Footprint.of(pass.getChanges()),
                pass.getArbiter(),
                pass.getPrepared(),
                pass.getLanes() > 1);
    }

    /** For a transaction that an earlier run of the worker prepared. It may have passed, and changed anything. */
    public static Passage unknown(String transaction) {
        return new Passage(transaction, Footprint.EVERYTHING, 0, true, false);
    }
}
