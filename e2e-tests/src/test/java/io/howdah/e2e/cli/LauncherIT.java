package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.e2e.harness.TestCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts with, and leaves, a running cluster that holds the demo's data. */
class LauncherIT {
    private static final String COUNT = "SELECT count(*) FROM tpch.lineitem";
    private static final String COUNTED = "60175";

    private static ClusterHome home;
    private static Shell howdah;
    private static String firstOutput;

    @BeforeAll
    static void up(@TempDir Path elsewhere) throws Exception {
        home = TestCluster.emptyHome("launcher's home, 100%");
        howdah = new Shell(home, Installation.unpackedIn(elsewhere));
        firstOutput = howdah.run("up", "--demo", "--port", Integer.toString(Ports.pick()));
    }

    @AfterAll
    static void down() throws Exception {
        howdah.run("down");
    }

    @Test
    void showsADistributedQueryAndTheUrls() throws Exception {
        assertThat(firstOutput)
                .contains("(5 rows)", "Workers that took part: 2.", home.read().url() + "/swagger-ui.html")
                .containsPattern("Console +" + home.read().url() + "/\n");
    }

    @Test
    void aSecondUpRestartsNothingAndLoadsNothingThoughItFindsOtherPrograms(@TempDir Path other) throws Exception {
        Path installed = new PostgresBinaries(System.getenv(), progress -> {}).directory();
        for (String program : List.of("postgres", "initdb", "pg_dump")) {
            Files.createSymbolicLink(other.resolve(program), installed.resolve(program));
        }
        Map<String, String> environment = new HashMap<>(howdah.installation().environment());
        environment.put("HOWDAH_POSTGRES_BIN", other.toString());
        Shell changed = new Shell(home, new Installation(howdah.installation().root(), environment));
        Map<String, Long> before = pids();

        assertThat(changed.run("up", "--demo")).contains("(5 rows)").doesNotContain("Loading", "Restarting");
        assertThat(pids()).hasSize(6).isEqualTo(before);
    }

    @Test
    void dataSurvivesDown() throws Exception {
        ClusterSpec spec = home.read();
        howdah.run("down");

        assertThat(howdah.expect(3, "status")).doesNotContain("ready");
        assertThat(List.of(spec.port(), spec.catalogPort())).noneMatch(Ports::accepts);
        assertThat(howdah.expect(1, "sql", COUNT)).contains("no coordinator answers");

        howdah.run("up");
        assertThat(home.read()).isEqualTo(spec);
        assertThat(howdah.run("sql", COUNT)).contains(COUNTED);
    }

    @Test
    void upRestartsWhatWasKilledAndSparesAProcessThatGotAnOldPid() throws Exception {
        Map<String, Long> before = pids();
        List<String> victims = List.of("coordinator", "worker-1 PostgreSQL", "worker-2");
        victims.forEach(name -> ProcessHandle.of(before.get(name)).orElseThrow().destroyForcibly());
        await().atMost(Duration.ofMinutes(1)).until(() -> pids().size() == 3);
        Process stranger = new ProcessBuilder("cat").start();
        try {
            for (String file :
                    List.of("worker-2/service.pid", "worker-1/postgres.pid", "worker-1/data/postmaster.pid")) {
                Path path = home.directory().resolve(file);
                Files.writeString(path, Files.readString(path).replaceFirst("\\d+", Long.toString(stranger.pid())));
            }

            howdah.run("up");

            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroy();
        }
        assertThat(pids())
                .hasSize(6)
                .allSatisfy((name, pid) ->
                        assertThat(pid.equals(before.get(name))).as(name).isEqualTo(!victims.contains(name)));
        assertThat(howdah.run("sql", COUNT)).contains(COUNTED);
    }

    @Test
    void namesATakenPortAndKeepsTheOldOne() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(taken.getLocalPort());

            assertThat(howdah.expect(1, "up", "--port", port)).contains("port " + port, "--port");
        }
        howdah.run("status");
    }

    @Test
    void refusesToLoseAWorker() throws Exception {
        assertThat(howdah.expect(1, "up", "--workers", "1")).contains("this cluster has 2 workers");
    }

    @Test
    void secretsAreInPrivateFilesAndInNoArguments() throws Exception {
        String token = howdah.run("token").strip();
        assertThat(new ApiClient(home.read().url(), token).get("/v1/workers").path("items"))
                .hasSize(2);
        assertThat(howdah.run("token", "--query").strip()).isNotEqualTo(token);

        for (String file : List.of("cluster.json", "coordinator/service.properties", "worker-1/service.properties")) {
            assertThat(Files.getPosixFilePermissions(home.directory().resolve(file)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        ClusterSpec.Secrets secrets = home.read().secrets();
        for (long pid : pids().values()) {
            assertThat(ProcessHandle.of(pid).orElseThrow().info().commandLine().orElseThrow())
                    .doesNotContain(token, secrets.grpcSecret(), secrets.userPassword(), secrets.systemPassword());
        }
    }

    /** The running processes, as {@code status} shows them. */
    private static Map<String, Long> pids() throws Exception {
        return Pattern.compile("(?m)^(.+?) +(?:not )?ready +(\\d+) ")
                .matcher(howdah.pipe("", "status").output())
                .results()
                .collect(Collectors.toMap(line -> line.group(1), line -> Long.valueOf(line.group(2))));
    }
}
