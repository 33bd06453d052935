package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ResultField;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the plan files leave out: options, JSON, the servers' own plans, and ANALYZE. */
class ExplainIT {
    private static HowdahSession session;

    @BeforeAll
    static void open() throws IOException, InterruptedException {
        session = TestCluster.shared().sessionInNewSchema();
        session.run("CREATE TABLE t (k int PRIMARY KEY, v int) DISTRIBUTED BY (k); CREATE TABLE here (k int)");
        session.run("INSERT INTO t SELECT g, g % 10 FROM generate_series(1, 100) g");
    }

    @AfterAll
    static void close() {
        session.close();
    }

    @Test
    void jsonLinksTheStagesAndCountsTheirRows() {
        JsonNode plan = json("ANALYZE", "SELECT row_number() OVER () FROM t WHERE v < $1", 3);

        assertThat(plan.path("Kind").asString()).isEqualTo("gathered");
        assertThat(plan.path("Execution Time").isNumber()).isTrue();
        JsonNode scan = plan.at("/Stages/0");
        assertThat(scan.path("Servers")).map(JsonNode::asString).containsExactly("worker-1", "worker-2");
        assertThat(scan.path("Actual Rows").asInt()).isEqualTo(30);
        assertThat(scan.path("Actual Bytes").asInt()).isPositive();
        assertThat(scan.at("/Output/Movement").asString()).isEqualTo("gather");
        assertThat(scan.at("/Output/Why").asString()).contains("window");
        assertThat(scan.at("/Output/Readers/0")).isEqualTo(plan.at("/Stages/1/Id"));
        assertThat(scan.at("/Server Plan/Plan/Relation Name").asString()).isEqualTo("t");
        assertThat(plan.at("/Stages/1/Inputs/0")).isEqualTo(scan.path("Id"));
    }

    @Test
    void analyzeShowsEachTasksRealPlanWithTheSlowestFirst() {
        JsonNode plan = json("ANALYZE", "SELECT row_number() OVER () FROM t WHERE v < 3");
        JsonNode tasks = plan.at("/Stages/0/Task Plans");

        assertThat(tasks)
                .map(task -> task.path("Planned On").asString())
                .containsExactlyInAnyOrder("worker-1", "worker-2");
        assertThat(tasks.valueStream()
                        .mapToInt(
                                task -> task.at("/Server Plan/Plan/Actual Rows").asInt())
                        .sum())
                .isEqualTo(30);
        assertThat(tasks.at("/0/Task Time").asDouble())
                .isGreaterThanOrEqualTo(tasks.at("/1/Task Time").asDouble());
        assertThat(plan.at("/Stages/0/Server Plan")).isEqualTo(tasks.at("/0/Server Plan"));
        assertThat(plan.at("/Stages/1/Server Plan/Plan/Actual Rows").asInt())
                .as("from real inputs")
                .isEqualTo(30);
    }

    @Test
    void analyzeHasEachEffectOnce() {
        session.run("CREATE TABLE drawn (id serial, k int UNIQUE) DISTRIBUTED BY (k)");
        JsonNode plan = json("ANALYZE", "INSERT INTO drawn (k) SELECT k FROM t WHERE v = 1");
        json("ANALYZE", "UPDATE drawn SET k = k + 1000 WHERE k < 50");
        json("ANALYZE", "SELECT nextval('drawn_id_seq') FROM t WHERE v = 1");

        assertThat(plan.findValues("Task Plans")
                        .getLast()
                        .at("/0/Server Plan/Plan/Operation")
                        .asString())
                .isEqualTo("Insert");
        assertThat(session.run("SELECT concat_ws(' ', count(*), max(id), max(k), currval('drawn_id_seq')) FROM drawn")
                        .value())
                .isEqualTo("10 10 1041 20");
    }

    @Test
    void onlyAnalyzeRunsTheStatement() {
        String update = "UPDATE t SET v = v + 10 WHERE v = 1";
        String changed = "SELECT count(*) FROM t WHERE v = 11";
        session.run("BEGIN");
        try {
            json("ANALYZE false", update);
            assertThat(session.run(changed).value()).isEqualTo("0");
            assertThat(json("ANALYZE", update).at("/Stages/0/Actual Rows").asInt())
                    .isEqualTo(10);
            assertThat(session.run(changed).value()).isEqualTo("10");
        } finally {
            session.run("ROLLBACK");
        }
    }

