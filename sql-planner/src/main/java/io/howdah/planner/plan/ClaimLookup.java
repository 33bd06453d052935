package io.howdah.planner.plan;

import java.util.List;

/**
 * Reads one claim of a global index. Its row has the distribution key of the row that holds the claim, and the claim's version.
 *
 * @param parts the indexed values
 * @param hash with the two below, the parameters for the claim's hash and for that row
 */
public record ClaimLookup(String index, List<RoutingKeys> parts, Plan.Stages query, int hash, int home, int version) {}
