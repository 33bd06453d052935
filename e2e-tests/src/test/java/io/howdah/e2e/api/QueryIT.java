package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.CSV;
import static io.howdah.e2e.api.Http.JSON;
import static io.howdah.e2e.api.Http.NDJSON;
import static io.howdah.e2e.api.Http.SQL;
import static io.howdah.e2e.api.Http.parse;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Results, parameters and batches. */
class QueryIT {
    private static final String FAILS_LATE = "SELECT n, 1 / (200000 - n) FROM generate_series(1, 200000) n";

    private static Http http;
    private static HowdahSession session;

    @BeforeAll
    static void connect() throws Exception {
        TestCluster cluster = TestCluster.shared();
        http = new Http(cluster.admin());
        session = cluster.sessionInNewSchema();
        session.run("CREATE DOMAIN age AS int; CREATE DOMAIN ages AS age[]; CREATE TABLE t (id int PRIMARY KEY)");
    }

    @AfterAll
    static void disconnect() {
        session.close();
    }

    @Test
    void aResultHasItsTagAndTheNoticesOfItsStatements() {
        JsonNode result = http.sql("COMMIT; DO $$ BEGIN RAISE NOTICE 'a \"b\"' USING DETAIL = 'c'; END $$")
                .json();

        assertThat(result.get("commandTag").asString()).isEqualTo("DO");
        assertThat(result.get("notices")).isEqualTo(parse("""
                [{"severity": "WARNING", "sqlState": "25P01", "message": "there is no transaction in progress"},
                 {"severity": "NOTICE", "sqlState": "00000", "message": "a \\"b\\"", "detail": "c"}]"""));
    }

