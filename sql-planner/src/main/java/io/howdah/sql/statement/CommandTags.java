package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import io.howdah.sql.lexer.Tokens;
import java.util.Map;
import java.util.Set;

/** Names a statement as PostgreSQL does when it has completed. */
public final class CommandTags {
    private static final Set<String> COUNTED = Set.of("SELECT", "UPDATE", "DELETE", "MERGE", "FETCH", "MOVE", "COPY");
    private static final Map<String, String> SYNONYMS = Map.of(
            "ANALYSE",
            "ANALYZE",
            "END",
            "COMMIT",
            "ABORT",
            "ROLLBACK",
            "START",
            "START TRANSACTION",
            "TRUNCATE",
            "TRUNCATE TABLE",
            "LOCK",
            "LOCK TABLE",
            "REFRESH",
            "REFRESH MATERIALIZED VIEW",
            "DECLARE",
            "DECLARE CURSOR",
            "CLOSE",
            "CLOSE CURSOR");

    private CommandTags() {}

    /** With the count of rows, if this kind has one. */
    public static String complete(String tag, long count) {
        return tag.equals("INSERT") ? "INSERT 0 " + count : COUNTED.contains(tag) ? tag + " " + count : tag;
    }

    static String of(TypedStatement statement) {
        Tokens tokens = statement.tokens();
        String verb = words(tokens, 0, 1);
        verb = SYNONYMS.getOrDefault(verb, verb);
        return switch (statement) {
            case DataStatement data -> mainVerb(tokens);
            case TypedStatement.Ddl ddl when Classifier.startsQuery(tokens, 0) -> "SELECT";
            case TypedStatement.Ddl ddl
            when ddl.kind() == DdlKind.ROLE && !tokens.contains("on") ->
                verb + (tokens.is(1, "owned") ? " OWNED" : " ROLE");
            case TypedStatement.Foreign foreign when tokens.is(0, "import") -> "IMPORT FOREIGN SCHEMA";
            case TypedStatement.Discard discard -> words(tokens, 0, 2).replace("TEMPORARY", "TEMP");
            default -> {
                boolean all = tokens.isAny(0, "close", "deallocate") && tokens.is(tokens.size() - 1, "all");
                yield tokens.isAny(0, "create", "alter", "drop", "add")
                        ? definition(verb, tokens)
                        : tokens.matches(0, "set", "constraints") ? "SET CONSTRAINTS" : all ? verb + " ALL" : verb;
            }
        };
    }

    private static String mainVerb(Tokens tokens) {
        for (int i = 0; i < tokens.size(); i = tokens.skip(i)) {
            // A WITH query, or a column of its CYCLE clause, may have such a name.
            if (Classifier.startsQuery(tokens, i)
                    && !tokens.isAny(i, "with", "(")
                    && !tokens.isAny(i - 1, "with", "recursive", ",", "set", "using", "by", "cycle", "for", "key")) {
                return tokens.isAny(i, "select", "values", "table") ? "SELECT" : words(tokens, i, 1);
            }
        }
        return "SELECT";
    }

    private static String definition(String verb, Tokens tokens) {
        int kind = tokens.is(2, "privileges") ? 1 : Classifier.objectKind(tokens);
        int as = tokens.find(kind, tokens.size(), "as");
        if (tokens.is(0, "create") && tokens.isAny(kind, "table", "materialized") && as < tokens.size()) {
            boolean empty = tokens.matches(tokens.size() - 3, "with", "no", "data");
            return !empty ? "SELECT" : tokens.is(kind, "table") ? "CREATE TABLE AS" : "CREATE MATERIALIZED VIEW";
        }
        boolean twoWords = tokens.isAny(kind, "materialized", "foreign", "default", "large")
                || tokens.matches(kind, "user", "mapping")
                || (tokens.is(kind, "operator") && tokens.isAny(kind + 1, "class", "family"));
        return verb + " " + words(tokens, kind, tokens.is(kind, "text") ? 3 : twoWords ? 2 : 1);
    }

    private static String words(Tokens tokens, int from, int count) {
        String word = Ascii.toUpperCase(tokens.text(from));
        return count == 1 ? word : word + " " + words(tokens, from + 1, count - 1);
    }
}
