package io.howdah.coordinator.cluster.monitor;

import io.howdah.sql.lexer.Tokens;

/**
 * The statement that the client sent, for statistics. Howdah may run others in its place, such as a cursor's for a portal.
 *
 * @param resumes whether this is more work for a call that is already counted
 */
public record CountedAs(Tokens statement, boolean resumes) {
    public static CountedAs callOf(Tokens statement) {
        return new CountedAs(statement, false);
    }
}
