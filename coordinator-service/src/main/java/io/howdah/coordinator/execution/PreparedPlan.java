package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.planner.plan.Plan;
import java.util.List;

/**
 * A statement that is ready to run, for one schema version.
 *
 * @param parameters the types of the statement's own parameters
 */
public record PreparedPlan(
        Plan plan, long schemaVersion, List<ResultColumn> columns, List<ResultTypes.Type> parameters) {}
