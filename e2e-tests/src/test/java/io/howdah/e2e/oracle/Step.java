package io.howdah.e2e.oracle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One statement of an oracle file. {@code docs/testing.md} has the format.
 *
 * @param place the file and the line where it ends
 * @param prefix what stands before the colon, or nothing
 */
record Step(String place, String prefix, String sql, Map<String, String> directives) {
    private static final Pattern DIRECTIVE = Pattern.compile("-- (include|stats|refuse|returns|retry): (.*)");
    private static final Pattern PREFIXED =
            Pattern.compile("(?:(howdah|oracle|east|west|north|(?:\\d|@[a-z]+)[&<]?):\\s*)?(.*);", Pattern.DOTALL);
    private static final Pattern PLACEMENT =
            Pattern.compile("(?i)\\s+DISTRIBUTED\\s+(RANDOMLY|REPLICATED|BY\\s*\\([^()]+\\))\\s*$");
    private static final Pattern ORDERED = Pattern.compile("(?i)\\border\\s+by\\b|^fetch\\b");
    private static final Pattern INNERMOST_PARENTHESES = Pattern.compile("\\([^()]*\\)");

    static List<Step> read(Path file) throws IOException {
        List<Step> steps = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        Map<String, String> directives = new HashMap<>();
        int number = 0;
        for (String line : Files.readAllLines(file)) {
            number++;
            Matcher directive = DIRECTIVE.matcher(line);
            if (directive.matches() && directive.group(1).equals("include")) {
                steps.addAll(read(file.resolveSibling(directive.group(2))));
            } else if (directive.matches()) {
                directives.put(directive.group(1), directive.group(2));
            } else if (!line.isBlank() && !line.startsWith("--")) {
                lines.add(line);
                Matcher whole =
                        PREFIXED.matcher(line.endsWith(";") && !isInBody(lines) ? String.join("\n", lines) : "");
                if (whole.matches()) {
                    String prefix = Objects.requireNonNullElse(whole.group(1), "");
                    steps.add(new Step(
                            file.getFileName() + ":" + number, prefix, whole.group(2), Map.copyOf(directives)));
                    lines.clear();
                    directives.clear();
                }
            }
        }
        if (!lines.isEmpty() || !directives.isEmpty()) {
            throw new IllegalArgumentException(file + " ends in the middle of a statement");
        }
        return steps;
    }

    Step withSql(String changed) {
        return new Step(place, prefix, changed, directives);
    }

    /** The number of the connection that runs it, or the role that this logs in as. */
    String connection() {
        return prefix.matches("[0-9@].*") ? prefix.replaceFirst("[&<]$", "") : "0";
    }

    String oracleSql() {
        return PLACEMENT.matcher(sql).replaceFirst("");
    }

    /** Whether the outermost query fixes the order of its rows. */
    boolean isOrdered() {
        String outermost = sql;
        while (INNERMOST_PARENTHESES.matcher(outermost).find()) {
            outermost = INNERMOST_PARENTHESES.matcher(outermost).replaceAll("");
        }
        return ORDERED.matcher(outermost).find();
    }

    @Override
    public String toString() {
        String line = sql.replaceAll("\\s+", " ");
        return place + ": " + line.substring(0, Math.min(160, line.length()));
    }

    private static boolean isInBody(List<String> lines) {
        return String.join("\n", lines).split("[$][$]", -1).length % 2 == 0;
    }
}
