package io.howdah.e2e.harness;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.cluster.Programs;
import io.howdah.cli.cluster.Service;
import io.howdah.cli.os.Parallel;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A cluster of real processes. Its services are named {@code coordinator}, {@code worker-1} and so on, and its
 * PostgreSQL servers {@code catalog}, {@code worker-1} and so on. Logs stay in {@code e2e-tests/target/servers}.
 */
public final class TestCluster implements AutoCloseable {
    private static TestCluster own;

    private final ClusterHome home;
    private volatile LocalCluster cluster;
    private final boolean borrowed;
    private final List<Service> extraCoordinators = new CopyOnWriteArrayList<>();

    /** A further coordinator on the same catalog. */
    public record Coordinator(Service service, ApiClient admin) implements AutoCloseable {
        @Override
        public void close() throws InterruptedException {
            service.kill();
        }
    }

    private TestCluster(ClusterHome home, LocalCluster cluster, boolean borrowed) {
        this.home = home;
        this.cluster = cluster;
        this.borrowed = borrowed;
    }

    /** For tests that harm no process: the cluster that runs in HOWDAH_TEST_HOME, or else the run's own. */
    public static TestCluster shared() throws IOException, InterruptedException {
        String directory = System.getenv().getOrDefault("HOWDAH_TEST_HOME", "");
        if (directory.isEmpty()) {
            return killable();
        }
        ClusterHome home = ClusterHome.at(Path.of(directory));
        return new TestCluster(home, new LocalCluster(home, home.read(), programs(), Servers::local), true);
    }

    /** The run's own cluster of two workers, with whatever an earlier test killed started again. */
    public static synchronized TestCluster killable() throws IOException, InterruptedException {
        if (own == null) {
            own = start("shared", 2);
        }
        own.restart();
        return own;
    }

    /** A separate cluster, which the caller closes. Each setting is {@code name=value}, for every service. */
    public static TestCluster start(String name, int workers, String... settings)
            throws IOException, InterruptedException {
        return start(name, workers, Servers::create, settings);
    }

    /** The same with servers of this machine, of which those that are named can fail over. */
    public static TestCluster startReplicated(String name, int workers, Set<String> replicated, String... settings)
            throws IOException, InterruptedException {
        return start(
                name,
                workers,
                spec -> replicated.contains(spec.directory().getFileName().toString())
                        ? new ReplicatedPostgres(spec)
                        : Servers.local(spec),
                settings);
    }

    private static TestCluster start(
            String name, int workers, Function<ServerSpec, PostgresServer> servers, String... settings)
            throws IOException, InterruptedException {
        ClusterHome home = emptyHome(name);
        // No standby takes over unless a test has made one, so waiting for it would only cost time.
        PrivateFiles.write(home.settingsFile(), "howdah.postgres.failover-wait=0s\n" + String.join("\n", settings));
        LocalCluster cluster = new LocalCluster(home, ClusterSpec.create(Ports.pick(), workers), programs(), servers);
        TestCluster started = new TestCluster(home, cluster, false);
        Servers.atExit(started::destroy);
        cluster.start();
        cluster.spec().workers().forEach(cluster::register);
        cluster.nodes().forEach(node -> Servers.stopSyncing(node.postgres().spec()));
        started.saveStartCaches();
        return started;
    }

    /** A run starts about a hundred services, and kills them, so none would ever save what halves the next start. */
    private void saveStartCaches() throws IOException, InterruptedException {
        Parallel.each(cluster.nodes(), node -> {
            if (node.service().isRecording()) {
                node.service().stop();
            }
        });
        cluster.start();
    }

    /** Takes over what {@code bin/howdah} started in a home. Whatever is started from now on is of this build. */
    public static TestCluster adopt(ClusterHome home) throws IOException {
        TestCluster adopted =
                new TestCluster(home, new LocalCluster(home, home.read(), programs(), Servers::local), false);
        Servers.atExit(adopted::destroy);
        return adopted;
    }

    /** A home with nothing in it, and nothing of an earlier run still running from it. */
    public static ClusterHome emptyHome(String name) throws IOException, InterruptedException {
        ClusterHome home = ClusterHome.at(Servers.directory(name));
        Optional<ClusterSpec> earlier = home.find();
        if (earlier.isPresent()) {
            new TestCluster(home, new LocalCluster(home, earlier.get(), programs(), Servers::local), false).destroy();
        }
        Servers.delete(home.directory());
        PrivateFiles.createDirectories(home.directory());
        return home;
    }

    public ClusterHome home() {
        return home;
    }

    public ClusterSpec spec() {
        return cluster.spec();
    }

    public List<String> workers() {
        return spec().workers().stream().map(ClusterSpec.Worker::name).toList();
    }

    /** The names of the PostgreSQL servers. */
    public List<String> servers() {
        return spec().servers();
    }

    public ApiClient admin() {
        return cluster.admin();
    }

    public ApiClient withQueryToken() {
        return new ApiClient(spec().url(), spec().secrets().queryToken());
    }

