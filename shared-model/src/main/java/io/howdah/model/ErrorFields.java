package io.howdah.model;

import java.io.Serializable;

/**
 * All that an error says. A text that it lacks is empty.
 *
 * @param position the place in the user's statement, counted in characters from 1; or 0
 * @param node the server that failed
 */
public record ErrorFields(
        String sqlState,
        String message,
        String detail,
        String hint,
        int position,
        String constraint,
        String table,
        String column,
        String context,
        String node)
        implements Serializable {}
