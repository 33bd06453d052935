package io.howdah.coordinator.session;

import io.howdah.coordinator.session.cursor.Cursors;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.time.Instant;

/**
 * A DECLARE statement, which PostgreSQL is left to check.
 *
 * @param head its text before the query
 */
record Declaration(String name, boolean binary, boolean scrolls, boolean holdable, String head, Portal query) {
    Cursors.Listed listed(String sql) {
        return new Cursors.Listed(name, sql, holdable, binary, scrolls, Instant.now());
    }

    static Declaration parse(Portal statement) {
        Tokens tokens = statement.tokens();
        Words words = new Words(tokens, 1);
        String name = words.name();
        int cursor = tokens.find(2, tokens.size(), "cursor");
        words.moveTo(cursor);
        words.expect("cursor");
        boolean holdable = words.accept("with", "hold");
        if (!holdable) {
            words.accept("without", "hold");
        }
        words.expect("for");
        int query = words.position();
        boolean locks = tokens.isAny(tokens.find(query, tokens.size(), "for") + 1, "update", "share", "no", "key");
        return new Declaration(
                name,
                tokens.find(2, cursor, "binary") < cursor,
                !locks && tokens.find(2, cursor, "no") == cursor,
                holdable,
                tokens.text(0, query),
                statement.from(query));
    }
}
