package io.howdah.cli.postgres;

import com.sun.security.auth.module.UnixSystem;
import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Who PostgreSQL runs as. It refuses root, so root runs it as {@code nobody}, with one capability that lets it pass
 * through root's private directories. Anyone else runs it as themselves.
 */
public final class ServerAccount {
    private static final int NOBODY = 65_534;

    private ServerAccount() {}

    public static void own(Path directory) throws IOException {
        if (isRoot()) {
            Files.setAttribute(directory, "unix:uid", NOBODY);
            Files.setAttribute(directory, "unix:gid", NOBODY);
        }
    }

    public static List<String> running(List<String> command) throws IOException, InterruptedException {
        if (!isRoot()) {
            return command;
        }
        if (!Commands.onPath("setpriv", System.getenv()).isEmpty()) {
            // Docker withholds the first capability from its containers, and grants the wider second one.
            for (String capability : List.of("dac_read_search", "dac_override")) {
                if (Commands.attempt(asNobody(capability, List.of("true"))).succeeded()) {
                    return asNobody(capability, command);
                }
            }
        }
        throw new Failure(
                "PostgreSQL does not run as root, and setpriv could not run it as another user",
                "Run howdah as an ordinary user, or install util-linux.");
    }

    private static List<String> asNobody(String capability, List<String> command) {
        Stream<String> setpriv = Stream.of(
                "setpriv",
                "--reuid=" + NOBODY,
                "--regid=" + NOBODY,
                "--clear-groups",
                "--no-new-privs",
                // Without this, access(2) ignores the capability, and PostgreSQL cannot find its own programs.
                "--securebits=+no_setuid_fixup",
                "--inh-caps=+" + capability,
                "--ambient-caps=+" + capability);
        return Stream.concat(setpriv, command.stream()).toList();
    }

    private static boolean isRoot() {
        UnixSystem system = new UnixSystem();
        // Older JDKs report uid 0, and no name, for a user who is not in /etc/passwd.
        return system.getUid() == 0 && system.getUsername() != null;
    }
}
