package io.howdah.planner;

import com.google.common.base.Splitter;
import io.howdah.planner.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Statements with their plans, in lines that start with {@code --|}. A blank line ends each.
 *
 * @param cases the paragraphs after the first, which says what the file is about
 */
public record PlanFile(Path path, String heading, List<Case> cases) {
    public static final String SCHEMA = "plans";
    public static final Path FOLDER = Path.of("../sql-planner/src/test/resources/plans");
    public static final Path ANSWERS = FOLDER.resolve("answers.json");
    private static final String PLAN_LINE = "--| ";

    public record Case(List<String> lines) {
        public String statement() {
            return String.join(
                    "\n", lines.stream().filter(line -> !line.startsWith("--")).toList());
        }

        List<String> plan() {
            return after(PLAN_LINE);
        }

        List<String> after(String prefix) {
            return lines.stream()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> line.substring(prefix.length()))
                    .toList();
        }
    }

    public static List<PlanFile> all() throws IOException {
        List<PlanFile> all = new ArrayList<>();
        try (Stream<Path> paths = Files.list(FOLDER)) {
            for (Path path : paths.filter(file -> file.toString().endsWith(".sql"))
                    .sorted()
                    .toList()) {
                List<String> paragraphs =
                        Splitter.on("\n\n").splitToList(Files.readString(path).strip());
                all.add(new PlanFile(
                        path,
                        paragraphs.getFirst(),
                        paragraphs.stream()
                                .skip(1)
                                .map(text -> new Case(text.lines().toList()))
                                .toList()));
            }
        }
        return all;
    }

    String name() {
        return path.getFileName().toString().replace(".sql", "");
    }

    public void rewrite(Function<String, Plan> planner) throws IOException {
        StringBuilder text = new StringBuilder(heading).append('\n');
        for (Case each : cases) {
            text.append('\n');
            each.lines.stream()
                    .filter(line -> !line.startsWith(PLAN_LINE))
                    .forEach(line -> text.append(line).append('\n'));
            PlanText.of(() -> planner.apply(each.statement()))
                    .forEach(line -> text.append(PLAN_LINE).append(line).append('\n'));
        }
        Files.writeString(path, text);
    }
}
