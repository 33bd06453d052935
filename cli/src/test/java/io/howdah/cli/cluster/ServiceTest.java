package io.howdah.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceTest {
    @Test
    void saysWhyItMustRestartAndShowsNoValue(@TempDir Path root) throws IOException {
        Map<String, String> settings = Map.of("port", "1", "secret", "hush");
        Service service =
                new Service("worker-1", "worker", 1, root, settings, () -> true, new Programs(root, List.of()));
        Files.createDirectories(root.resolve("libexec/lib"));
        Path jar = Files.createFile(root.resolve("libexec/worker.jar"));
        Files.setLastModifiedTime(jar, FileTime.fromMillis(1000));
        Files.setLastModifiedTime(Files.createFile(root.resolve("service.pid")), FileTime.fromMillis(2000));
        Path written = Files.writeString(root.resolve("service.properties"), service.settingsText());

        assertThat(service.reasonsToRestart()).isEmpty();
        assertThat(service.with(Map.of("secret", "shush", "added", "2"), () -> true)
                        .reasonsToRestart())
                .containsExactly("its settings have changed: added, secret");

        Files.setLastModifiedTime(jar, FileTime.fromMillis(3000));
        assertThat(service.reasonsToRestart()).containsExactly("its jars have changed");

        Files.writeString(written, "port=1\nsecret=hush\n");
        assertThat(service.reasonsToRestart()).containsExactly("it is of another release");
    }
}
