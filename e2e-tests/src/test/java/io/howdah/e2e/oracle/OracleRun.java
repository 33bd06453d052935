package io.howdah.e2e.oracle;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.os.Ports;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.LockWaits;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.Session;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Runs oracle files on a cluster and on a plain PostgreSQL, in a schema of its own. */
public final class OracleRun implements AutoCloseable {
    private static final List<String> REMOTES = List.of("east", "west", "north");
    private static final Duration STEP_LIMIT = Duration.ofMinutes(2);

    private static final Pattern ROLE = Pattern.compile("(?<![\\w@<])@([a-z]++)(?![.])");

    private record Pair(Session howdah, PostgresSession oracle) {}

    private record Blocked(Step step, CompletableFuture<Answer> howdah, CompletableFuture<Answer> oracle) {}

    /** How the statements reach the cluster. */
    public enum Door {
        REST,
        WIRE
    }

    private final Door door;
    private TestCluster cluster;
    private final String schema = Servers.uniqueName("case");
    private final OracleDatabase oracle;

    /** Drops the schema when it closes. */
    private HowdahSession owner;

    private boolean hasRoles;

    private final NavigableMap<String, Pair> connections = new TreeMap<>();
    private final Map<String, Blocked> blocked = new HashMap<>();
    private final Map<String, OracleDatabase> remotes = new HashMap<>();

    private OracleRun(TestCluster cluster, Door door) throws IOException, InterruptedException {
        this.door = door;
        this.cluster = cluster;
        this.oracle = OracleDatabase.create();
    }

    public static void check(TestCluster cluster, Door door, Path file) throws IOException, InterruptedException {
        try (OracleRun run = start(cluster, door)) {
            run.check(file);
        }
    }

    /** For several files that share a schema. */
    public static OracleRun start(TestCluster cluster) throws IOException, InterruptedException {
        return start(cluster, Door.REST);
    }

    private static OracleRun start(TestCluster cluster, Door door) throws IOException, InterruptedException {
        OracleRun run = new OracleRun(cluster, door);
        run.createSchema();
        return run;
    }

    /** Runs every step, and fails with all that went wrong. */
    public void check(Path file) throws IOException, InterruptedException {
        List<Step> steps = Step.read(file);
        List<String> faults = new ArrayList<>();
        for (Step step : steps) {
            try {
                run(forDoor(step).withSql(expand(step.sql())))
                        .ifPresent(fault -> faults.add(step + "\n" + fault.indent(4)));
            } catch (CompletionException e) {
                faults.add(step + "\n    got no answer, so the rest did not run: " + e.getCause() + "\n");
                break;
            }
        }
        blocked.values().forEach(left -> faults.add(left.step() + "\n    no step waits for it\n"));
        if (!faults.isEmpty()) {
            throw new AssertionError(
                    faults.size() + " of " + steps.size() + " steps failed\n" + String.join("", faults));
        }
    }

    /** Goes on in new sessions, on a cluster that has the same data. The schema then stays, for that cluster's owner. */
    public void continueOn(TestCluster successor) {
        connections.values().forEach(pair -> pair.oracle().close());
        connections.clear();
        owner = null;
        cluster = successor;
    }

    /** Only REST has stats. */
    private Step forDoor(Step step) {
        Map<String, String> directives = new HashMap<>(step.directives());
        directives.keySet().removeIf(name -> door == Door.WIRE && name.equals("stats"));
        return new Step(step.place(), step.prefix(), step.sql(), directives);
    }

    private void createSchema() {
        Pair first = connection("0");
        owner = cluster.session().inNewSchema(schema);
        first.oracle().run("CREATE SCHEMA " + Quote.name(schema));
    }

    private Optional<String> run(Step step) throws IOException, InterruptedException {
        if (REMOTES.contains(step.prefix())) {
            try (PostgresSession remote = remote(step.prefix()).connect()) {
                return setUp(remote, step);
            }
        }
        Pair pair = connection(step.connection());
        if (step.prefix().equals("oracle")) {
            return setUp(pair.oracle(), step);
        }
        if (step.prefix().endsWith("&")) {
            return block(pair, step);
        }
        if (step.prefix().endsWith("<")) {
            return resume(step);
        }
        return Verdict.of(
                step,
                answer(start(() -> ask(pair.howdah(), step))),
                () -> answer(start(() -> pair.oracle().attempt(step.oracleSql()))));
    }

    private static Optional<String> setUp(Session session, Step step) {
        Answer answer = session.attempt(step.sql());
        return Verdict.unless(answer instanceof Answer.Rows, "the set-up got " + answer);
    }