    /** With a new token that stands for the role. */
    public ApiClient withTokenFor(String role) {
        return new ApiClient(
                spec().url(),
                admin().post("/v1/tokens", Map.of("role", role)).path("token").asString());
    }

    /** Drops the roles whose names start so, and all that they have. */
    public void dropRoles(String prefix) {
        try (HowdahSession session = session()) {
            String roles = session.run(
                            "SELECT string_agg(quote_ident(rolname), ', ') FROM pg_roles WHERE starts_with(rolname, $1)",
                            prefix)
                    .value();
            if (roles != null) {
                session.run("DROP OWNED BY " + roles + " CASCADE");
                session.run("DROP ROLE " + roles);
            }
        }
    }

    public HowdahSession session() {
        return new HowdahSession(admin());
    }

    /** The coordinator's, for the user {@code admin} or {@code query}. */
    public String jdbcUrl() {
        return "jdbc:postgresql://" + Ports.HOST + ":" + spec().pgPort() + "/" + HowdahDatabase.NAME;
    }

    public PostgresSession wireSession() {
        return wireSession("admin", spec().secrets().adminToken());
    }

    public PostgresSession wireSession(String user, String password) {
        return new PostgresSession(jdbcUrl(), user, password);
    }

    /** A session in a schema of its own, which closing it drops. */
    public HowdahSession sessionInNewSchema() {
        return session().inNewSchema(Servers.uniqueName("test"));
    }

    /** Goes past Howdah, as the superuser, who sees through seals. */
    public PostgresSession connect(String server) {
        ServerSpec spec = node(server).postgres().spec();
        return new PostgresSession(spec, HowdahDatabase.NAME, ServerSpec.SUPERUSER, spec.superuserPassword());
    }

    /** Goes past Howdah, as the role that users' SQL runs as. */
    public PostgresSession connectAsUser(String server) {
        String password = spec().secrets().userPassword();
        return new PostgresSession(
                node(server).postgres().spec(), HowdahDatabase.NAME, HowdahDatabase.USER_ROLE, password);
    }

    /** A service, to kill, stop or start. */
    public Service service(String name) {
        requireOwn();
        return node(name).service();
    }

    /** A PostgreSQL server, to kill, stop or start. */
    public PostgresServer postgres(String name) {
        requireOwn();
        return node(name).postgres();
    }

    /** Starts every process that does not run, and waits for all. */
    public void restart() throws IOException, InterruptedException {
        requireOwn();
        cluster.start();
    }

    /** Starts one service and its PostgreSQL, and leaves the others as they are. */
    public void restart(String name) throws IOException, InterruptedException {
        requireOwn();
        cluster.start(node(name));
    }

    /** Starts one more worker, and waits until it has joined. */
    public void addWorker() throws IOException, InterruptedException {
        requireOwn();
        Map<String, PostgresServer> servers = new HashMap<>();
        cluster.nodes().forEach(node -> servers.put(node.postgres().spec().name(), node.postgres()));
        ClusterSpec grown =
                spec().withPgPort(home.read().pgPort()).withWorkers(workers().size() + 1);
        cluster = new LocalCluster(
                home,
                grown,
                programs(),
                server -> servers.computeIfAbsent(server.name(), name -> Servers.create(server)));
        cluster.start();
        cluster.register(grown.workers().getLast());
    }

    public Coordinator startCoordinator() throws IOException, InterruptedException {
        return startCoordinator(UnaryOperator.identity());
    }

    public Coordinator startCoordinator(UnaryOperator<Service> change) throws IOException, InterruptedException {
        int port = Ports.pick();
        Service service = change.apply(cluster.extraCoordinator("coordinator-" + port, port));
        Servers.atExit(service::kill);
        extraCoordinators.add(service);
        service.start();
        return new Coordinator(
                service,
                new ApiClient(spec().withPort(port).url(), spec().secrets().adminToken()));
    }

    /** Ends a separate cluster. A shared one lasts for the run. */
    @Override
    public void close() throws IOException, InterruptedException {
        if (!borrowed && !equals(own)) {
            destroy();
        }
    }

    private synchronized void destroy() throws IOException, InterruptedException {
        Parallel.each(extraCoordinators, Service::kill);
        Parallel.each(cluster.nodes(), node -> {
            node.service().kill();
            // A killed server would leave its shared memory behind.
            node.postgres().stop();
            Servers.delete(node.postgres().spec().directory().resolve("data"));
        });
        Files.deleteIfExists(home.specFile());
    }

    private LocalCluster.Node node(String name) {
        int index = servers().indexOf(name.equals("coordinator") ? "catalog" : name);
        if (index < 0) {
            throw new IllegalArgumentException("there is no " + name + " among " + servers());
        }
        return cluster.nodes().get(index);
    }

    private void requireOwn() {
        if (borrowed) {
            throw new IllegalStateException("a test that stops processes must use TestCluster.killable()");
        }
    }

    private static Programs programs() {
        // The optimizing compiler costs more than it gives in a short run on few cores.
        List<String> options = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1"));
        options.addAll(Programs.fromEnvironment().javaOptions());
        return new Programs(Servers.CHECKOUT, options);
    }
}
