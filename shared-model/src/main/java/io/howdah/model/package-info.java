/**
 * The values that all services share: placements, hashes, row batches and errors. Stored rows depend on the hashes, so
 * those never change.
 */
package io.howdah.model;
