package io.howdah.e2e;

import static io.howdah.e2e.harness.Deployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A session has the catalog's defaults on every server, whatever a worker's own are. */
class ServerSettingsIT {
    private static final String VALUES = """
            SELECT DISTINCT f, f::text, i::text, t::text, b::text, '01/02/2003'::text::date + 0 * k, current_setting('app.tenant', true)
            FROM (SELECT * FROM t OFFSET 0) a JOIN (SELECT k AS next FROM t) b ON next = k + 1
            """;

    @Test
    void noServersOwnSettingsChangeAnAnswer() throws Exception {
        try (TestCluster cluster = TestCluster.start("settings", 2, "howdah.default-placement=hashed")) {
            configure(cluster, "worker-2", """
                    ALTER SYSTEM SET extra_float_digits = -3
                    ALTER SYSTEM SET IntervalStyle = sql_standard
                    ALTER SYSTEM SET TimeZone = 'Asia/Tokyo'
                    ALTER SYSTEM SET array_nulls = off
                    ALTER ROLE howdah_user SET bytea_output = escape
                    ALTER ROLE howdah_user SET idle_in_transaction_session_timeout = '1ms'
                    ALTER ROLE howdah_user SET default_transaction_read_only = on
                    ALTER ROLE howdah_system SET idle_session_timeout = '1ms'
                    """.replace("howdah_user", HowdahDatabase.USER_ROLE));
            cluster.service("worker-2").stop();
            cluster.restart();
            configure(cluster, "catalog", """
                    ALTER SYSTEM SET TimeZone = 'America/New_York'
                    ALTER DATABASE howdah SET DateStyle = 'German, DMY'
                    ALTER DATABASE howdah SET app.tenant = 'a'
                    ALTER DATABASE howdah SET statement_timeout = '1h'
                    """);
            eventually()
                    .until(() -> alone(cluster, "SHOW statement_timeout").equals("1h")
                            && alone(cluster, "SHOW TimeZone").equals("America/New_York"));

            try (HowdahSession session = cluster.session()) {
                session.run("""
                        CREATE TABLE t (k int, f float4, i interval, t timestamptz, b bytea);
                        INSERT INTO t SELECT g, 16777216, '-1 day 2 hours', '2020-01-01 00:00Z', 'a' FROM generate_series(1, 20) g
                        """);
                assertThat(session.run("EXPLAIN TABLE t").toString()).contains("worker-2");
                String usual =
                        "[[1.6777216e+07, 1.6777216e+07, -1 days +02:00:00, 2019-12-31 19:00:00-05, \\x61, 2003-02-01, a]]";
                assertThat(session.run(VALUES).rows()).hasToString(usual);
                for (String reset : List.of("RESET ALL", "RESET app.tenant; SET TIME ZONE LOCAL")) {
                    session.run("SET TimeZone = 'UTC'; SET app.tenant = 'b'");
                    assertThat(session.run(VALUES).rows().toString()).contains("00:00:00+00", ", b]");
                    assertThat(session.run(reset + "; SELECT '2020-01-01 00:00Z'::timestamptz")
                                    .value())
                            .endsWith("-05");
                    assertThat(session.run(VALUES).rows()).hasToString(usual);
                }
                session.run("DISCARD ALL");
                assertThat(session.run(VALUES).rows()).hasToString(usual);
            }

            // One machine has one ICU, so the catalog only reports another. A kept plan takes no notice of a change to
            // a built-in function, and a new schema drops all kept plans.
            configure(cluster, "catalog", """
                    CREATE OR REPLACE FUNCTION pg_catalog.pg_collation_actual_version(oid) RETURNS text LANGUAGE sql RETURN '0.1'
                    CREATE SCHEMA passing; DROP SCHEMA passing
                    """);
            assertThatThrownBy(cluster::addWorker).hasMessageContaining("may sort text in another order");
        }
    }

    private static void configure(TestCluster cluster, String server, String lines) {
        try (PostgresSession postgres = cluster.connect(server)) {
            lines.lines().forEach(postgres::run);
            postgres.run("SELECT pg_reload_conf()");
        }
    }

    private static String alone(TestCluster cluster, String query) {
        try (HowdahSession session = cluster.session()) {
            return session.run(query).value();
        }
    }
}
