/**
 * One transaction over many servers. {@code Transaction} is its life, {@code link} talks to the servers, {@code commit}
 * is the protocol that ends it, and {@code lock} has the locks that span servers.
 *
 * <p>A transaction is on every server or on none, and commits have one order for every reader. Generated gRPC types do
 * not leave {@code link} and {@code commit}.
 */
package io.howdah.coordinator.transaction;
