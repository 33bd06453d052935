package io.howdah.e2e.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import io.howdah.cli.os.Commands;
import io.howdah.e2e.harness.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Where {@code bin/howdah} is, and what it finds around it. */
record Installation(Path root, Map<String, String> environment) {
    static final Installation CHECKOUT = new Installation(Servers.CHECKOUT, Map.of());

    private static final List<String> BASE_SYSTEM =
            List.of("bash", "sh", "true", "dirname", "readlink", "sed", "locale", "nohup", "setsid", "setpriv");

    /**
     * The archive on a machine that has a JDK, and no Maven, conda or PostgreSQL. A quick build makes no archive, and
     * gets the checkout.
     */
    static Installation unpackedIn(Path directory) throws IOException, InterruptedException {
        String archive = System.getProperty("howdah.archive");
        if (archive == null) {
            return CHECKOUT;
        }
        Path root = Files.createDirectory(directory.resolve("unpacked here"));
        Commands.run(
                "unpack the archive", List.of("tar", "-xzf", archive, "--strip-components=1", "-C", root.toString()));
        Path path = Files.createDirectory(directory.resolve("path"));
        for (String name : BASE_SYSTEM) {
            List<Path> found = Commands.onPath(name, System.getenv());
            if (!found.isEmpty()) {
                Files.copy(found.getFirst(), path.resolve(name), COPY_ATTRIBUTES);
            }
        }
        return new Installation(
                root,
                Map.of(
                        "PATH", path.toString(),
                        "JAVA_HOME", System.getProperty("java.home"),
                        "XDG_CACHE_HOME", directory.resolve("cache").toString(),
                        "HOWDAH_POSTGRES_BIN", "",
                        "HOWDAH_NO_BUILD", ""));
    }
}
