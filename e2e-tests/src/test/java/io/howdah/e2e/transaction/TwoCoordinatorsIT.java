package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TwoCoordinatorsIT {
    private static Accounts accounts;
    private static TestCluster.Coordinator second;

    @BeforeAll
    static void startSecondCoordinator() throws Exception {
        accounts = new Accounts(TestCluster.killable());
        second = accounts.cluster.startCoordinator();
    }

    @AfterAll
    static void stopSecondCoordinator() throws Exception {
        second.close();
        accounts.close();
    }

    private static HowdahSession onSecond() {
        return new HowdahSession(second.admin()).inSchema(accounts.schema);
    }

    @Test
    void eachSeesTheOthersDdlThoughItHasAPlan() {
        try (HowdahSession writer = accounts.session();
                HowdahSession reader = onSecond()) {
            writer.run("CREATE TABLE t (k int, v int); INSERT INTO t SELECT g, g FROM generate_series(1, 10) g");
            List<String> queries = List.of("SELECT * FROM t WHERE k = 3", "SELECT * FROM t ORDER BY k");
            for (String change : List.of(
                    "SELECT create_distributed_table('t', 'k')",
                    "ALTER TABLE t ADD COLUMN w text DEFAULT 'new'",
                    "DROP TABLE t; CREATE TABLE t AS SELECT g AS k, -g AS v FROM generate_series(1, 10) g DISTRIBUTED BY (v)",
                    "SELECT undistribute_table('t')",
                    "DROP TABLE t")) {
                queries.forEach(reader::run);
                writer.run(change);
                for (String query : queries) {
                    assertThat(reader.attempt(query).differenceFrom(writer.attempt(query), true))
                            .as(change)
                            .isEmpty();
                }
            }
            reader.run("CREATE TABLE t AS SELECT 3 AS k DISTRIBUTED BY (k)");
            assertThat(writer.run(queries.getFirst()).value()).isEqualTo("3");
        }
    }

    @Test
    void aCycleBetweenThemHasOneVictim() {
        DeadlockIT.assertOneVictim(
                List.of(accounts.session(), onSecond()),
                List.of(accounts.add("worker-1", 0), accounts.add("worker-2", 0)));
        DeadlockIT.assertOneVictim(
                List.of(onSecond(), accounts.session()),
                List.of("SELECT pg_advisory_xact_lock(1)", accounts.add("worker-2", 0)));
    }

    @Test
    void oneUndoesTheCommitThatTheOtherHangsIn() throws Exception {
        try (HowdahSession session = onSecond()) {
            session.run("BEGIN; " + accounts.transfer());
            Hold gate = Hold.gate(accounts, "worker-2");
            CompletableFuture<Answer.Failed> commit = inBackground(() -> session.fail("COMMIT"));
            gate.awaitWaiter();
            signalSecond("STOP");
            try {
                gate.release();
                accounts.awaitNothingLeftOfAnyCommit();
                accounts.firstAnswer(accounts.add("worker-1", 0) + " RETURNING balance");
            } finally {
                signalSecond("CONT");
            }
            commit.join();
            assertThat(accounts.firstAnswer("SELECT count(*) FROM accounts WHERE balance <> 100"))
                    .isEqualTo("0");
            // Until it has noticed, the coordinator still holds connections that the servers gave up.
            eventually().until(() -> session.attempt(Accounts.SUM) instanceof Answer.Rows);
        }
    }

    @Test
    void aSlowStatementAndAHotTenantAreFoundThroughEither() {
        ApiClient first = accounts.cluster.admin();
        String hot = accounts.keyOn("worker-2");
        try (PostgresSession wire = accounts.cluster.wireSession();
                HowdahSession rest = onSecond()) {
            wire.run("SET search_path = " + accounts.schema);
            wire.run("CREATE TABLE visits (id int, visit serial) DISTRIBUTED BY (id)");
            wire.run("CREATE TABLE names (name text) DISTRIBUTED BY (name)");
            first.delete("/v1/statements");
            second.admin().delete("/v1/tenants");
            for (int id = 1; id <= Accounts.COUNT; id++) {
                wire.run("SELECT balance FROM accounts WHERE id = " + id);
                rest.run("select balance from accounts where id = $1", hot);
            }
            wire.run("INSERT INTO visits VALUES (" + hot + ")");
            rest.run("SELECT * FROM accounts WHERE id IN (" + hot + ", 4711)");
            wire.run("SELECT pg_sleep(0.25), count(*) FROM accounts WHERE balance::text <> 'hush'");
            rest.run("SELECT pg_sleep(0.5), count(*) FROM accounts WHERE balance::text <> 'shush'");
            rest.fail("hush");
            // The view must not stumble over a key that is no text.
            assertThat(rest.attempt("SELECT * FROM names WHERE name = $1", List.of("a \0"))
                            .toString())
                    .contains("22021");

            for (ApiClient api : List.of(first, second.admin())) {
                JsonNode statements = api.get("/v1/statements?sort=calls").path("items");
                assertThat(statements.toString()).doesNotContain("hush", "4711", "CREATE TABLE");
                assertThat(statements.at("/0/plans/routed").asInt()).isEqualTo(2 * Accounts.COUNT);
                assertThat(statements.at("/0/rows").asInt()).isEqualTo(2 * Accounts.COUNT);
                assertThat(statements.at("/0/bytesMoved").asInt()).isEqualTo(2 * Accounts.COUNT * "100\n".length());

                JsonNode tenant = api.get("/v1/tenants?sort=calls&limit=1").at("/items/0");
                assertThat(tenant.path("key").asString()).isEqualTo(hot);
                assertThat(tenant.path("calls").asInt()).isEqualTo(Accounts.COUNT + 2);
                assertThat(tenant.path("worker").asString()).isEqualTo("worker-2");
                assertThat(tenant.path("tables").toString()).contains(accounts.schema + ".accounts");
            }
            assertThat(wire.run(
                                    "SELECT statement FROM howdah.stat_statements WHERE calls = 2 AND total_ms > 750 AND max_ms > 500")
                            .firstColumn())
                    .containsExactly("SELECT pg_sleep(?), count(*) FROM accounts WHERE balance::text <> ?");
            assertThat(rest.run("SELECT key FROM howdah.stat_tenants ORDER BY calls DESC LIMIT 1")
                            .value())
                    .isEqualTo(hot);

            JsonNode before = first.get("/v1/statements/totals");
            wire.run("SELECT 1");
            rest.fail("SELECT 1 / 0");
            JsonNode after = second.admin().get("/v1/statements/totals");
            assertThat(after.path("epoch")).isEqualTo(before.path("epoch"));
            assertThat(after.path("calls").asLong())
                    .isEqualTo(before.path("calls").asLong() + 2);
            assertThat(after.path("errors").asLong())
                    .isEqualTo(before.path("errors").asLong() + 1);
        }
    }

    @Test
    void statisticsAreShownOnlyToThoseWhoMaySeeThem() {
        String role = accounts.schema + "_reader";
        accounts.run("CREATE ROLE " + role + " LOGIN PASSWORD 'hush'");
        try {
            for (ApiClient api : List.of(accounts.cluster.withTokenFor(role), accounts.cluster.withQueryToken())) {
                try (HowdahSession here = new HowdahSession(api);
                        HowdahSession there =
                                new HowdahSession(new ApiClient(second.admin().url(), api.token()));
                        HowdahSession admin = onSecond()) {
                    accounts.cluster.admin().delete("/v1/statements");
                    admin.run("SELECT 1 AS admins");
                    there.run("SELECT 1 AS own");

                    assertThat(api.get("/v1/statements").findValuesAsString("statement"))
                            .containsExactly("SELECT ? AS own");
                    assertThat(here.run("SELECT statement FROM howdah.stat_statements")
                                    .firstColumn())
                            .containsExactly("SELECT ? AS own");
                    assertThat(admin.run("SELECT statement FROM howdah.stat_statements")
                                    .firstColumn())
                            .contains("SELECT ? AS own", "SELECT ? AS admins");
                    assertThat(here.fail("SELECT * FROM howdah.stat_tenants").sqlState())
                            .isEqualTo("42501");
                    assertRefused(403, () -> api.get("/v1/tenants"));
                    assertRefused(403, () -> api.delete("/v1/statements"));
                }
            }
        } finally {
            accounts.cluster.dropRoles(role);
        }
    }

    @Test
    void oneNamesAndEndsABlockerOnTheOther() {
        ApiClient api = accounts.cluster.admin();
        for (String locking : List.of(accounts.add("worker-1", 0), "SELECT pg_advisory_xact_lock(2)")) {
            try (HowdahSession holder = onSecond();
                    HowdahSession waiter = accounts.session()) {
                holder.run("SET application_name = 'holder'");
                holder.run("BEGIN; " + locking);
                CompletableFuture<Answer.Rows> waiting = inBackground(() -> waiter.run(locking));

                JsonNode blocker =
                        blockerOf(item -> item.path("sql").asString("").equals(locking));
                String id = blocker.path("id").asString();
                assertThat(blocker.path("application").asString()).isEqualTo("holder");
                assertThat(blocker.path("role").asString()).isEqualTo("howdah_user");
                assertThat(blocker.path("activity").asString()).isEqualTo("idle in transaction");
                assertThat(blocker.path("sql").asString()).endsWith(locking);
                ApiClient lesser = accounts.cluster.withQueryToken();
                assertThat(lesser.get("/v1/transactions").toString())
                        .contains(id)
                        .doesNotContain(locking);
                assertRefused(403, () -> lesser.delete("/v1/transactions/" + id));

                api.delete("/v1/transactions/" + id);
                waiting.join();
                assertRefused(404, () -> api.delete("/v1/transactions/" + id));
            }
        }
    }

    @Test
    void namesWhomAJobWaitsFor() {
        Admin admin = new Admin(accounts.cluster.admin());
        try (HowdahSession holder = onSecond()) {
            holder.run("CREATE TABLE held (k int)");
            holder.run("BEGIN; LOCK held");
            JsonNode job = admin.distribute(accounts.schema + ".held", Map.of("key", "k"));

            JsonNode blocker = blockerOf(item -> item.path("job").equals(job.path("id")));
            assertThat(blocker.path("sql").asString()).endsWith("LOCK held");
            admin.api().delete("/v1/transactions/" + blocker.path("id").asString());
            admin.await(job);
        }
    }

    /** Waits until such a transaction is listed as waiting for another one, and returns that. */
    private static JsonNode blockerOf(Predicate<JsonNode> waiter) {
        return eventually()
                .until(
                        () -> {
                            JsonNode items = accounts.cluster
                                    .admin()
                                    .get("/v1/transactions")
                                    .path("items");
                            return items.valueStream()
                                    .filter(waiter)
                                    .flatMap(item -> items.valueStream()
                                            .filter(other -> other.path("id").equals(item.at("/waitingFor/0"))))
                                    .findAny();
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    private static void assertRefused(int status, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ApiError.class, error -> assertThat(error.status()).isEqualTo(status));
    }

    private static void signalSecond(String signal) throws IOException, InterruptedException {
        String pid = Long.toString(second.service().pid().orElseThrow());
        assertThat(new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid)
                        .start()
                        .waitFor())
                .isZero();
    }
}
