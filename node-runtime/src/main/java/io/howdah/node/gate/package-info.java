/**
 * The commit gate, by which each worker keeps commits in one order for every reader. Every statement and commit on a
 * shard goes through its worker, so the gate lives in memory.
 *
 * <p>A transaction <i>passes</i> the gate of each worker that it has changed before it is decided anywhere, and
 * <i>leaves</i> when it has committed there. The worker that it passes last is its <i>arbiter</i>. What must hold:
 *
 * <ul>
 *   <li>A statement first waits for the prepared transactions that have passed and that changed what it may read,
 *       since they may have committed elsewhere.
 *   <li>A statement that is already running cannot be made to wait. So two commits that it could see are never both
 *       inside, unless PostgreSQL alone decides their order.
 *   <li>Nothing passes while a statement has a <i>hold</i>, to take snapshots on several servers.
 *   <li>A transaction that has passed waits for no lock, and only for the gates of workers with lower ids. A holder
 *       waits only for older holders, and for transactions that have passed their arbiter.
 * </ul>
 */
package io.howdah.node.gate;
