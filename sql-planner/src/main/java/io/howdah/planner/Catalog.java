package io.howdah.planner;

import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.GlobalKey;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Schema;
import io.howdah.sql.tree.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** What the planner asks PostgreSQL. It works out no type and estimates no row count itself. */
public interface Catalog extends Schema {
    List<Integer> workers();

    ForeignTable foreignTable(Relation table);

    /** Those that the table, or one of its partitions, is an end of. */
    AfterEvents.Keys foreignKeys(long root);

    AfterEvents.Checks checks(long root);

    /** Those of a hashed table that can find a row's worker. */
    GlobalKey.All globalKeys(long table);

    AfterEvents.Triggers triggers(long root);

    AfterEvents.Stepping stepping(long root);

    /** What those of the users' functions of this name use that see the calling statement's own writes. */
    AfterEvents.Tables usedByVolatile(Routine routine);

    /** Whether a user's function gives one value on any server, for the same arguments, role and custom settings. */
    boolean needsOnlySettings(Routine routine);

    /**
     * The canonical SQL of a query on the table, whose WHERE is what its policies ask of the rows that an operation finds.
     * It is empty if none applies to the role whose rights count.
     */
    Optional<String> policies(Relation table, Relation.Operation operation);

    /** For a stepped function that is the only one of its name. */
    Optional<OneKey> oneKey(Routine routine);

    /** Whether all of a hashed table's triggers for the operation use only rows with the key of their own row. */
    boolean triggersKeepToRow(long root, Relation.Operation operation);

    /** Whether the domain, or one that it is based on, has a NOT VALID constraint. */
    boolean hasUnvalidatedCheck(String domain);

    /** The types of a query's outputs; empty if one cannot be stored, as an anonymous record cannot. */
    Optional<List<ValueType>> types(Query query);

    /** The rows that one worker, or else the catalog, expects a query to give. */
    OptionalDouble rows(Query query, boolean onWorker);
}
