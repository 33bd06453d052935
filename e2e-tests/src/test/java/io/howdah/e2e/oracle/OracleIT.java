package io.howdah.e2e.oracle;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each file in {@code src/test/resources/oracle} is a test through each door. {@code -Doracle} picks some, by name or by full path. */
class OracleIT {
    private static final Path FILES = Servers.CHECKOUT.resolve("e2e-tests/src/test/resources/oracle");

    @TestFactory
    Stream<DynamicTest> answersAsOnePostgres() throws IOException {
        return files().stream()
                .flatMap(file -> Stream.of(OracleRun.Door.values())
                        .filter(door -> door.name().matches(System.getProperty("door", ".*")))
                        .map(door -> dynamicTest(
                                file.getFileName() + " over " + door,
                                file.toUri(),
                                () -> OracleRun.check(TestCluster.shared(), door, file))));
    }

    private static List<Path> files() throws IOException {
        String chosen = System.getProperty("oracle", "");
        if (!chosen.isEmpty()) {
            return Stream.of(chosen.split(",", -1))
                    .map(name -> FILES.resolve(name.endsWith(".sql") ? name : name + ".sql"))
                    .toList();
        }
        try (Stream<Path> all = Files.list(FILES)) {
            return all.filter(file -> file.toString().endsWith(".sql")).sorted().toList();
        }
    }
}
