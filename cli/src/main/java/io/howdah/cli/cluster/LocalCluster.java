package io.howdah.cli.cluster;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.client.RemoteJob;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Parallel;
import io.howdah.cli.os.Ports;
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
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** A coordinator and its workers on this machine, each with its PostgreSQL. */
public final class LocalCluster {
    /** A service and the server that it owns. The coordinator's is the catalog. */
    public record Node(Service service, PostgresServer postgres) {}

    private static final String PG_DUMP = "howdah.pg-dump";

    private final ClusterHome home;
    private final ClusterSpec spec;
    private final Programs programs;
    private final Map<String, String> userSettings;
    private final List<Node> nodes = new ArrayList<>();

    public LocalCluster(
            ClusterHome home, ClusterSpec spec, Programs programs, Function<ServerSpec, PostgresServer> servers)
            throws IOException {
        this.home = home;
        this.spec = spec;
        this.programs = programs;
        this.userSettings = Service.readSettings(home.settingsFile());
        PostgresServer catalog = servers.apply(server(ClusterSpec.CATALOG, spec.catalogPort(), 920));
        nodes.add(new Node(coordinator("coordinator", spec.port(), spec.pgPort(), catalog), catalog));
        for (ClusterSpec.Worker worker : spec.workers()) {
            PostgresServer postgres = servers.apply(server(worker.name(), worker.postgresPort(), 500)
                    .oneOf(spec.workers().size()));
            nodes.add(new Node(worker(worker, postgres), postgres));
        }
    }

    public ClusterSpec spec() {
        return spec;
    }

    /** The coordinator, then the workers in order. */
    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    public ApiClient admin() {
        return new ApiClient(spec.url(), spec.secrets().adminToken());
    }

    /** One more coordinator for the same catalog. It is the caller's to start and to stop. */
    public Service extraCoordinator(String name, int port) {
        return coordinator(name, port, 0, nodes.getFirst().postgres());
    }

    /** Remembers the spec, starts whatever does not run, and returns when every process is ready. */
    public void start() throws IOException, InterruptedException {
        requireFreePorts();
        boolean grows = home.find()
                .filter(old -> old.workers().size() < spec.workers().size())
                .isPresent();
        home.write(spec);
        Parallel.each(nodes, node -> start(node, grows));
    }

    /** Starts what does not run of one node, and restarts its service if that is outdated. */
    public void start(Node node) throws IOException, InterruptedException {
        start(node, false);
    }

    private void start(Node node, boolean clusterGrows) throws IOException, InterruptedException {
        ClusterSpec.Secrets secrets = spec.secrets();
        node.postgres().start();
        HowdahDatabase.prepare(node.postgres().spec(), secrets.userPassword(), secrets.systemPassword());
        if (!node.equals(nodes.getFirst())) {
            pgDumpOf(node, clusterGrows).ifPresent(path -> node.service().setDefault(PG_DUMP, path.toString()));
        }
        node.service().start();
    }

    /** Another PATH may offer another. That is a reason to restart a worker only if it has none, and a new worker needs one. */
    private static Optional<Path> pgDumpOf(Node worker, boolean needed) throws IOException, InterruptedException {
        Optional<Path> inUse = worker.service().startedWith(PG_DUMP).map(Path::of);
        boolean keeps = worker.service().pid().isPresent()
                && (!needed || inUse.filter(Files::isExecutable).isPresent());
        return keeps ? inUse : worker.postgres().pgDump();
    }

    /** Tells the coordinator where a worker is, and waits until it is a member. It may be told again. */
    public void register(ClusterSpec.Worker worker) {
        JsonNode reply = admin().post("/v1/workers", Map.of("name", worker.name(), "address", worker.address()));
        if (reply.has("progress")) {
            new RemoteJob(admin(), reply).await(progress -> {});
        }
    }

