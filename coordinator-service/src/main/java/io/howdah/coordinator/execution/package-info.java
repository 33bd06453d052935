/**
 * Finds a statement's plan and runs it: locks, snapshots, stages, and the merge of the last one's rows.
 *
 * <p>A plan is checked against the schema version before it changes anything. All of a statement's reads show the same
 * commits. Every planned statement and every load goes through {@code write.WritePath}.
 */
package io.howdah.coordinator.execution;
