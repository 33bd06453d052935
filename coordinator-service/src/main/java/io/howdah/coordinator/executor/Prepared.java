package io.howdah.coordinator.executor;

import io.howdah.coordinator.catalog.ResultTypes;
import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.result.ResultColumn;
import java.util.List;

/**
 * A statement that is ready to run, for one schema version.
 *
 * @param parameters the types of the statement's own parameters
 */
public record Prepared(Plan plan, long schemaVersion, List<ResultColumn> columns, List<ResultTypes.Type> parameters) {}
