package io.howdah.coordinator.execution.explain;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.Classifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;

/**
 * What stands between EXPLAIN and its statement.
 *
 * @param values the text of each option's value, which may be empty, by its name
 * @param end the first token of the statement
 */
public record ExplainOptions(Map<String, String> values, int end) {
    /** Howdah's own option, which leaves out the servers' plans when it is off. */
    private static final String SERVER_PLANS = "server_plans";

    /** Those that mean something for a statement that does not run. */
    private static final Set<String> FOR_ESTIMATES = Set.of("verbose", "costs", "settings", "format");

    public static ExplainOptions parse(Tokens tokens) {
        Map<String, String> values = new LinkedHashMap<>();
        Words words = new Words(tokens, 1);
        if (words.peek("(") && !Classifier.startsQuery(tokens, 2)) {
            words.expect("(");
            do {
                String name = words.name();
                int start = words.position();
                while (!words.atEnd() && !words.peek(",") && !words.peek(")")) {
                    words.moveTo(words.position() + 1);
                }
                values.put(name.equals("analyse") ? "analyze" : name, tokens.text(start, words.position()));
            } while (words.accept(","));
            words.expect(")");
        } else {
            if (words.accept("analyze") || words.accept("analyse")) {
                values.put("analyze", "");
            }
            if (words.accept("verbose")) {
                values.put("verbose", "");
            }
        }
        return new ExplainOptions(values, words.position());
    }

    /** Has PostgreSQL check the names, the values and how they go together. */
    void validate(Links links) {
        try {
            links.inspect(() -> links.query(Server.CATALOG, command() + " SELECT"));
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
        if (!value(SERVER_PLANS).matches("|on|off|true|false|0|1")) {
            throw new SqlError(SqlState.SYNTAX_ERROR, SERVER_PLANS + " requires a Boolean value");
        }
    }

    /** The command, for a server that is to do all that was asked. */
    String command() {
        return command(name -> !name.equals(SERVER_PLANS));
    }

    /** The command, for a server that is only to plan. */
    String estimatingCommand() {
        return command(FOR_ESTIMATES::contains);
    }

    private String command(Predicate<String> wanted) {
        StringJoiner options = new StringJoiner(", ", "EXPLAIN (", ")").setEmptyValue("EXPLAIN");
        values.forEach((name, value) -> {
            if (wanted.test(name)) {
                options.add(Quote.name(name) + " " + value);
            }
        });
        return options.toString();
    }

    /** The value of FORMAT, in lower case. */
    String format() {
        return values.containsKey("format") ? value("format") : "text";
    }

    boolean analyzes() {
        return isOn("analyze", false);
    }

    boolean isGeneric() {
        return isOn("generic_plan", false);
    }

    boolean showsTiming() {
        return isOn("timing", true);
    }

    boolean showsSummary() {
        return isOn("summary", analyzes());
    }

    boolean showsServerPlans() {
        return isOn(SERVER_PLANS, true);
    }

    private boolean isOn(String name, boolean unlessGiven) {
        return values.containsKey(name) ? !value(name).matches("off|false|[+-]?0+") : unlessGiven;
    }

    private String value(String name) {
        return Ascii.toLowerCase(values.getOrDefault(name, "")).replaceAll("^e'|['\"\\s]|[$]\\w*[$]", "");
    }
}
