package io.howdah.sql.statement;

import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Finds the SQL that stands in strings: the body of a DO block or a routine, and what EXECUTE may run. */
public final class CodeText {
    /** Stands for a part of a command that is computed. */
    public static final String UNKNOWN = "howdah_unknown";

    private CodeText() {}

    /** The statement, any body that it gives, and the commands that either may build. */
    public static List<Tokens> layers(Tokens statement) {
        List<Tokens> layers = new ArrayList<>(List.of(statement));
        int kind = statement.matches(1, "or", "replace") ? 3 : 1;
        boolean routine = statement.is(0, "create") && statement.isAny(kind, "function", "procedure");
        for (int i = 0; (routine || statement.is(0, "do")) && i < statement.size(); i++) {
            if (statement.isString(i)) {
                layers.addAll(ofBody(new Tokens(statement.content(i))));
            }
        }
        return layers;
    }

    /** The body and, if it uses EXECUTE, the strings of each of its statements, joined as a command. */
    public static List<Tokens> ofBody(Tokens body) {
        List<Tokens> layers = new ArrayList<>(List.of(body));
        if (!body.contains("execute")) {
            return layers;
        }
        StringJoiner command = new StringJoiner(" " + UNKNOWN + " ");
        boolean message = false;
        for (int i = 0; i <= body.size(); i++) {
            message |= body.is(i, "raise");
            if (body.isString(i) && !message) {
                command.add(body.content(i).replaceAll("%(\\d+\\$)?[sIL]", UNKNOWN));
            } else if (i == body.size() || body.isAny(i, ";", "then", "loop", "execute", "using")) {
                if (command.length() > 0) {
                    layers.addAll(layers(new Tokens(command + " " + UNKNOWN)));
                }
                command = new StringJoiner(" " + UNKNOWN + " ");
                message &= !body.is(i, ";");
            }
        }
        return layers;
    }
}
