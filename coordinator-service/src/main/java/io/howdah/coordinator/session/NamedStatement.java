package io.howdah.coordinator.session;

import io.howdah.coordinator.execution.Description;
import io.howdah.sql.statement.TypedStatement;

/** A statement that was prepared, by PREPARE or by the protocol. Both share one set of names. */
public record NamedStatement(TypedStatement statement, Description description) {}
