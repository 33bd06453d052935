package io.howdah.planner.plan;

import io.howdah.sql.tree.Fact;
import io.howdah.sql.tree.Template;
import org.jspecify.annotations.Nullable;

/**
 * A fact to collect before a statement runs.
 *
 * @param parameter the one that takes it
 * @param only a query for the one subject that the statement names; null if it may ask for any
 */
public record Measurement(
        int parameter, Fact fact, @Nullable Template only) {}
