package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;

import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A schema with a hashed table of accounts, and a key that each worker is known to own. */
final class Accounts implements AutoCloseable {
    static final int COUNT = 20;
    static final String TOTAL = "2000";
    static final String SUM = "SELECT sum(balance) FROM accounts";

    final TestCluster cluster;
    final String schema;
    private final HowdahSession owner;
    private final Map<String, List<String>> keys = new TreeMap<>();

    Accounts(TestCluster cluster) {
        this.cluster = cluster;
        owner = cluster.sessionInNewSchema();
        schema = owner.schema();
        owner.run("""
                CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL) DISTRIBUTED BY (id);
                INSERT INTO accounts SELECT g, 100 FROM generate_series(1, %d) g
                """.formatted(COUNT));
        for (String worker : cluster.workers()) {
            keys.put(
                    worker,
                    ask(worker, "SELECT id FROM " + schema + ".accounts ORDER BY id")
                            .firstColumn());
        }
    }

    HowdahSession session() {
        return cluster.session().inSchema(schema);
    }

    void run(String sql) {
        try (HowdahSession session = session()) {
            session.run(sql);
        }
    }

    String keyOn(String worker) {
        return keyOn(worker, 0);
    }

    String keyOn(String worker, int nth) {
        return keys.get(worker).get(nth);
    }

    /** A statement that is routed to the worker. */
    String add(String worker, int amount) {
        return "UPDATE accounts SET balance = balance + " + amount + " WHERE id = " + keyOn(worker);
    }

    /** Statements that move one unit between two workers. */
    String transfer() {
        return add("worker-1", -1) + "; " + add("worker-2", 1);
    }

    String balanceOn(String worker) {
        return "SELECT balance FROM accounts WHERE id = " + keyOn(worker);
    }

    /** The first answer that is not an error, from a cluster that may still be recovering. */
    String firstAnswer(String query) {
        Answer answer = eventually()
                .ignoreExceptionsInstanceOf(ApiError.class)
                .until(
                        () -> {
                            try (HowdahSession session = cluster.session()) {
                                return session.attempt("SET search_path = " + schema + "; " + query);
                            }
                        },
                        Answer.Rows.class::isInstance);
        return ((Answer.Rows) answer).value();
    }

    /** Goes past Howdah, as the superuser. */
    Answer.Rows ask(String server, String query) {
        try (PostgresSession postgres = cluster.connect(server)) {
            return postgres.run(query);
        }
    }

    /** Waits until the server has a row in {@code rows}, which is a FROM clause and its conditions. */
    void awaitSome(String server, String rows) {
        await(server, "SELECT EXISTS (SELECT FROM " + rows + ")");
    }

    void awaitNone(String server, String rows) {
        await(server, "SELECT NOT EXISTS (SELECT FROM " + rows + ")");
    }

    private void await(String server, String condition) {
        try (PostgresSession postgres = cluster.connect(server)) {
            eventually()
                    .alias(server + ": " + condition)
                    .until(() -> postgres.run(condition).value().equals("t"));
        }
    }

    void awaitNothingLeftOfAnyCommit() {
        cluster.workers().forEach(worker -> awaitNone(worker, "pg_prepared_xacts"));
        cluster.servers().forEach(server -> awaitNone(server, "howdah.commit_record"));
    }

    @Override
    public void close() {
        owner.close();
    }
}
