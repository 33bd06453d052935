package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row on the wrong worker still counts in a scan, so only a look at each worker finds it. */
class InsertSelectIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            colocated               | off | SELECT k FROM source
            repartitioned           | off | SELECT k + 1 FROM source
            through the coordinator | off | SELECT row_number() OVER () FROM source
            through the coordinator | off | SELECT unnest(array_agg(k)) FROM source
            shard by shard          | on  | SELECT unnest(array_agg(k)) FROM source
            shard by shard          | on  | SELECT k FROM (SELECT k, row_number() OVER () FROM source) s
            through the coordinator | on  | SELECT unnest(array_agg(k + 1)) FROM source
            """)
    void everyRowIsOnItsOwner(String kind, String setting, String query) throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = cluster.sessionInNewSchema()) {
            session.run("SET howdah.shard_count = 11; SET howdah.allow_unsafe_insert_select_pushdown = " + setting);
            session.run(
                    "CREATE TABLE source (k int) DISTRIBUTED BY (k); CREATE TABLE target (k int) DISTRIBUTED BY (k)");
            session.run("INSERT INTO source SELECT generate_series(1, 3000)");
            String insert = "INSERT INTO target " + query;

            assertThat(session.run("EXPLAIN " + insert).firstColumn()).startsWith("Plan: " + kind);
            assertThat(session.run(insert).rowCount()).isEqualTo(3000);

            String group = session.run(
                            "SELECT colocation_group FROM howdah.placement WHERE relation = 'target'::regclass")
                    .value();
            String owned = "SELECT count(*) FROM " + Quote.name(session.schema(), "target") + ", howdah.owned_shards"
                    + " WHERE colocation_group = " + group
                    + " AND get_bit(shards, (((hashint8(k) + 2147483648) * 11) >> 32)::int) = 1";
            long onOwners = 0;
            for (String worker : cluster.workers()) {
                try (PostgresSession direct = cluster.connect(worker)) {
                    onOwners += Long.parseLong(direct.run(owned).value());
                }
            }
            assertThat(onOwners).isEqualTo(3000);
        }
    }
}
