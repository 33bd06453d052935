package io.howdah.e2e.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a reply says has become of each statement of a script, against what is stored. */
class OutcomesIT {
    private static Http http;
    private static HowdahSession owner;

    @BeforeAll
    static void createTable() throws Exception {
        TestCluster cluster = TestCluster.shared();
        http = new Http(cluster.admin());
        owner = cluster.sessionInNewSchema();
        owner.run("CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED) DISTRIBUTED BY (id)");
    }

    @AfterAll
    static void dropTable() {
        owner.close();
    }

    /** +1 inserts the row 1. Each state is given by its first letter. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | +1; +2                                                          | cc       | 1 2
            true  | +1; TABLE typo; +2                                              | rf       |
            true  | BEGIN; +1; COMMIT; +2; TABLE typo                               | cccrf    | 1
            true  | BEGIN; +1; ROLLBACK; +2                                         | rrrc     | 2
            true  | BEGIN; +1; COMMIT AND CHAIN; +2                                 | cccu     | 1
            true  | BEGIN; +1; SAVEPOINT a; +2; ROLLBACK TO a; +3; COMMIT           | cccrrcc  | 1 3
            true  | BEGIN; SAVEPOINT a; +1; RELEASE a; SAVEPOINT b; ROLLBACK TO b; END | cccccrc | 1
            true  | BEGIN; +1; SAVEPOINT a; +2; TABLE typo                          | uuurf    |
            true  | BEGIN; +1; TABLE typo                                           | rrf      |
            true  | +1; +1                                                          | rr       |
            true  | BEGIN; +1; +1; COMMIT                                           | rrrf     |
            false | BEGIN; +1; SAVEPOINT a; +2                                      | rrrr     |
            """)
    void eachStateIsTrue(boolean inSession, String script, String states, @Nullable String stored) {
        owner.run("DELETE FROM t");
        String session =
                inSession ? http.post("/v1/sessions", "").json().get("id").asString() : null;

        JsonNode reply =
                run(script.replaceAll("\\+(\\d)", "INSERT INTO " + owner.schema() + ".t VALUES ($1)"), session);

        assertThat(reply.path("outcomes")
                        .valueStream()
                        .map(each -> each.path("state").asString().substring(0, 1))
                        .collect(joining()))
                .as(reply.toString())
                .isEqualTo(states);
        assertThat(owner.run("SELECT string_agg(id::text, ' ' ORDER BY id) FROM t")
                        .value())
                .isEqualTo(stored);
        if (inSession) {
            http.delete("/v1/sessions/" + session);
        }
    }

    @Test
    void anErrorAfterTheFirstRowsHasTagsAndNoticesToo() {
        JsonNode reply = run("""
                -- first
                DO $$BEGIN RAISE NOTICE 'one'; END$$;
                SELECT repeat('x', 100), 1 / (20000 - n) FROM generate_series(1, 20000) n""", null);

        assertThat(reply.at("/error/outcomes")).isEqualTo(Http.parse("""
                [{"sql": "DO $$BEGIN RAISE NOTICE 'one'; END$$", "commandTag": "DO", "state": "rolled-back",
                  "notices": [{"severity": "NOTICE", "sqlState": "00000", "message": "one"}]},
                 {"sql": "SELECT repeat('x', 100), 1 / (20000 - n) FROM generate_series(1, 20000) n", "state": "failed", "notices": []}]
                """));
    }

    private static JsonNode run(String sql, @Nullable String session) {
        Map<String, Object> body = new HashMap<>(Map.of("sql", sql, "outcomes", true));
        body.put("session", session);
        return Http.parse(http.post("/v1/query", JsonMapper.shared().writeValueAsString(body))
                .body());
    }
}
