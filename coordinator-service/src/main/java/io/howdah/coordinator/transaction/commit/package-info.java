/**
 * The coordinator's half of the commit protocol: committing on several servers, and taking snapshots on several at one
 * moment. The workers' half is {@link io.howdah.node.gate}, which says what must hold.
 *
 * <p>This code has no threads, clocks or connections of its own, only a {@link
 * io.howdah.coordinator.transaction.commit.Messenger}. So its test tries every order in which messages can arrive.
 */
package io.howdah.coordinator.transaction.commit;
