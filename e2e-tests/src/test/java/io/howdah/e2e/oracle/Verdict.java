package io.howdah.e2e.oracle;

import io.howdah.e2e.harness.Answer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Judges Howdah's answer to a step. Each method returns what is wrong, if anything. */
final class Verdict {
    private Verdict() {}

    /** The oracle is asked only if the step compares with it. */
    static Optional<String> of(Step step, Answer got, Supplier<Answer> oracle) {
        String refusals = step.directives().get("refuse");
        if (refusals != null) {
            boolean refused = got instanceof Answer.Failed failed
                    && List.of(refusals.split(" ", -1)).contains(failed.sqlState());
            return unless(refused, "wanted error " + refusals + ", got " + got);
        }
        Optional<String> difference = step.prefix().equals("howdah")
                ? unless(got instanceof Answer.Rows, "got " + got)
                : got.differenceFrom(oracle.get(), step.isOrdered());
        return difference
                .or(() -> Optional.ofNullable(step.directives().get("returns")).flatMap(rows -> returns(rows, got)))
                .or(() -> Optional.ofNullable(step.directives().get("stats")).flatMap(stats -> stats(stats, got)));
    }

    private static Optional<String> returns(String wanted, Answer got) {
        List<?> rows = JsonMapper.shared().readValue(wanted, List.class);
        return unless(
                got instanceof Answer.Rows result && result.rows().equals(rows), "wanted " + wanted + ", got " + got);
    }

    private static Optional<String> stats(String wanted, Answer got) {
        if (!(got instanceof Answer.Rows result)) {
            return Optional.of("wanted " + wanted + ", got " + got);
        }
        for (String condition : wanted.split(",", -1)) {
            String[] words = condition.strip().split("\\s+", 3);
            JsonNode actual = result.stats().path(words[0]);
            boolean holds = switch (words[1]) {
                case "==" -> actual.asString("").equals(words[2]);
                case "<=" -> actual.isNumber() && actual.asLong() <= Long.parseLong(words[2]);
                case ">=" -> actual.isNumber() && actual.asLong() >= Long.parseLong(words[2]);
                default -> throw new IllegalArgumentException("there is no comparison " + words[1]);
            };
            if (!holds) {
                return Optional.of("wanted " + condition.strip() + ", got " + result.stats());
            }
        }
        return Optional.empty();
    }

    static Optional<String> unless(boolean right, String fault) {
        return right ? Optional.empty() : Optional.of(fault);
    }
}
