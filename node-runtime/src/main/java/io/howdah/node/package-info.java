/**
 * Runs a coordinator's commands on one PostgreSQL, a worker's or the catalog. A {@code lease} holds a {@code
 * connection} for one transaction, {@code exchange} moves rows between servers, and {@code gate} orders commits.
 *
 * <p>Users' SQL never runs as the system role, and a lease whose stream breaks rolls back.
 */
package io.howdah.node;
