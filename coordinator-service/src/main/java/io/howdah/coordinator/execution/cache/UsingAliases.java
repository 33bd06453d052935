package io.howdah.coordinator.execution.cache;

import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.Comparator;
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
    /** For each token, the innermost bracket that opens a query, and the innermost of any kind; or -1. */
    private final int[] blocks;

    private final int[] brackets;

    UsingAliases(Tokens tokens) {
        this.tokens = tokens;
        this.blocks = new int[tokens.contains("using", "(") ? tokens.size() : 0];
        this.brackets = new int[blocks.length];
        for (int i = 0, open = -1; i < blocks.length; i++) {
            open = tokens.is(i, ")") && open >= 0 ? brackets[open] : open;
            int block = open < 0 || tokens.isAny(open + 1, "select", "with", "values") ? open : blocks[open];
            brackets[i] = open;
            blocks[i] = block;
            open = tokens.is(i, "(") ? i : open;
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
        if (star
                || (!tokens.isAny(i + 1, ".", "(") && !alias.columns.contains(tokens.name(i)) && isOperand(i, alias))) {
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

    /** In the select list, or as a function's argument. Elsewhere it may be a table's name, or an output's. */
    private boolean isOperand(int i, Alias alias) {
        int open = brackets[i];
        if (open != blocks[i]) {
            return tokens.isName(open - 1)
                    && !tokens.isAny(open - 1, "from", "join", "using", "as", "rollup", "cube", "sets", "on");
        }
        return open == alias.block
                && tokens.isAny(i - 1, "select", "distinct", ",")
                && i < tokens.find(open + 1, tokens.size(), "from");
    }

    private @Nullable Alias inScope(int i) {
        return aliases.getOrDefault(tokens.name(i), List.of()).stream()
                .filter(alias -> alias.block < i && (alias.block < 0 || i < tokens.skip(alias.block)))
                .max(Comparator.comparingInt(Alias::block))
                .orElse(null);
    }
}
