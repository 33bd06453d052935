package io.howdah.coordinator.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Lists;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Script;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;

/** Splits scripts into statements and classifies them. A short one that comes again is not read again. */
public final class ParseCache {
    private static final int LONGEST_SCRIPT = 4_000;
    private static final long MOST_CHARACTERS = 1_000_000;

    private final Cache<String, List<Parsed>> scripts = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .weigher((String sql, List<Parsed> statements) -> 100 * statements.size() + sql.length())
            .executor(Runnable::run)
            .build();

    /** @param offset where it starts in its script, in chars */
    public record Parsed(TypedStatement statement, int offset) {
        /** Gives one of its errors the place in the script. */
        public SqlError placed(SqlError error, String script) {
            int position = error.fields().position();
            return position == 0 ? error : error.withPosition(position + script.codePointCount(0, offset));
        }
    }

    List<Parsed> parse(String sql) {
        List<Parsed> known = scripts.getIfPresent(sql);
        if (known != null) {
            return known;
        }
        // Of a long script, only the statement that is running has its tokens in memory.
        List<Parsed> lazy = Lists.transform(
                Script.split(sql), part -> new Parsed(Classifier.classify(new Tokens(part.sql())), part.offset()));
        if (sql.length() > LONGEST_SCRIPT) {
            return lazy;
        }
        List<Parsed> all = List.copyOf(lazy);
        // Other kinds seldom come again, and may hold a password.
        if (all.stream()
                .allMatch(each ->
                        each.statement instanceof DataStatement || each.statement instanceof TypedStatement.Control)) {
            scripts.put(sql, all);
        }
        return all;
    }
}
