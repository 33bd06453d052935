/**
 * What users' functions, triggers, policies and checks may reach, and the settings that they change.
 *
 * <p>{@link io.howdah.coordinator.routine.RoutineFacts} errs on the side of too much: code runs on a worker only if it
 * is known to be right there.
 */
package io.howdah.coordinator.routine;
