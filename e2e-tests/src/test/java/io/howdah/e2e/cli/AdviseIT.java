package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AdviseIT {
    @Test
    void itsSqlRunsAsItIsAndItsCommentsNameTheCosts() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = cluster.sessionInNewSchema();
                CommandLoop howdah = new CommandLoop(cluster.home())) {
            session.run("""
                    CREATE TABLE tiers (id int PRIMARY KEY);
                    CREATE TABLE guilds (id bigint PRIMARY KEY, tier int REFERENCES tiers);
                    CREATE TABLE members (id int PRIMARY KEY, guild_id bigint REFERENCES guilds, UNIQUE (guild_id, id));
                    CREATE TABLE "it's\nodd" (guild_id bigint, member int CONSTRAINT of_member REFERENCES members);
                    CREATE TABLE rooms (guild_id bigint, hours int4range, CONSTRAINT apart EXCLUDE USING gist (hours WITH &&));
                    CREATE TABLE notes (body text)
                    """);

            JsonNode advice = cluster.admin().get("/v1/advice?key=guild_id");
            assertThat(advice.path("sql").asString())
                    .contains("unique index members_pkey. Add guild_id to it.")
                    .contains("foreign key of_member to members. Make it pair guild_id with members.guild_id too.")
                    .contains("Refused: exclusion constraint \"apart\"")
                    .doesNotContain("members_guild_id_id_key", "members_guild_id_fkey", "guilds_tier_fkey");
            assertThat(howdah.run("advise --key guild_id"))
                    .contains("create_reference_table('" + session.schema() + ".tiers')");

            session.run("BEGIN;" + advice.path("sql").asString());
            assertThat(session.run("""
                            SELECT concat_ws(' ', relname, kind, key_name) FROM howdah.placed_table JOIN pg_class ON oid = relation
                            WHERE relnamespace = current_schema::regnamespace
                            """).firstColumn())
                    .containsExactlyInAnyOrder(
                            "tiers reference",
                            "guilds hashed id",
                            "members hashed guild_id",
                            "it's\nodd hashed guild_id");
            session.run("ROLLBACK");
            assertThatThrownBy(() -> cluster.admin().get("/v1/advice?key=absent"))
                    .hasMessageContaining("no local table has a column");
        }
    }
}
