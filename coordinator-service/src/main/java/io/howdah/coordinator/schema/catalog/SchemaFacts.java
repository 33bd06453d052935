package io.howdah.coordinator.schema.catalog;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Answers about the schema at one version, kept so that each is asked for once. */
public final class SchemaFacts {
    final Map<String, Object> answers = new ConcurrentHashMap<>();

    /** Takes over what was learned while the version is known to have held. */
    public void addAll(SchemaFacts other) {
        answers.putAll(other.answers);
    }
}
