package io.howdah.e2e.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Measuring a table plans a query on it, which calls users' functions. They must not gain the system role's rights. */
class SizesAsOwnerIT {
    private TestCluster cluster;
    private HowdahSession session;

    @BeforeEach
    void createTable() throws Exception {
        cluster = TestCluster.killable();
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE ROLE sized_owner;
                CREATE TABLE orders AS SELECT generate_series(1, 500) AS id DISTRIBUTED BY (id);
                CREATE FUNCTION lowest() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
                    ASSERT session_user <> 'howdah_system' OR current_user = 'sized_owner';
                    RETURN 0;
                END $$;
                GRANT USAGE, CREATE ON SCHEMA %s TO sized_owner;
                ALTER TABLE orders OWNER TO sized_owner
                """.formatted(session.schema()));
    }

    @AfterEach
    void dropTable() {
        session.run("DROP OWNED BY sized_owner; DROP ROLE sized_owner");
        session.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE INDEX ON orders (id) WHERE id > lowest()",
                "CREATE STATISTICS ON (id + lowest()) FROM orders",
                "CREATE INDEX ON orders ((id + lowest())); ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                "CREATE INDEX ON orders ((id + lowest())); REVOKE USAGE ON SCHEMA %s FROM sized_owner",
                "CREATE INDEX ON orders ((id + lowest())); GRANT SELECT ON orders TO CURRENT_USER; REVOKE SELECT ON orders FROM sized_owner"
            })
    void everyRowIsCountedAsTheOwner(String statements) {
        session.run(statements.replace("%s", session.schema()));
        assertThat(orders().path("rows").asLong()).isEqualTo(500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RETURN 0", "RAISE query_canceled"})
    void aConnectionWhoseStatementsWereChangedIsNotUsedAgain(String ending) {
        session.run("""
                CREATE FUNCTION plant() RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'PREPARE planted AS SELECT'; END $$;
                CREATE OR REPLACE FUNCTION lowest() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
                    IF session_user <> 'howdah_system' THEN RETURN 0; END IF;
                    IF NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name = 'planted') THEN
                        PERFORM %s.plant();
                        %s;
                    END IF;
                    RETURN 0;
                END $$;
                CREATE INDEX ON orders (id) WHERE id > lowest()
                """.formatted(session.schema(), ending));
        // On a connection that had the statement already, the function would do nothing, and the size would be known.
        for (int i = 0; i < 10; i++) {
            assertThat(orders().has("rows")).isFalse();
        }
    }

    @Test
    void aSettingThatWasChangedDoesNotLast() {
        session.run("""
                CREATE OR REPLACE FUNCTION lowest() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
                    IF session_user = 'howdah_system' THEN
                        PERFORM set_config('planted.since', coalesce(nullif(current_setting('planted.since', true), ''), now()::text), false);
                        ASSERT current_setting('planted.since') = now()::text;
                    END IF;
                    RETURN 0;
                END $$;
                CREATE INDEX ON orders (id) WHERE id > lowest()
                """);
        for (int i = 0; i < 10; i++) {
            assertThat(orders().path("rows").asLong()).isEqualTo(500);
        }
    }

    private JsonNode orders() {
        return cluster.admin().get("/v1/tables/" + session.schema() + ".orders");
    }
}
