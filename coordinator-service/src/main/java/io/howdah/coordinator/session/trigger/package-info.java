/**
 * Fires the triggers, and applies the foreign keys, of the writes that servers make with theirs turned off. What must hold:
 *
 * <ul>
 *   <li>Events fire in PostgreSQL's order, when all of their statement's writes are done. A cascade's join the same queue.
 *   <li>A foreign key takes PostgreSQL's locks, and misses no row that a policy or an old snapshot hides.
 *   <li>A rollback undoes a deferred event, and makes one that has fired due again.
 * </ul>
 */
@NullMarked
package io.howdah.coordinator.session.trigger;

import org.jspecify.annotations.NullMarked;
