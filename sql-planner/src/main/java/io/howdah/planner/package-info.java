/**
 * Turns a tree into a plan, a value that is good for any parameters at one schema version. It starts at {@link
 * io.howdah.planner.Planner}, and knows PostgreSQL only through {@link io.howdah.planner.Catalog}.
 *
 * <p>A rule applies only where it is known to keep PostgreSQL's answer. What no rule covers is gathered to the catalog,
 * or refused.
 */
package io.howdah.planner;
