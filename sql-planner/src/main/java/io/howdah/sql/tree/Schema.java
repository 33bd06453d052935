package io.howdah.sql.tree;

/** What the parser asks about the names in canonical SQL. A name without a schema is built in, or temporary. */
public interface Schema {
    Relation relation(String schema, String name);

    /** The canonical SQL of the query that a view stands for. */
    String definition(Relation view);

    Routine routine(String schema, String name);

    /** Whether every operator of this name that users defined is immutable. */
    boolean isImmutableOperator(String schema, String name);

    /** Whether users have defined a cast to this type by a function that may read tables. */
    boolean hasMutableCastTo(String type);
}
