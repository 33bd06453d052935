package io.howdah.e2e.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Session;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.Test;

/** Runs generated PL/pgSQL natively on plain PostgreSQL, and stepped through on the cluster, where its table is distributed. */
class RandomProgramsIT {
    private static final long FIRST_SEED = Long.getLong("random.seed", 1);
    private static final int COUNT = Integer.getInteger("random.count", 60);
    private static final String TABLE = "CREATE TABLE t (k int PRIMARY KEY, n int)";

    @Test
    void answersAsNativeCodeDoes() throws Exception {
        try (HowdahSession howdah = TestCluster.shared().sessionInNewSchema();
                OracleDatabase database = OracleDatabase.create();
                PostgresSession oracle = database.connect()) {
            howdah.run(TABLE + " DISTRIBUTED BY (k)");
            oracle.run(TABLE);
            for (long seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
                String body = new Programs(seed).body();
                Answer.Rows wanted = (Answer.Rows) run(oracle, body);
                assertThat(run(howdah, body).differenceFrom(wanted, true))
                        .as("seed %d:%n%s", seed, body)
                        .isEmpty();
            }
        }
    }

    private static Answer run(Session session, String body) {
        session.run("DELETE FROM t");
        session.run("INSERT INTO t SELECT g, g * 2 FROM generate_series(1, 4) g");
        session.run("CREATE OR REPLACE FUNCTION f() RETURNS text LANGUAGE plpgsql AS $body$" + body + "$body$");
        return session.attempt("SELECT f()");
    }
}
