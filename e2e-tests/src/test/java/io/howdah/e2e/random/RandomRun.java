package io.howdah.e2e.random;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs the queries of consecutive seeds on a cluster and on the oracle. */
final class RandomRun {
    private static final int SESSIONS = 3;
    private static final boolean ALWAYS_FORCED = Boolean.getBoolean("random.forced");

    private final AtomicInteger started = new AtomicInteger();
    private final AtomicInteger compared = new AtomicInteger();
    private final AtomicInteger withRows = new AtomicInteger();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();

    /**
     * @param compared how many the oracle answered; it refuses a few, such as some full joins
     * @param faults shortest first
     */
    record Outcome(int compared, int withRows, List<String> faults) {}

    Outcome run(TestCluster cluster, long firstSeed, int count)
            throws IOException, InterruptedException, ExecutionException {
        try (OracleDatabase database = OracleDatabase.create();
                HowdahSession owner = cluster.sessionInNewSchema();
                ExecutorService threads = Executors.newFixedThreadPool(SESSIONS)) {
            createTables(owner, database);
            List<Callable<Void>> sessions = new ArrayList<>();
            for (int i = 0; i < SESSIONS; i++) {
                sessions.add(() -> {
                    try (HowdahSession howdah = cluster.session().inSchema(owner.schema());
                            PostgresSession oracle = database.connect()) {
                        // A rare query is far too slow even for one PostgreSQL.
                        oracle.run("SET jit = off; SET statement_timeout = '3s'");
                        howdah.run("SET statement_timeout = '2min'");
                        for (int next = started.getAndIncrement(); next < count; next = started.getAndIncrement()) {
                            compare(firstSeed + next, howdah, oracle);
                        }
                    }
                    return null;
                });
            }
            for (Future<Void> session : threads.invokeAll(sessions)) {
                session.get();
            }
        }
        return outcome();
    }

    Outcome outcome() {
        return new Outcome(
                compared.get(),
                withRows.get(),
                faults.stream().sorted(Comparator.comparingInt(String::length)).toList());
    }

    private static void createTables(HowdahSession howdah, OracleDatabase database) throws IOException {
        String script = Files.readString(Servers.CHECKOUT.resolve("e2e-tests/src/test/resources/random-tables.sql"));
        try (PostgresSession oracle = database.connect()) {
            for (String statement : script.strip().split(";\n", -1)) {
                howdah.run(statement.replaceFirst("^howdah:", ""));
                if (!statement.startsWith("howdah:")) {
                    oracle.run(statement.replaceFirst(" DISTRIBUTED .*", ""));
                }
            }
        }
    }

    private void compare(long seed, HowdahSession howdah, PostgresSession oracle) {
        howdah.run("SET howdah.force_optional_plans = " + (ALWAYS_FORCED || seed % 2 == 0));
        if (seed % 5 == 0) {
            compare(seed, Queries.report(seed), howdah, oracle);
        }
        compare(seed, Queries.statement(seed), howdah, oracle);
    }

    private void compare(long seed, Queries.Statement statement, HowdahSession howdah, PostgresSession oracle) {
        if (oracle.attempt(statement.sql()) instanceof Answer.Rows wanted) {
            howdah.attempt(statement.sql())
                    .differenceFrom(wanted, statement.ordered())
                    .ifPresent(fault -> faults.add("seed " + seed + ": " + statement.sql() + "\n" + fault));
            compared.incrementAndGet();
            withRows.addAndGet(wanted.rows().isEmpty() ? 0 : 1);
        }
    }
}
