/**
 * Reads the schema from the catalog, and keeps it the same on every server: DDL, placements, constraints, copies of
 * reference tables and foreign tables.
 *
 * <p>DDL runs on the catalog first, in the user's transaction. A table is sealed wherever it has no rows, and a
 * constraint that no one server can enforce is refused.
 */
package io.howdah.coordinator.schema;
