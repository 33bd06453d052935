package io.howdah.coordinator.api;

import java.util.List;

/** A list as the API sends it. */
record Items<T>(List<T> items) {}
