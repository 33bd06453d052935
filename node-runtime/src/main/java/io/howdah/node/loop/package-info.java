/**
 * The threads that do a service's network work, and the virtual threads that they carry.
 *
 * <p>A switch between threads costs more than all the rest of a short statement. So a loop that has read a message
 * runs the virtual thread that waited for it, until that waits again. Code is written as if it blocked. What must hold:
 *
 * <ul>
 *   <li>A loop's own code never waits for a virtual thread, and never runs while one is queued behind it.
 *   <li>A thread that meets much data calls {@link io.howdah.node.loop.Loops#stepAside}, so that it delays nobody.
 * </ul>
 */
@NullMarked
package io.howdah.node.loop;

import org.jspecify.annotations.NullMarked;
