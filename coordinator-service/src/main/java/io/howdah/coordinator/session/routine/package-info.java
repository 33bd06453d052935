/**
 * Steps through the functions, procedures and DO blocks that need more than the catalog has. Their control flow runs
 * here, and each statement and expression goes down the session's ordinary path. What must hold:
 *
 * <ul>
 *   <li>A value is PostgreSQL's text for it. PostgreSQL evaluates and converts, and tells names of variables from others.
 *   <li>A handler is a savepoint, and catches only what one PostgreSQL could have raised.
 *   <li>A STABLE function reads at the snapshots of the statement that called it.
 * </ul>
 */
@NullMarked
package io.howdah.coordinator.session.routine;

import org.jspecify.annotations.NullMarked;
