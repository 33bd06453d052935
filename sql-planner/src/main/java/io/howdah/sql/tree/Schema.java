package io.howdah.sql.tree;

import java.util.Optional;

/** What the parser asks about the names in canonical SQL. A name without a schema is built in, or temporary. */
public interface Schema {
    /** @param rights as {@link Access} has them */
    Relation relation(String schema, String name, String rights);

    /** The canonical SQL of the query that a view stands for. */
    String definition(Relation view);

    Routine routine(String schema, String name);

    /** Whether every operator of this name that users defined is immutable. */
    boolean isImmutableOperator(String schema, String name);

    /** The function of the only operator of this name, if that is stepped and the only one of its own name. */
    Optional<Routine> steppedOperator(String schema, String name);

    /** Whether users have defined a cast to this type by a function that may read tables. */
    boolean hasMutableCastTo(String type);
}
