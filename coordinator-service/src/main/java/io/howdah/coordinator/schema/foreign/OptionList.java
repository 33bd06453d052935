package io.howdah.coordinator.schema.foreign;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An OPTIONS clause: values to add, set and drop. */
public record OptionList(List<Change> changes) {
    public static final OptionList NONE = new OptionList(List.of());

    enum Action {
        ADD,
        SET,
        DROP
    }

    /** @param value empty for DROP */
    record Change(Action action, String name, String value) {
        @Override
        public String toString() {
            return action + " " + name;
        }
    }

    /** With one more option to add, unless it has no value. */
    public OptionList and(String name, @Nullable Object value) {
        return value == null
                ? this
                : new OptionList(
                        Stream.concat(changes.stream(), Stream.of(new Change(Action.ADD, name, value.toString())))
                                .toList());
    }

    /** Reads the clause if it comes next. Only ALTER may give an action. */
    static OptionList parse(Tokens tokens, Words words, boolean altering) {
        if (!words.accept("options")) {
            return NONE;
        }
        List<Change> changes = new ArrayList<>();
        words.expect("(");
        do {
            Action action = Action.ADD;
            if (altering
                    && tokens.isAny(words.position(), "add", "set", "drop")
                    && tokens.isName(words.position() + 1)) {
                action = Action.valueOf(words.name().toUpperCase(Locale.ROOT));
            }
            changes.add(new Change(action, words.name(), action == Action.DROP ? "" : string(tokens, words)));
        } while (words.accept(","));
        words.expect(")");
        return new OptionList(changes);
    }

    /** PostgreSQL is not asked to read the constant, since it may be a password. */
    static String string(Tokens tokens, Words words) {
        int at = words.position();
        String text = tokens.text(at);
        if (tokens.kind(at) != TokenKind.STRING && tokens.kind(at) != TokenKind.SPECIAL_STRING) {
            throw words.syntaxError();
        }
        words.moveTo(at + 1);
        if (tokens.kind(at) == TokenKind.STRING) {
            return tokens.string(at);
        }
        if (text.startsWith("$")) {
            int tag = text.indexOf('$', 1) + 1;
            return text.substring(tag, text.length() - tag);
        }
        String escape = "\\\\([\\\\'])|'(')";
        String body = text.substring(2, text.length() - 1);
        if (!text.regionMatches(true, 0, "E'", 0, 2)
                || body.replaceAll(escape, "").contains("\\")) {
            throw SqlError.unsupported(
                    "an option's value cannot have escapes other than \\\\ and \\'", "Write it in plain quotes.");
        }
        return body.replaceAll(escape, "$1$2");
    }

    /** With one option's new values passed through a function. */
    OptionList mapping(String name, UnaryOperator<String> function) {
        return new OptionList(changes.stream()
                .map(change -> change.name.equals(name)
                        ? new Change(change.action, name, function.apply(change.value))
                        : change)
                .toList());
    }

    Map<String, String> applyTo(Map<String, String> present, OptionRules rules) {
        Map<String, String> options = new TreeMap<>(present);
        for (Change change : changes) {
            if (change.action != Action.DROP) {
                rules.check(change.name, change.value);
            }
            if (options.containsKey(change.name) == (change.action == Action.ADD)) {
                throw change.action == Action.ADD
                        ? new SqlError(
                                SqlState.DUPLICATE_OBJECT, "option \"" + change.name + "\" provided more than once")
                        : new SqlError(SqlState.UNDEFINED_OBJECT, "option \"" + change.name + "\" not found");
            }
            if (change.action == Action.DROP) {
                options.remove(change.name);
            } else {
                options.put(change.name, change.value);
            }
        }
        return options;
    }
}
