package io.howdah.coordinator.frontend.rest;

import java.util.List;

/** A list as the API sends it. */
record Items<T>(List<T> items) {}
