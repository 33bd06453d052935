package io.howdah.coordinator.execution.cache;

import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes another way what PostgreSQL cannot store in a procedure's body, or prints back with a part left out. */
final class Respelling {
    private Respelling() {}

    static String of(Tokens tokens, List<ResultTypes.Type> parameters) {
        StringBuilder sql = new StringBuilder();
        Set<Integer> subqueryEnds = new HashSet<>();
        UsingAliases usingAliases = new UsingAliases(tokens);
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.start(i) < copied) {
                continue;
            }
            sql.append(tokens.sql(), copied, tokens.start(i));
            copied = tokens.end(i);
            if (tokens.kind(i) == TokenKind.PARAMETER) {
                int number = Integer.parseInt(tokens.text(i).substring(1));
                sql.append("(howdah.parameter(" + number + ", NULL::"
                        + parameters.get(number - 1).sql() + "))");
                continue;
            }
            UsingAliases.Replacement use = usingAliases.at(i);
            if (use != null) {
                sql.append(use.sql());
                copied = tokens.end(use.end() - 1);
                continue;
            }
            if (losesColumnAliases(tokens, i)) {
                sql.append(tokens.is(i - 1, "lateral") ? "" : "LATERAL ").append("(SELECT * FROM ");
                subqueryEnds.add(tokens.skip(i + 1) - 1);
            }
            sql.append(tokens.sql(), tokens.start(i), copied);
            if (subqueryEnds.contains(i)) {
                sql.append(')');
            } else if (tokens.kind(i) == TokenKind.STRING && tokens.matches(i + 1, "::", "regrole")) {
                // Nothing that is stored may depend on a role.
                sql.append("::text");
            }
        }
        return sql.toString();
    }

    private static boolean losesColumnAliases(Tokens tokens, int at) {
        if (!tokens.isAny(at, "json_table", "xmltable") || !tokens.is(at + 1, "(") || tokens.is(at - 1, ".")) {
            return false;
        }
        int end = tokens.skip(at + 1);
        int alias = tokens.is(end, "as") ? end + 1 : end;
        return tokens.isName(alias) && tokens.is(alias + 1, "(");
    }
}
