package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions share connections, and must not be able to tell. */
class PoolsIT {
    /** The default of howdah.limits.transactions. */
    private static final int TURNS = 100;

    private static Accounts accounts;

    @BeforeAll
    static void createAccounts() throws Exception {
        accounts = new Accounts(TestCluster.shared());
    }

    @AfterAll
    static void dropAccounts() {
        accounts.close();
    }

    @Test
    void moreClientsThanTheLimitWaitTheirTurn() {
        List<HowdahSession> clients =
                Stream.generate(accounts::session).limit(12).toList();
        List<HowdahSession> idle =
                Stream.generate(accounts.cluster::session).limit(TURNS).toList();
        try {
            idle.forEach(session -> session.run("BEGIN"));
            Map<String, Object> impatient = Map.of("sql", "SELECT 1", "timeoutMs", 200);
            assertThatExceptionOfType(ApiError.class)
                    .isThrownBy(() -> accounts.cluster.admin().post("/v1/query", impatient))
                    .withMessageContaining("57014");

            var totals = clients.stream()
                    .map(client -> inBackground(() -> client.run(accounts.transfer() + "; " + Accounts.SUM)
                            .value()))
                    .toList();
            eventually()
                    .until(() -> accounts.cluster
                                    .admin()
                                    .get("/v1/queries")
                                    .path("items")
                                    .size()
                            >= clients.size());
            assertThat(totals).noneMatch(CompletableFuture::isDone);
            idle.subList(0, 3).forEach(session -> session.run("COMMIT"));
            assertThat(totals.stream().map(CompletableFuture::join)).containsOnly(Accounts.TOTAL);
        } finally {
            Stream.concat(idle.stream(), clients.stream()).forEach(HowdahSession::close);
        }
        assertThat(accounts.firstAnswer(accounts.balanceOn("worker-2"))).isEqualTo("112");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET TimeZone = 'Asia/Tokyo'; SET app.tenant = 'a'",
                "BEGIN; SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL app.tenant = 'a'",
                "BEGIN; SELECT count(*) FROM accounts; SET TimeZone = 'Asia/Tokyo'; SET app.tenant = 'a'",
                "SELECT set_config('TimeZone', 'Asia/Tokyo', false), set_config('app.tenant', 'a', false)"
            })
    void settingsReachEveryServerAndNoOtherSession(String set) {
        for (int round = 0; round < 2; round++) {
            try (HowdahSession session = accounts.session()) {
                session.run(set);
                assertSettings(session, "Asia/Tokyo a");
                assertSettingsOfANewSession();
            }
            assertSettingsOfANewSession();
        }
    }

    private static void assertSettingsOfANewSession() {
        try (HowdahSession other = accounts.session()) {
            assertSettings(other, "UTC unset");
        }
    }

    private static void assertSettings(HowdahSession session, String expected) {
        String settings =
                "current_setting('TimeZone') || ' ' || coalesce(current_setting('app.tenant', true), 'unset')";
        assertThat(session.run("SELECT " + settings).value()).isEqualTo(expected);
        Answer.Rows onWorkers =
                session.run("SELECT id FROM accounts WHERE " + settings + " || id <> $1::text || id", expected);
        assertThat(onWorkers.rows()).isEmpty();
        assertThat(onWorkers.stat("rowsToCoordinator")).isZero();
    }

    @Test
    void whatATriggerLeavesOnAWorkersConnectionGoesWithItsTransaction() {
        accounts.run("""
                CREATE TABLE noisy (id int) DISTRIBUTED BY (id);
                CREATE FUNCTION litter() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                  SET TimeZone = 'Asia/Tokyo';
                  RETURN NULL;
                END $$;
                CREATE TRIGGER litter AFTER INSERT ON noisy FOR EACH ROW EXECUTE FUNCTION litter()
                """);
        accounts.run("INSERT INTO noisy SELECT generate_series(1, 20)");
        assertSettingsOfANewSession();
    }
}
