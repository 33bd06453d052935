package io.howdah.coordinator.query;

import io.howdah.model.Quote;
import io.howdah.sql.TokenKind;
import io.howdah.sql.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Respells the uses of a join's {@code USING (k) AS j}, whose alias PostgreSQL never prints back. */
final class UsingAliases {
    /** @param block the bracket that opens the query that has the join, or -1 */
    private record Alias(List<String> columns, int block) {}

    /** The text for the tokens up to {@code end}. */
    record Replacement(String sql, int end) {}

    private final Tokens tokens;
    private final Map<String, List<Alias>> aliases = new HashMap<>();
    private final int[] blocks;

    UsingAliases(Tokens tokens) {
        this.tokens = tokens;
        this.blocks = new int[tokens.contains("using", "(") ? tokens.size() : 0];
        Deque<Integer> outer = new ArrayDeque<>();
        for (int i = 0, block = -1; i < blocks.length; i++) {
            if (tokens.is(i, "(")) {
                outer.push(block);
                block = tokens.isAny(i + 1, "select", "with", "values") ? i : block;
            } else if (tokens.is(i, ")") && !outer.isEmpty()) {
                block = outer.pop();
            }
            blocks[i] = block;
            int as = tokens.matches(i, "using", "(") ? tokens.skip(i + 1) : -1;
            if (tokens.is(as, "as") && tokens.isName(as + 1) && tokens.isName(i + 2) && tokens.isAny(i + 3, ",", ")")) {
                List<String> columns = tokens.split(i + 2, as - 1).stream()
                        .map(column -> tokens.name(column.from()))
                        .toList();
                aliases.computeIfAbsent(tokens.name(as + 1), name -> new ArrayList<>())
                        .add(new Alias(columns, block));
            }
        }
    }

    /** Null if the token does not start such a use. */
    @Nullable
    Replacement at(int i) {
        Alias alias = aliases.isEmpty() || !tokens.isName(i) || tokens.isAny(i - 1, ".", "as") ? null : inScope(i);
        if (alias == null) {
            return null;
        }
        boolean star = tokens.matches(i - 1, "(", tokens.text(i), ".", "*", ")") && !tokens.is(i - 2, "row");
        if (star || (!tokens.isAny(i + 1, ".", "(") && !alias.columns.contains(tokens.name(i)) && isOperand(i))) {
            // It would be printed as ROW(k), whose fields have no names.
            return new Replacement(marked(i, tokens.text(i)), i + (star ? 3 : 1));
        }
        boolean column = tokens.is(i + 1, ".") && tokens.isName(i + 2) && alias.columns.contains(tokens.name(i + 2));
        // It would be printed as a bare k, which a subquery may have too.
        return column && blocks[i] != alias.block ? new Replacement(marked(i, tokens.text(i, i + 3)), i + 3) : null;
    }

    /** Under CASE, a value keeps its name as an output. */
    private String marked(int alias, String value) {
        return "CASE WHEN howdah.is_alias(%s) THEN NULL ELSE %s END"
                .formatted(Quote.literal(tokens.name(alias)), value);
    }

    /** As against the name of a table, or an alias without AS. */
    private boolean isOperand(int i) {
        return tokens.isAny(i - 1, "(", ",", "select", "distinct", "by", "where", "and", "or", "then", "else", "when")
                || tokens.kind(i - 1) == TokenKind.OPERATOR;
    }

    private @Nullable Alias inScope(int i) {
        return aliases.getOrDefault(tokens.name(i), List.of()).stream()
                .filter(alias -> alias.block < i && (alias.block < 0 || i < tokens.skip(alias.block)))
                .max(Comparator.comparingInt(Alias::block))
                .orElse(null);
    }
}