    @Test
    void aWriteOnTheCatalogReachesEveryCopy() {
        session.run("CREATE TABLE copied (k int) DISTRIBUTED REPLICATED");
        JsonNode plan = json("ANALYZE", "INSERT INTO copied SELECT generate_series(1, $1::int)", 20);

        assertThat(plan.path("Kind").asString()).isEqualTo("catalog");
        assertThat(plan.at("/Plan/Node Type").asString()).isEqualTo("ModifyTable");
        assertThat(session.run("SELECT count(*) FROM t JOIN copied USING (k)").value())
                .isEqualTo("20");
    }

    @Test
    void aWriteCanBeExplainedInAReadOnlyTransaction() {
        session.run("BEGIN READ ONLY");
        try {
            assertThat(json("COSTS", "DELETE FROM t WHERE k = 1").path("Kind").asString())
                    .isEqualTo("routed");
            assertThat(json("COSTS", "DELETE FROM here").path("Kind").asString())
                    .isEqualTo("catalog");
            assertThat(session.fail("EXPLAIN ANALYZE DELETE FROM t").sqlState()).isEqualTo("25006");
        } finally {
            session.run("ROLLBACK");
        }
    }

    @Test
    void parametersReachCursorsAndPreparedStatements() {
        session.run("PREPARE one (int) AS SELECT v FROM t WHERE k = $1");
        assertThat(session.run("EXECUTE one ($1)", 17).value()).isEqualTo("7");
        assertThat(json("COSTS", "EXECUTE one (1 + 1)").path("Kind").asString()).isEqualTo("routed");
        session.run("BEGIN");
        try {
            session.run("DECLARE a CURSOR FOR SELECT k FROM t WHERE v = $1 ORDER BY k", 4);
            session.run("DECLARE b CURSOR FOR SELECT generate_series($1::int, 9)", 4);
            assertThat(session.run("FETCH 2 FROM a").firstColumn()).containsExactly("4", "14");
            assertThat(session.run("FETCH 2 FROM b").firstColumn()).containsExactly("4", "5");
        } finally {
            session.run("ROLLBACK");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            EXPLAIN ANALYSE VERBOSE TABLE t                              | Output: k, v
            EXPLAIN (SELECT * FROM t)                                    | (cost=
            EXPLAIN ("analyze" 'on', TIMING 0, BUFFERS, WAL) TABLE t     | Actual: tasks=2 rows=100
            EXPLAIN (SUMMARY, FORMAT JSON, FORMAT 'text') TABLE t        | Planning Time:
            EXPLAIN (FORMAT YAML) TABLE here                             | Node Type: "Seq Scan"
            EXPLAIN DECLARE c CURSOR FOR SELECT k FROM t ORDER BY k      | Merge: streaming
            EXPLAIN (GENERIC_PLAN) SELECT * FROM t WHERE k = $1          | Plan: routed
            EXPLAIN (GENERIC_PLAN) SELECT * FROM here WHERE k = $1       | Seq Scan on here
            """)
    void takesEachFormOfOption(String statement, String wanted) {
        Answer.Rows plan = session.run(statement);

        assertThat(plan.columns()).containsExactly(new ResultField("QUERY PLAN", "text"));
        assertThat(String.join("\n", plan.firstColumn())).contains(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EXPLAIN                                  | 42601
            EXPLAIN () TABLE t                       | 42601
            EXPLAIN (NONSENSE) TABLE t               | 42601
            EXPLAIN (COSTS maybe) TABLE t            | 42601
            EXPLAIN (SERVER_PLANS maybe) TABLE t     | 42601
            EXPLAIN VERBOSE ANALYZE TABLE t          | 42601
            EXPLAIN DROP TABLE t                     | 42601
            EXPLAIN (FORMAT pdf) TABLE t             | 22023
            EXPLAIN (TIMING) TABLE t                 | 22023
            EXPLAIN (FORMAT XML) TABLE t             | 0A000
            EXPLAIN CREATE TABLE u AS TABLE t        | 0A000
            """)
    void refuses(String statement, String sqlState) {
        assertThat(session.fail(statement).sqlState()).isEqualTo(sqlState);
    }

    @Test
    void anErrorPointsIntoTheWholeStatement() {
        String statement = "EXPLAIN (COSTS off) SELECT missing FROM t";

        assertThat(session.fail(statement).problem().path("position").asInt())
                .isEqualTo(statement.indexOf("missing") + 1);
    }

    private static JsonNode json(String option, String statement, Object... parameters) {
        Answer.Rows plan = session.run("EXPLAIN (FORMAT JSON, " + option + ") " + statement, parameters);
        assertThat(plan.columns()).containsExactly(new ResultField("QUERY PLAN", "json"));
        return JsonMapper.shared().readTree(plan.value()).required(0);
    }
}
