package io.howdah.planner.plan;

import io.howdah.sql.tree.ClusterFigure;
import io.howdah.sql.tree.Template;
import org.jspecify.annotations.Nullable;

/**
 * A figure to collect from the servers before a statement runs.
 *
 * @param parameter the one that takes the figure of each subject, as {@code howdah.figure} reads them
 * @param only a query for the one subject that the statement names; null if it may ask for any
 */
public record Measurement(
        int parameter, ClusterFigure figure, @Nullable Template only) {}