    /** Takes a worker out of the cluster, unless it is out. The coordinator refuses if it holds shards. */
    public void unregister(ClusterSpec.Worker worker) {
        try {
            admin().delete("/v1/workers/" + worker.name());
        } catch (ApiError e) {
            if (e.status() != 404) {
                throw e;
            }
        }
    }

    public void stop() throws IOException, InterruptedException {
        // The coordinator goes first, while the workers can still finish its commits.
        nodes.getFirst().service().stop();
        stop(nodes);
    }

    /** Stops the workers after the first {@code count}, and starts them no more. Their files stay. */
    public void keepWorkers(int count) throws IOException, InterruptedException {
        stop(nodes.subList(1 + count, nodes.size()));
        home.write(spec.withWorkers(count));
    }

    private static void stop(List<Node> nodes) throws IOException, InterruptedException {
        Parallel.each(nodes, node -> {
            node.service().stop();
            node.postgres().stop();
        });
    }

    private void requireFreePorts() throws IOException {
        Service coordinator = nodes.getFirst().service();
        boolean keepsItsPort = coordinator.pid().isPresent()
                && home.find().filter(old -> old.port() == spec.port()).isPresent();
        if (!keepsItsPort) {
            requireFree(spec.port(), "the coordinator", "Choose another with --port.");
        }
        if (spec.pgPort() != 0
                && (coordinator.pid().isEmpty()
                        || home.find()
                                .filter(old -> old.pgPort() == spec.pgPort())
                                .isEmpty())) {
            requireFree(spec.pgPort(), "the coordinator", "Choose another with --pg-port.");
        }
        String hint = "Free it, or change it in " + home.specFile() + ".";
        for (Node node : nodes) {
            ServerSpec server = node.postgres().spec();
            if (node.postgres().pid().isEmpty()) {
                requireFree(server.port(), "the " + server.name(), hint);
            }
            if (node.service().pid().isEmpty()) {
                requireFree(node.service().port(), node.service().name(), hint);
            }
        }
    }

    private static void requireFree(int port, String user, String hint) {
        if (!Ports.isFree(port)) {
            throw new Failure("port " + port + ", which " + user + " needs, is taken or not allowed", hint);
        }
    }

    private ServerSpec server(String name, int port, int maxConnections) {
        String password = spec.secrets().superuserPassword();
        return new ServerSpec(name + " PostgreSQL", directory(name), port, maxConnections, password);
    }

    private Service coordinator(String name, int port, int pgPort, PostgresServer catalog) {
        Map<String, String> settings = commonSettings(catalog);
        settings.put("server.port", Integer.toString(port));
        if (pgPort != 0) {
            settings.put("howdah.wire.port", Integer.toString(pgPort));
        }
        settings.put("howdah.address", Ports.HOST + ":" + port);
        settings.put("howdah.tokens.admin", spec.secrets().adminToken());
        settings.put("howdah.tokens.query", spec.secrets().queryToken());
        ApiClient api = new ApiClient(spec.withPort(port).url(), spec.secrets().queryToken());
        return new Service(name, "coordinator-service", port, directory(name), settings, api::isReady, programs);
    }

    private Service worker(ClusterSpec.Worker worker, PostgresServer postgres) {
        Map<String, String> settings = commonSettings(postgres);
        int port = worker.port();
        settings.put("spring.grpc.server.port", Integer.toString(port));
        String name = worker.name();
        return new Service(
                name, "worker-service", port, directory(name), settings, () -> Ports.accepts(port), programs);
    }

    private Map<String, String> commonSettings(PostgresServer postgres) {
        Map<String, String> settings = new HashMap<>(userSettings);
        settings.put("howdah.postgres.url", postgres.spec().url(HowdahDatabase.NAME));
        settings.put("howdah.postgres.user-password", spec.secrets().userPassword());
        settings.put("howdah.postgres.system-password", spec.secrets().systemPassword());
        settings.put("howdah.secret", spec.secrets().grpcSecret());
        return settings;
    }

    private Path directory(String node) {
        return home.directory().resolve(node);
    }
}
