/**
 * The doors through which clients come. A door reads requests and writes results, and leaves the meaning of SQL to the
 * session.
 *
 * <p>No other package knows HTTP, and no door sends the rows of a write before it has committed.
 */
package io.howdah.coordinator.frontend;
