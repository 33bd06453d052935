/**
 * The servers, and the work that changes them. {@code membership} and {@code monitor} are below every transaction; the
 * other packages run transactions of their own.
 *
 * <p>A change of workers or shards commits together with a new schema version. Such work gives way to users' locks, and
 * resumes after a crash.
 */
package io.howdah.coordinator.cluster;
