package io.howdah.model;

import java.io.Serializable;
import java.util.Map;

/**
 * All that an error says. A text that it lacks is empty.
 *
 * @param position the place in the user's statement, counted in characters from 1; or 0
 * @param node the server that failed
 * @param further fields that Howdah only passes on, by their letters in PostgreSQL's protocol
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
        String node,
        Map<Character, String> further)
        implements Serializable {
    /** The schema, the data type, the internal position and query, and the file, line and routine. */
    public static final String FURTHER = "sdpqFLR";
}
