package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.CSV;
import static io.howdah.e2e.api.Http.NDJSON;
import static io.howdah.e2e.api.Http.SQL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** How a file is read. In the tables below, ¶ is a line feed, ← a carriage return, → a tab and ° a BOM. */
class LoadFilesIT {
    private static Http http;
    private static HowdahSession session;

    @BeforeAll
    static void connect() throws Exception {
        TestCluster cluster = TestCluster.shared();
        http = new Http(cluster.admin());
        session = cluster.sessionInNewSchema();
        session.run("CREATE TABLE t (id int, full_name text, day date, price numeric)");
    }

    @AfterAll
    static void disconnect() {
        session.close();
    }

    @BeforeEach
    void empty() {
        session.run("DELETE FROM t");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", quoteCharacter = '`', textBlock = """
            id,full_name,day,price¶1,"Zoë, Z",2026-03-04,1234.5¶2,,,¶                               ::
            °ID;Full Name;Day;PRICE←¶1;Zoë, Z;2026-03-04;1234.5←¶2;;;←¶                             ::
            price→day→fullName→id←1234.5→2026-03-04→Zoë, Z→1←→→→2                                   ::
            id|full_name|day|price|¶1|Zoë, Z|2026/03/04|1,234.5|¶2||||¶                             ::
            Price,,,¶"A report¶,,,¶id,full_name,day,price¶¶1,"Zoë, Z",4 Mar 2026,1234.5¶ ¶2,,,¶,,,¶ :: emptyRows=skip
            sep=^¶id^full_name^day^price¶1^Zoë, Z^2026-03-04^1234.5¶2^^^¶                           ::
            id, full_name, day, price¶1, "Zoë, Z", 2026-03-04, 1234.5¶2, , , ¶                      ::
            "id","full¶name","day","price"¶"1.0"," Zoë, Z ","2026-03-04","1234.5"¶"2","","",""      :: trim=true
            id;full_name;day;price¶1;Zoë, Z;04.03.2026;1.234,5¶2;;;                                 :: dateOrder=dmy&decimal=comma
            id,x,full_name,day,price¶1,a,"Zoë, Z",3/4/26,1234.5¶2,b,NA,NA,NA                        :: dateOrder=mdy&null=NA&ignore=X
            1;Zoë, Z;2026-03-04;1234.5;¶2;;;;                                                       :: header=false
            junk¶1234.5~x~1~Zoë, Z~2026-03-04¶~y~2~~                                                :: header=false&skip=1&delimiter=~&columns=price,,id,full_name,day
            Title¶Nr;Wer;Tag;Preis¶1;Zoë, Z;2026-03-04;1234.5¶2;;;                                  :: columns=id,full_name,day,price
            """)
    void aFileAsPeopleSaveItLoadsLikeACleanOne(String file, String options) {
        assertThat(load("t", options, CSV, file).json().get("rowCount").asInt()).isEqualTo(2);

        assertThat(rows("t")).isEqualTo("[[1, Zoë, Z, 2026-03-04, 1234.5], [2, null, null, null]]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", quoteCharacter = '`', textBlock = """
            id,day¶1,2026-01-01¶2,03/04/2026        ::              :: 22007 :: 3 :: day       :: dateOrder=
            id,price¶¶1,"1,234"                     ::              :: 22P02 :: 3 :: price     :: decimal=
            id;price¶1;12,5                         ::              :: 22P02 :: 2 :: price     :: decimal=comma
            id;price¶1;12¶2;1.234¶3;5               ::              :: 22P02 :: 3 :: price     :: decimal=
            id,remark¶1,a                           ::              :: 42703 :: 1 ::           :: ignore=
            Title¶id,ID¶1,1                         ::              :: 42701 :: 2 ::           :: more than once
            1,a,2026-01-01,5¶2,b,2026-01-01,5       ::              :: 22P04 :: 1 ::           :: header=false
            1,a¶2,b                                 :: columns=id,full_name :: 22P04 :: 1 ::   :: header=false
            day,id¶2026-01-01,1                     :: columns=id,day :: 22P04 :: 1 ::         :: another order
            1,a¶id,full_name¶2,b                    ::              :: 22P04 :: 1 ::           :: skip=1
            id,full_name¶1,"a¶b"¶2                  ::              :: 22P04 :: 4 :: full_name :: 1 field, not 2
            id,full_name¶1,a,b                      ::              :: 22P04 :: 2 ::           :: 3 fields, not 2
            id,¶1,¶2,b                              ::              :: 22P04 :: 3 ::           :: no column
            id,full_name¶1,"a¶2,b¶                  ::              :: 22P04 :: 2 :: full_name :: not closed
            id,full_name¶1,"a"b                     ::              :: 22P04 :: 2 :: full_name :: two quotes
            full_name¶a¶¶b                          ::              :: 22P04 :: 3 :: full_name :: emptyRows=
            id,day¶1,¶,¶2,                          ::              :: 22P04 :: 3 ::           :: emptyRows=
            id;day;¶1;;¶ ; ;                        ::              :: 22P04 :: 3 ::           :: emptyRows=
            id→day¶→¶1→                             ::              :: 22P04 :: 2 ::           :: emptyRows=
            ,,,¶1,a,,                               :: header=false :: 22P04 :: 1 ::           :: emptyRows=
            Nr,First¶1,Anna¶2,Bob¶price¶            ::              :: 22P04 :: 1 ::           :: columns=
            Nr;First¶1;Anna¶price¶2¶                ::              :: 22P04 :: 1 ::           :: skip=2
            First¶Anna¶Bob¶price¶                   ::              :: 22P04 :: 1 ::           :: header=false
            1,a¶¶id,full_name¶2,b                   ::              :: 22P04 :: 1 ::           :: skip=2
            Title¶1,a,extra¶id,full_name¶2,b        ::              :: 22P04 :: 2 ::           :: skip=2
            1,a¶id,full_name,day,price¶2,b,,        ::              :: 22P04 :: 1 ::           :: skip=1
            1,a,soon¶id,full_name,day¶2,b,          ::              :: 22P04 :: 1 ::           :: skip=1
            1;a¶id,full_name¶2,b                    ::              :: 22P04 :: 1 ::           :: skip=1
            Anna,,¶full_name,id,day¶Bob,2,          ::              :: 22P04 :: 1 ::           :: skip=1
            NA,a¶id,full_name¶2,b                   :: null=NA      :: 22P04 :: 1 ::           :: skip=1
            1,a,soon¶2,b,                           :: columns=id,full_name,day :: 22P04 :: 1 :: :: header=false
            Names¶x,Anna¶y,Bob                      :: columns=,full_name :: 22P04 :: 1 ::     :: header=false
            id,price¶1,n/a                          ::              :: 22P02 :: 2 :: price     :: null=
            1,5;2                                   :: header=false&columns=price,full_name :: 22P04 :: 1 :: :: delimiter=
            Title¶¶id,full_name¶1,"a¶b"¶¶x,c        ::              :: 22P02 :: 7 :: id        :: type integer
            ¶                                       ::              :: 22P04 :: 1 ::           :: empty
            """)
    void whatIsWrongOrAmbiguousIsNamed(
            String file, String options, String state, int line, String column, String help) {
        assertNames(load("t", options, CSV, file), state, line, column, help);
    }

    @Test
    void aSemicolonFileCanShowThatItsPointsAreDecimal() {
        load("t", null, CSV, "id;price¶1;1.234¶2;0.5").json();

        assertThat(rows("t")).isEqualTo("[[1, null, null, 1.234], [2, null, null, 0.5]]");
    }

    @Test
    void bytesMustBeInTheStatedCharset() {
        String file = "id,full_name\n" + "1,plain\n".repeat(50_000) + "2,Zoë\n";
        var latin = BodyPublishers.ofString(file, ISO_8859_1);

        assertNames(Http.send(request("t", null, CSV).POST(latin)), "22021", 50_002, "full_name", "charset=");
        assertNames(
                Http.send(request("t", null, CSV).POST(BodyPublishers.ofString(file, UTF_16))),
                "22021",
                1,
                null,
                "UTF-16");

        Http.send(request("t", "charset=windows-1252", CSV).POST(latin)).json();
        Http.send(request("t", null, CSV + ";charset=UTF-16").POST(BodyPublishers.ofString(file, UTF_16)))
                .json();
        assertThat(session.run("SELECT full_name FROM t WHERE id = 2").firstColumn())
                .containsExactly("Zoë", "Zoë");
    }

    @Test
    void aCsvResultLoadsBackUnchanged() {
        session.run("""
                CREATE TABLE source ("a,""b" text, "A" text, a bytea, j json, n float8, d timestamptz, l text[]);
                CREATE TABLE copy (LIKE source);
                INSERT INTO source
                SELECT t, t, convert_to(t, 'UTF8'), to_json(t), n, d, CASE WHEN t IS NOT NULL THEN ARRAY[t, NULL] END
                FROM unnest(
                    ARRAY[NULL, '', ' ', 'NULL', '\\N', '\\D', '\\.', '"', E'a\\r\\nb\\t', ',;|', '=1', '😀'],
                    ARRAY[NULL, 'NaN', '-Infinity', 1.234, 1e-300]::float8[],
                    ARRAY[NULL, 'infinity', '0044-03-15 BC', '12345-01-02 03:04:05.6']::timestamptz[]) AS u (t, n, d);
                INSERT INTO source ("A") VALUES (' ')""");
        String csv = Http.send(
                        http.request("/v1/query?session=" + session.client().id(), SQL, "TABLE source")
                                .setHeader("Accept", CSV))
                .body();

        Http.send(request("copy", "emptyRows=keep", CSV).POST(BodyPublishers.ofString(csv)))
                .json();

        assertThat(session.run("TABLE copy").rows())
                .hasSize(13)
                .isEqualTo(session.run("TABLE source").rows());
    }

    @Test
    void theReplyCountsTheLinesThatWereNoRows() {
        assertThat(load("t", "emptyRows=skip", CSV, "Title¶id,day¶1,¶,¶").json())
                .isEqualTo(Http.parse("{\"rowCount\": 1, \"skippedLines\": 2}"));
        assertThat(load("t", null, CSV, "id,day¶").json()).isEqualTo(Http.parse("{\"rowCount\": 0}"));
    }

    @Test
    void aLineThatCannotBeARowNeedsNoOption() {
        session.run("CREATE TABLE people (name text, id int NOT NULL)");

        assertThat(load("people", null, CSV, "Staff,¶,¶name,id¶Anna,1¶,¶¶,,¶").json())
                .isEqualTo(Http.parse("{\"rowCount\": 1, \"skippedLines\": 5}"));
        assertThat(load("people", null, CSV, "Staff¶¶id¶2¶").json())
                .isEqualTo(Http.parse("{\"rowCount\": 1, \"skippedLines\": 2}"));
        assertThat(rows("people")).isEqualTo("[[Anna, 1], [null, 2]]");
    }

    @Test
    void ndjsonHasAnObjectForEachRow() {
        session.run("CREATE TABLE docs (id serial, doc jsonb, tags text[], n numeric, kind text DEFAULT 'none')");

        load("docs", "ignore=extra", NDJSON, """
                °{"ID": 10.0, "doc": "s", "tags": ["a", null], "n": 0.10000000000000000000010, "kind": null}←

                {"doc": {"a": [1]}, "extra": {}, "n": "7", "kind": ["\\\\D"]}
                {}""").json();

        assertThat(rows("docs"))
                .isEqualTo("[[1, {\"a\": [1]}, null, 7, [\"\\\\D\"]], [2, null, null, null, none],"
                        + " [10, \"s\", {a,NULL}, 0.10000000000000000000010, null]]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", textBlock = """
            {"id": 1}¶¶{"id": 2        :: 22P04 :: 3 ::     :: one JSON object
            [{"id": 1}]                :: 22P04 :: 1 ::     :: one JSON object
            {"id": 1} {"id": 2}        :: 22P04 :: 1 ::     :: one JSON object
            {"id": 1}¶{"other": 2}     :: 42703 :: 2 ::     :: ignore=
            {"id": 1, "ID": 2}         :: 42701 :: 1 ::     :: more than once
            {"day": "03/04/2026"}      :: 22007 :: 1 :: day :: dateOrder=
            {"id": 1}¶¶{"id": 1.5}     :: 22P02 :: 3 :: id  :: type integer
            """)
    void whatIsWrongInNdjsonIsNamed(String file, String state, int line, String column, String help) {
        assertNames(load("t", null, NDJSON, file), state, line, column, help);
    }

    @Test
    void wrongOptionsAndTablesAreRefused() {
        load("nothing", null, CSV, "id¶1").problem(404, "42P01");
        load("t", "dateorder=dmy", CSV, "id¶1").problem(400, "08P01");
        for (String option : new String[] {"dateOrder=x", "header=x", "charset=x", "delimiter=ab", "skip=-1"}) {
            load("t", option, CSV, "id¶1").problem(400, "22023");
        }
    }

    @Test
    void aRowPastTheLimitIsRefused() {
        assertNames(
                load("t", null, CSV, "id,full_name¶1,\"" + "a\n".repeat(9 << 20)), "54000", 2, "full_name", "quote");
    }

    private static void assertNames(Http.Reply reply, String state, int line, String column, String help) {
        JsonNode problem = reply.problem(400, state);
        assertThat(problem.path("line").asInt()).as(reply.body()).isEqualTo(line);
        assertThat(problem.path("column").asString(null)).as(reply.body()).isEqualTo(column);
        assertThat(problem.get("detail").asString()).startsWith("line " + line);
        assertThat(reply.body()).contains(help);
        assertThat(rows("t")).isEqualTo("[]");
    }

    private static String rows(String table) {
        return session.run("SELECT * FROM " + table + " ORDER BY id").rows().toString();
    }

    private static Http.Reply load(String table, String options, String contentType, String file) {
        String text =
                file.replace('¶', '\n').replace('←', '\r').replace('→', '\t').replace('°', '\uFEFF');
        return Http.send(request(table, options, contentType).POST(BodyPublishers.ofString(text)));
    }

    private static HttpRequest.Builder request(String table, String options, String contentType) {
        String path = "/v1/tables/" + session.schema() + "." + table + "/rows";
        return http.request(options == null ? path : path + "?" + options, contentType, "");
    }
}
