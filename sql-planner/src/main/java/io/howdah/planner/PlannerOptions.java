package io.howdah.planner;

import java.util.Set;

/**
 * What a plan depends on besides the statement and the schema.
 *
 * @param parameters how many the statement has
 * @param shardLocalInserts whether INSERT ... SELECT may form its groups and windows shard by shard
 * @param forced whether to take each optional step, even where the estimates say that it will not pay
 * @param hasVolatileFunctions whether users have defined any, as a trigger, default or check might call
 * @param authors the roles whose code the statement itself calls, with an empty name for code that no other role can trust
 */
public record PlannerOptions(
        int parameters,
        boolean sortedMerge,
        boolean shardLocalInserts,
        boolean forced,
        boolean hasVolatileFunctions,
        Caller caller,
        Set<String> authors) {
    /** What runs the statement. */
    public enum Caller {
        CLIENT,
        /** A cursor, which must know where its rows are. */
        CURSOR,
        /** A stepped trigger, whose depth no server knows. */
        TRIGGER,
        /** The action of a foreign key, whose events join those of the statement that set it off. */
        FOREIGN_KEY
    }
}
