package io.howdah.sql.tree;

/** What a {@link StandIn} needs, and the catalog cannot find out while it runs the statement. It comes as a parameter. */
public sealed interface Fact permits ClusterFigure, Fact.Of {
    /** The parameter's. */
    default String type() {
        return this == Of.PROCESS ? "integer" : "jsonb";
    }

    enum Of implements Fact {
        /** The session's process id. */
        PROCESS,
        /** Those that the session listens to. */
        CHANNELS,
        /** The clients' sessions on all coordinators, and what they wait for. */
        SESSIONS,
        /** The same, with their locks on the workers. */
        LOCKS,
        /** The session's own prepared statements. */
        PREPARED,
        /** Its cursors that are not on the catalog. */
        CURSORS,
        /** What statements have cost on all coordinators, by their shapes. */
        STATEMENTS,
        /** The same by their keys. */
        TENANTS,
        /** The materialized views' own queries. Their subject is a view. */
        DEFINITIONS
    }
}
