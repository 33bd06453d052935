package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.routine.Signature;
import io.howdah.sql.lexer.Script;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.plpgsql.Code;
import java.util.List;

/** Runs one call of a function or a procedure that is written in SQL. */
final class SqlBody {
    private SqlBody() {}

    static void run(Evaluator evaluator, Signature signature, Invocation invocation) {
        List<String> statements = Memo.forEver("body", signature.body(), () -> statements(signature.body()));
        for (int i = 0; i < statements.size(); i++) {
            boolean gives = i == statements.size() - 1 && invocation.result.oid() != Type.VOID;
            evaluator.frame.place = "statement " + (i + 1);
            try (Rows rows = evaluator.run(
                    new Code.Written(Evaluator.tokens(statements.get(i))),
                    invocation.scope,
                    gives && !signature.returnsSet() ? 1 : 0)) {
                rows.forEachWhile(values -> {
                    if (gives) {
                        invocation.giveRow(rows.type, values);
                    }
                    return gives && signature.returnsSet();
                });
            }
        }
    }

    static List<String> statements(String body) {
        Tokens tokens = new Tokens(body);
        return Script.split(tokens.matches(0, "begin", "atomic") ? tokens.text(2, tokens.size() - 1) : body).stream()
                .map(part -> part.sql().replaceFirst("^RETURN\\b", "SELECT"))
                .toList();
    }
}
