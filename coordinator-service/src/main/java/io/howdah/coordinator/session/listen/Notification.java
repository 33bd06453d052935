package io.howdah.coordinator.session.listen;

/** @param process the sender's id, as clients know it */
public record Notification(int process, String channel, String payload) {}