    private static Answer ask(Session howdah, Step step) {
        Answer answer = howdah.attempt(step.sql());
        boolean again = answer instanceof Answer.Failed failed
                && failed.sqlState().equals(step.directives().get("retry"));
        return again ? howdah.attempt(step.sql()) : answer;
    }

    private Optional<String> block(Pair pair, Step step) {
        try (LockWaits ours = LockWaits.on(cluster);
                LockWaits theirs = new LockWaits(List.of(oracle.connect()))) {
            Set<String> oursBefore = ours.lasting();
            Set<String> theirsBefore = theirs.lasting();
            Blocked both = new Blocked(
                    step,
                    start(() -> ask(pair.howdah(), step)),
                    start(() -> pair.oracle().attempt(step.oracleSql())));
            blocked.put(step.connection(), both);
            await().atMost(STEP_LIMIT).until(() -> both.howdah().isDone() || !oursBefore.containsAll(ours.lasting()));
            await().atMost(STEP_LIMIT)
                    .until(() -> both.oracle().isDone() || !theirsBefore.containsAll(theirs.lasting()));
            return Verdict.unless(!both.oracle().isDone(), "the oracle did not block")
                    .or(() -> Verdict.unless(!both.howdah().isDone(), "Howdah did not block"));
        }
    }

    /** The blocked statement is judged here, under the directives of both steps. */
    private Optional<String> resume(Step step) {
        Blocked both = blocked.remove(step.connection());
        if (both == null) {
            return Optional.of("this connection has no blocked statement");
        }
        Map<String, String> directives = new HashMap<>(both.step().directives());
        directives.putAll(step.directives());
        Answer wanted = answer(both.oracle());
        return Verdict.of(
                new Step(step.place(), step.prefix(), both.step().sql(), directives),
                answer(both.howdah()),
                () -> wanted);
    }

    private static CompletableFuture<Answer> start(Supplier<Answer> statement) {
        return supplyAsync(statement, Thread::startVirtualThread);
    }

    private static Answer answer(CompletableFuture<Answer> statement) {
        return statement.orTimeout(STEP_LIMIT.toSeconds(), TimeUnit.SECONDS).join();
    }

    private Pair logIn(String role) {
        Pair admin = connection("0");
        String login = "ALTER ROLE " + role + " LOGIN PASSWORD " + Quote.literal(OracleDatabase.PASSWORD);
        List.of(admin.howdah(), admin.oracle()).forEach(side -> side.run(login));
        return new Pair(
                door == Door.REST
                        ? new HowdahSession(cluster.withTokenFor(role))
                        : cluster.wireSession(role, OracleDatabase.PASSWORD),
                oracle.connect(role));
    }

    private Pair connection(String name) {
        return connections.computeIfAbsent(name, unused -> {
            Pair pair = name.startsWith("@")
                    ? logIn(withRoles(name))
                    : new Pair(door == Door.REST ? cluster.session() : cluster.wireSession(), oracle.connect());
            for (Session side : List.of(pair.howdah(), pair.oracle())) {
                side.run("SET search_path = " + Quote.name(schema));
                side.run("SET TimeZone = 'UTC'");
            }
            return pair;
        });
    }

    private OracleDatabase remote(String name) throws IOException, InterruptedException {
        if (!remotes.containsKey(name)) {
            remotes.put(name, OracleDatabase.forSegment(name));
        }
        return remotes.get(name);
    }

    private String expand(String sql) throws IOException, InterruptedException {
        String login =
                "user " + Quote.literal(OracleDatabase.USER) + ", password " + Quote.literal(OracleDatabase.PASSWORD);
        String expanded = withRoles(sql).replace("${case}", schema).replace("${login}", login);
        for (String name : REMOTES) {
            if (expanded.contains("${" + name + "}")) {
                OracleDatabase remote = remote(name);
                String options = "host '%s', port '%d', dbname %s"
                        .formatted(Ports.HOST, remote.server().port(), Quote.literal(remote.name()));
                expanded = expanded.replace("${" + name + "}", options);
            }
        }
        return expanded;
    }

    /** Roles belong to a whole server, which other tests share. */
    private String withRoles(String sql) {
        return ROLE.matcher(sql).replaceAll(role -> {
            hasRoles = true;
            return schema + "_" + role.group(1);
        });
    }

    @Override
    public void close() {
        try (oracle) {
            remotes.values().forEach(OracleDatabase::close);

            for (Pair pair : connections.descendingMap().values()) {
                pair.oracle().close();
                pair.howdah().close();
            }
            if (owner != null) {
                owner.close();
                if (hasRoles) {
                    cluster.dropRoles(schema);
                }
            }
        }
    }
}
