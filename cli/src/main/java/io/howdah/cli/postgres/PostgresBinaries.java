package io.howdah.cli.postgres;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Parallel;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Finds PostgreSQL's programs: an installed server, else conda-forge's, else the Zonky binaries. */
public final class PostgresBinaries {
    public static final int MAJOR = 18;

    private static final String CONDA_FORGE = "conda-forge";
    private static final Pattern VERSION = Pattern.compile("[(]PostgreSQL[)] ([0-9]{1,3})[.]");

    private final int major;
    private final String variable;
    private final Map<String, String> environment;
    private final Consumer<String> progress;
    private @Nullable Path directory;

    public PostgresBinaries(Map<String, String> environment, Consumer<String> progress) {
        this(MAJOR, environment, progress);
    }

    /** Another major version has a variable of its own, such as HOWDAH_POSTGRES_13_BIN. */
    public PostgresBinaries(int major, Map<String, String> environment, Consumer<String> progress) {
        this.major = major;
        this.variable = major == MAJOR ? "HOWDAH_POSTGRES_BIN" : "HOWDAH_POSTGRES_" + major + "_BIN";
        this.environment = environment;
        this.progress = progress;
    }

    /** The directory that holds {@code postgres} and {@code initdb}. The first call may download them. */
    public synchronized Path directory() throws IOException, InterruptedException {
        if (directory == null) {
            directory = find();
        }
        return directory;
    }

    /** One of the programs that some builds of the server come without. */
    public Path program(String name) throws IOException, InterruptedException {
        Path program = directory().resolve(name);
        if (!Files.isExecutable(program)) {
            throw new Failure(
                    "the PostgreSQL in " + directory() + " has no " + name,
                    "Set " + variable + " to a directory that has it beside the server.");
        }
        return program;
    }

    /** A client such as pg_dump, which need not come with the server, but must be no older. It may be downloaded. */
    public Path client(String name) throws IOException, InterruptedException {
        List<Path> candidates = new ArrayList<>();
        String chosen = environment.getOrDefault(variable, "");
        if (!chosen.isEmpty()) {
            candidates.add(Path.of(chosen, name).toAbsolutePath());
        }
        candidates.addAll(Commands.onPath(name, environment));
        for (Path server : Commands.onPath("postgres", environment)) {
            candidates.add(server.toRealPath().resolveSibling(name));
        }
        candidates.add(prefixOf(CONDA_FORGE).resolve("bin").resolve(name));
        for (Path candidate : candidates) {
            if (majorOf(candidate) >= major) {
                return candidate;
            }
        }
        return fromCondaForge()
                .orElseThrow(() -> new Failure(
                        "found no " + name + " of PostgreSQL " + major + " or later",
                        "Install PostgreSQL's clients, such as the package postgresql-client-" + major
                                + ", or put micromamba or conda on PATH to have them downloaded."))
                .resolve(name);
    }

    private Path find() throws IOException, InterruptedException {
        String chosen = environment.getOrDefault(variable, "");
        if (!chosen.isEmpty()) {
            Path bin = Path.of(chosen).toAbsolutePath();
            if (!isUsable(bin)) {
                throw new Failure(
                        variable + " is " + chosen + ", which holds no PostgreSQL " + major + " server",
                        "Set it to the directory of postgres and initdb, or unset it to have them downloaded.");
            }
            return bin;
        }
        for (Path server : Commands.onPath("postgres", environment)) {
            Path bin = server.toRealPath().getParent();
            if (bin != null && isUsable(bin)) {
                return bin;
            }
        }
        Optional<Path> downloaded = fromCondaForge();
        return downloaded.isPresent()
                ? downloaded.get()
                : cached("zonky", prefix -> ZonkyBinaries.install(major, prefix, environment));
    }

    private Optional<Path> fromCondaForge() throws IOException, InterruptedException {
        Optional<Path> conda = Stream.of("micromamba", "conda")
                .flatMap(name -> Commands.onPath(name, environment).stream())
                .findFirst();
        if (conda.isPresent()) {
            try {
                return Optional.of(cached(CONDA_FORGE, prefix -> installFromCondaForge(conda.get(), prefix)));
            } catch (Failure e) {
                progress.accept("warning: " + e.getMessage());
            }
        }
        return Optional.empty();
    }

    private void installFromCondaForge(Path conda, Path prefix) throws IOException, InterruptedException {
        Commands.run(
                "install PostgreSQL from conda-forge",
                List.of(
                        conda.toString(),
                        "create",
                        "--yes",
                        "--quiet",
                        "--prefix=" + prefix,
                        "--override-channels",
                        "--channel=conda-forge",
                        "postgresql=" + major));
    }

    /** Installs once for all of this user's clusters. A conda prefix cannot be renamed, so a file marks it whole. */
    private Path cached(String source, Parallel.Action<Path> install) throws IOException, InterruptedException {
        Path cache = Files.createDirectories(cacheDirectory());
        Path prefix = prefixOf(source);
        Path complete = prefix.resolve(".complete");
        Path bin = prefix.resolve("bin");
        try (FileChannel lock = FileChannel.open(cache.resolve("lock"), CREATE, WRITE)) {
            lock.lock();
            if (!Files.exists(complete)) {
                progress.accept("Installing PostgreSQL " + major + " (" + source + ") in " + prefix);
                if (Files.exists(prefix)) {
                    PathUtils.deleteDirectory(prefix);
                }
                install.run(prefix);
                if (!isUsable(bin)) {
                    throw new Failure(
                            "the PostgreSQL in " + prefix + " does not run on this machine",
                            "Install PostgreSQL " + major + " and set " + variable + ".");
                }
                Files.createFile(complete);
            }
        }
        return bin;
    }

    private Path prefixOf(String source) {
        return cacheDirectory().resolve("postgresql-" + major + "-" + source);
    }

    /** Where this user keeps what Howdah downloads or builds. */
    public Path cacheDirectory() {
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return (cache.isEmpty() ? Path.of(home, ".cache", "howdah") : Path.of(cache, "howdah")).toAbsolutePath();
    }

    private boolean isUsable(Path bin) throws IOException, InterruptedException {
        return Files.isExecutable(bin.resolve("initdb")) && majorOf(bin.resolve("postgres")) == major;
    }

    /** 0 if it is not one of PostgreSQL's programs. */
    private static int majorOf(Path program) throws IOException, InterruptedException {
        if (!Files.isExecutable(program)) {
            return 0;
        }
        Matcher version = VERSION.matcher(
                Commands.attempt(List.of(program.toString(), "--version")).output());
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }
}