    @Test
    void aResultHasColumnsRowsACountAndStats() {
        Http.Reply reply = http.sql("SELECT 0; SELECT 1::int8 AS id");

        assertThat(reply.json()).isEqualTo(parse("""
                {"columns": [{"name": "id", "type": "int8"}], "rows": [["1"]], "rowCount": 1, "commandTag": "SELECT 1", "notices": [],
                 "stats": {"workers": 0, "tasks": 0, "rowsToCoordinator": 0, "rowsShuffled": 0, "merge": "none",
                           "segments": 0, "rowsFromSegments": 0}}"""));
        assertThat(reply.header("Howdah-Query-Id")).isNotEmpty();
        assertThat(reply.header("Transfer-Encoding")).isEqualTo("chunked");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true, 1::int2, -2, 3::int8, 4.50, NULL::int             | [true,1,-2,"3","4.50",null]
            1.5::float4, 1e100::float8, 'NaN'::float8, '-inf'::real | [1.5,1e+100,"NaN","-Infinity"]
            '{"a":  1.000000000000000000010}'::json, '"s"'::jsonb   | [{"a":  1.000000000000000000010},"s"]
            ARRAY[[1, 2], [3, NULL]], '{}'::int[], '[0:0]={t}'::bool[] | [[[1,2],[3,null]],[],[true]]
            ARRAY['NULL', NULL, '', 'a"b,}'], ARRAY[1::int8]        | [["NULL",null,"","a\\"b,}"],["1"]]
            ARRAY['{"a": "\\n"}'::jsonb, 'null'], ARRAY[box '1,1,0,0', box '2,2,0,0'] | [[{"a": "\\n"},null],["(1,1),(0,0)","(2,2),(0,0)"]]
            5::age, ARRAY[6::age], '{7}'::ages, '1 2'::int2vector   | [5,[6],[7],"1 2"]
            DATE '2026-03-04', '\\x00'::bytea, ROW(1, 'a b')        | ["2026-03-04","\\\\x00","(1,\\"a b\\")"]
            FROM generate_series(1, 2)                              | [],[]
            """)
    void valuesAreJsonsOwnWhereNothingIsLost(String list, String rows) {
        assertThat(query(Map.of(
                                "sql",
                                "SELECT " + list,
                                "session",
                                session.client().id()))
                        .body())
                .contains("\"rows\":[" + rows + "],");
    }

    @Test
    void valuesCanAllBeText() {
        assertThat(query(Map.of("sql", "SELECT true, 1, ARRAY[1], '{}'::json, NULL", "values", "text"))
                        .json()
                        .get("rows"))
                .isEqualTo(parse("[[\"t\", \"1\", \"{1}\", \"{}\", null]]"));
    }

    @Test
    void parametersOfEveryKindKeepTheirDigits() {
        String digits = "1234567890".repeat(200) + ".10";
        JsonNode reply = http.post("/v1/query", """
                        {"sql": "SELECT $1::numeric, $2::int8[], $3::jsonb, $4::jsonb, $5::bool, $6::text, $7::text",
                         "params": [%s, [[9007199254740993], [null]], [1.10], {"a": []}, true, null, "'; --"],
                         "values": "text"}""".formatted(digits)).json();

        assertThat(reply.at("/rows/0")).isEqualTo(parse("""
                ["%s", "{{9007199254740993},{NULL}}", "[1.10]", "{\\"a\\": []}", "t", null, "'; --"]""".formatted(digits)));
    }

    @Test
    void aLargeStatementAndManyParametersWork() {
        assertThat(session.run("SELECT length('" + "x".repeat(5_000_000) + "')").value())
                .isEqualTo("5000000");

        String list = IntStream.rangeClosed(1, 65_535).mapToObj(n -> "$" + n).collect(joining(","));
        Object[] values = IntStream.rangeClosed(1, 65_535).boxed().toArray();
        assertThat(session.run("SELECT sum(n) FROM unnest(ARRAY[" + list + "]::int[]) n", values)
                        .value())
                .isEqualTo("2147450880");
        query(Map.of("sql", "SELECT 1", "params", new int[65_536])).problem(400, "54000");

        assertThat(session.run("SELECT cardinality($1::int[])", (Object) new int[3_000_000])
                        .value())
                .isEqualTo("3000000");
    }

    @Test
    void acceptPicksTheFormat() {
        String sql = "SELECT * FROM (VALUES (1, E'[\\n]'::json, ''), (2, NULL, NULL)) v (a, b, c)";

        List<String> lines = http.sql(sql, NDJSON).body().lines().toList();
        assertThat(lines).hasSize(4);
        assertThat(parse(lines.get(0)).at("/columns/1/type").asString()).isEqualTo("json");
        assertThat(lines.subList(1, 3)).containsExactly("[1,[ ],\"\"]", "[2,null,null]");
        assertThat(parse(lines.get(3)).get("rowCount").asInt()).isEqualTo(2);

        Http.Reply csv = http.sql(sql, "application/json;q=0.5, text/*");
        assertThat(csv.header("Content-Type")).isEqualTo("text/csv;charset=UTF-8");
        assertThat(csv.body()).isEqualTo("a,b,c\n1,\"[\n]\",\"\"\n2,,\n");
        assertThat(http.sql(sql, "*/*").header("Content-Type")).isEqualTo(JSON);
    }

    @Test
    void aLateErrorNeverLooksLikeSuccess() {
        JsonNode json = http.sql(FAILS_LATE).json();
        assertThat(json.get("rows")).isNotEmpty();
        assertThat(json.has("rowCount")).isFalse();
        assertThat(json.at("/error/sqlState").asString()).isEqualTo("22012");

        String lastLine = http.sql(FAILS_LATE, NDJSON).body().lines().toList().getLast();
        assertThat(parse(lastLine).at("/error/sqlState").asString()).isEqualTo("22012");

        assertThatThrownBy(() -> http.sql(FAILS_LATE, CSV)).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void anEarlyErrorIsAProblemWithPostgresFields() {
        assertThat(http.sql("SELECT 1; SELECT nope", CSV)
                        .problem(400, "42703")
                        .get("position")
                        .asInt())
                .isEqualTo(18);

        JsonNode problem = session.fail("INSERT INTO t VALUES (-1), (-1)").problem();
        assertThat(problem.get("status").asInt()).isEqualTo(409);
        assertThat(problem.get("constraint").asString()).isEqualTo("t_pkey");
        assertThat(problem.get("table").asString()).isEqualTo("t");
        assertThat(problem.get("errorDetail").asString()).contains("(-1)");
    }

    @Test
    void bareSqlIsReadInItsStatedCharset() {
        var latin = BodyPublishers.ofString("SELECT 'é'", ISO_8859_1);

        Http.send(http.request("/v1/query", SQL, "").POST(latin)).problem(400, "22021");
        assertThat(Http.send(http.request("/v1/query", SQL + ";charset=ISO-8859-1", "")
                                .POST(latin))
                        .body())
                .contains("[[\"é\"]]");
    }

    @Test
    void aBatchGivesAResultForEachStatement() {
        JsonNode results = batch(
                        Map.of("sql", "INSERT INTO t VALUES ($1), (2)", "params", List.of(1)),
                        Map.of("sql", "SELECT generate_series(1, 200000)"),
                        Map.of("sql", "DELETE FROM t WHERE id < 3 RETURNING id"))
                .json()
                .get("results");

        assertThat(results.valueStream().map(result -> result.get("rowCount").asInt()))
                .containsExactly(2, 200_000, 2);
        assertThat(results.at("/1/rows/199999/0").asInt()).isEqualTo(200_000);
        assertThat(results.at("/2/rows")).isEqualTo(parse("[[1], [2]]"));
    }

    @Test
    void aFailedBatchLeavesNothingAndNamesItsStatement() {
        Http.Reply reply =
                batch(Map.of("sql", "INSERT INTO t VALUES (7)"), Map.of("sql", FAILS_LATE), Map.of("sql", "SELECT 1"));

        assertThat(reply.problem(400, "22012").get("statementIndex").asInt()).isEqualTo(1);
        assertThat(session.run("SELECT FROM t WHERE id = 7").rows()).isEmpty();
    }

    private static Http.Reply query(Map<String, Object> body) {
        return Http.send(http.api().request("POST", "/v1/query", body));
    }

    private static Http.Reply batch(Map<?, ?>... statements) {
        Map<String, Object> body =
                Map.of("statements", statements, "session", session.client().id());
        return Http.send(http.api().request("POST", "/v1/batch", body));
    }
}
