package io.howdah.coordinator.planner;

import io.howdah.coordinator.sql.ForeignTable;
import io.howdah.coordinator.sql.Query;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.sql.Schema;
import io.howdah.coordinator.sql.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** What the planner asks PostgreSQL. It works out no type and estimates no row count itself. */
public interface Catalog extends Schema {
    List<Integer> workers();

    ForeignTable foreignTable(Relation table);

    /** The types of a query's outputs; empty if one cannot be stored, as an anonymous record cannot. */
    Optional<List<ValueType>> types(Query query);

    /** The rows that one worker, or else the catalog, expects a query to give. */
    OptionalDouble rows(Query query, boolean onWorker);
}
