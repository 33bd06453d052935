/**
 * The doors through which clients come: {@code rest} and {@code wire}, PostgreSQL's own protocol. A door reads requests
 * and writes results, and leaves the meaning of SQL to the session.
 *
 * <p>No other package knows HTTP, and no door says that a transaction has succeeded before its commit.
 */
package io.howdah.coordinator.frontend;
