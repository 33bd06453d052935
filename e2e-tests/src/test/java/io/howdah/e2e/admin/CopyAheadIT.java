package io.howdah.e2e.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.ShardLock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Statements answer as one PostgreSQL does while a job has copied some rows ahead, all of them, and after it has switched. */
class CopyAheadIT {
    private static final String TABLES = """
        CREATE TYPE mood AS ENUM ('calm', 'cross');
        CREATE DOMAIN label AS varchar(20) NOT NULL;
        CREATE TABLE kinds (kind int PRIMARY KEY);
        CREATE TABLE accounts (
            id int PRIMARY KEY, tenant int, email text UNIQUE, kind int REFERENCES kinds ON DELETE CASCADE, balance numeric, name label DEFAULT 'a',
            twice numeric GENERATED ALWAYS AS (2 * balance) STORED);
        CREATE TABLE notes (id int REFERENCES accounts ON DELETE CASCADE ON UPDATE CASCADE, note json, mood mood, rate float8, tags text[]);
        CREATE TABLE events (id int, day int, body text) PARTITION BY RANGE (day);
        CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (5);
        CREATE TABLE late PARTITION OF events DEFAULT;
        CREATE INDEX ON events (day, body);
        CREATE TABLE few (id int, n int);
        CREATE TABLE codes (id int PRIMARY KEY, n int);
        CREATE FUNCTION folded(name text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
            BEGIN ASSERT current_user <> 'howdah_system'; RETURN lower(name); END $$;
        CREATE TABLE guarded (id int, name text, size int GENERATED ALWAYS AS (length(name)) STORED, mood mood DEFAULT 'calm');
        CREATE UNIQUE INDEX ON guarded (folded(name), size) WHERE mood = 'calm' AND folded('A') = 'a';
        CREATE POLICY most ON guarded USING (id > 0);
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        INSERT INTO codes SELECT g, 1 FROM generate_series(1, 10000) g;
        INSERT INTO guarded SELECT g, 'n' || g FROM generate_series(1, 10000) g;
        INSERT INTO kinds SELECT generate_series(0, 49);
        INSERT INTO accounts SELECT g, g % 97, g || '@example.com', g % 50, g FROM generate_series(1, 10000) g;
        INSERT INTO notes SELECT 1 + g % 5000, '{"a":  1}', 'calm', g % 2 / 3.0, '{"a b",NULL}' FROM generate_series(1, 15000) g;
        INSERT INTO events SELECT g, g % 10, CASE WHEN g % 3 > 0 THEN e'x\\t' || g END FROM generate_series(1, 20000) g;
        INSERT INTO few SELECT g, g FROM generate_series(1, 20) g
        """;

    private static final String PLACE = """
        SELECT create_reference_table('kinds');
        SELECT create_distributed_table('accounts', 'id', colocate_with => 'none', shard_count => 4);
        SELECT create_distributed_table(name::regclass, 'id', colocate_with => 'accounts') FROM unnest('{notes,events,few,codes,guarded}'::text[]) name
        """;

    private static final List<String> READS = List.of(
            "SELECT count(*), sum(hashtext(a::text)) FROM accounts a",
            "SELECT count(*), sum(hashtext(n::text)) FROM notes n",
            "SELECT count(*), sum(hashtext(e::text)) FROM events e",
            "SELECT count(*), sum(hashtext(c::text)), (SELECT sum(hashtext(g::text)) FROM guarded g) FROM codes c",
            "SELECT count(*), sum(n) FROM late LEFT JOIN few USING (id)",
            "SELECT count(*), count(a.id), count(n.id) FROM accounts a FULL JOIN notes n ON n.id = a.id",
            "SELECT count(*) FROM accounts a JOIN events e ON e.day = a.tenant AND e.id < 100 WHERE NOT EXISTS (SELECT FROM notes n WHERE n.id = a.id)",
            "SELECT id FROM accounts ORDER BY balance, id LIMIT 30",
            "SELECT * FROM accounts WHERE id IN (1, 2, 3, 4, 5, 6, 7, 8) OR email = '9@example.com' ORDER BY id",
            "SELECT id FROM accounts WHERE email = '1@example.com'");

    /** Each # is the number of the round. */
    private static final List<String> WRITES = List.of(
            "UPDATE accounts SET balance = balance + 0.50 WHERE id % 7 = #",
            "DELETE FROM accounts WHERE id % 100 = 1#",
            "DELETE FROM kinds WHERE kind = 4#",
            "UPDATE notes SET rate = rate + 0.1, mood = 'cross' WHERE id % 11 = #",
            "INSERT INTO notes SELECT * FROM notes WHERE id < 40",
            "UPDATE events SET day = (day + 3) % 10 WHERE id % 13 = #",
            "DELETE FROM events e USING few WHERE e.id = few.n + 20 * #",
            "MERGE INTO events e USING few ON e.id = few.id + 100 WHEN MATCHED THEN UPDATE SET body = NULL WHEN NOT MATCHED BY SOURCE AND e.id % 500 = # THEN DELETE",
            "UPDATE few SET n = n + 1",
            "UPDATE accounts SET id = id + 20000, tenant = tenant + 1 WHERE id % 100 = 2# AND id < 2000",
            // Each of these values comes to a row on any worker, while the ghost of its last row is still about.
            """
            BEGIN;
            DELETE FROM accounts WHERE id % 100 = 3# AND id < 3000;
            INSERT INTO accounts SELECT g + 10#000, g % 89, g || '@example.com', 1, 0 FROM generate_series(3#, 3000, 100) g;
            COMMIT""",
            "INSERT INTO accounts SELECT g + 20#000, 1, g || '@example.com', 1, 0 FROM generate_series(1, 60) g ON CONFLICT DO NOTHING",
            "INSERT INTO accounts SELECT g + 30#000, 1, '1@example.com', 1, 0 FROM generate_series(1, 1) g",
            // A key update runs on the row's old worker, which may have the ghost of the new key's last row.
            "BEGIN; DELETE FROM accounts WHERE id BETWEEN 6#00 AND 6#19; UPDATE accounts SET id = id - 1000 WHERE id BETWEEN 7#00 AND 7#19; COMMIT",
            "BEGIN; DELETE FROM codes WHERE id BETWEEN #00 AND #19; UPDATE codes SET id = id - 5000 WHERE id BETWEEN 5#00 AND 5#19; COMMIT",
            """
            BEGIN;
            DELETE FROM guarded WHERE id BETWEEN #00 AND #19;
            INSERT INTO guarded SELECT g + 20000, 'N' || g FROM generate_series(#00, #19) g;
            COMMIT""",
            // The ghosts still have the value that would fail.
            "UPDATE codes SET n = 1 + #",
            "SELECT count(*) FROM codes WHERE 1 / (n - #) > 0",
            "INSERT INTO notes VALUES (-1)",
            "BEGIN; DELETE FROM notes; ROLLBACK");

    private TestCluster cluster;
    private Admin admin;
    private HowdahSession session;
    private PostgresSession gate;
    private OracleDatabase database;
    private PostgresSession oracle;
    private int round;

    @BeforeEach
    void createTables() throws Exception {
        cluster = TestCluster.shared();
        admin = new Admin(cluster.admin());
        session = cluster.sessionInNewSchema();
        gate = cluster.connect("catalog");
        database = OracleDatabase.create();
        oracle = database.connect();
        session.run("SET statement_timeout = '1min'; " + TABLES);
        oracle.run(TABLES);
    }

    @AfterEach
    void dropTables() {
        gate.close();
        session.close();
        oracle.close();
        database.close();
    }

    @Test
    void whileAShardMoves() {
        session.run(PLACE);
        JsonNode shard = shard();
        try (HowdahSession early = cluster.session().inSchema(session.schema());
                HeldJob job = new HeldJob(cluster, () -> admin.moveAway(shard))) {
            job.awaitSomeCopied();
            writeAndRead();
            holdAsAWriter(shard);
            job.copyAll();
            writeAndRead();
            early.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
            Answer.Rows before = early.run(READS.getFirst());
            job.switchWhen(() -> gate.run("ROLLBACK"));
            writeAndRead();
            job.finish();
            assertThat(early.run(READS.getFirst()).rows()).isEqualTo(before.rows());
            early.run("COMMIT");
        }
        assertThat(shard().path("worker")).isNotEqualTo(shard.path("worker"));
        finalCheck();
    }

    @Test
    void whileAKeyChanges() {
        session.run(PLACE);
        throughAllStages("accounts", Map.of("key", "tenant"));
        assertThat(session.run("SELECT count(*) FROM accounts WHERE tenant = 5").stat("workers"))
                .isEqualTo(1);
        // Now the foreign key of notes becomes colocated again.
        admin.await(admin.distribute(
                session.schema() + ".accounts", Map.of("key", "id", "colocateWith", session.schema() + ".notes")));
        finalCheck();
    }

    @Test
    void whileAGroupGetsMoreShards() {
        session.run(PLACE);
        throughAllStages("accounts", Map.of("shardCount", 7, "withColocated", true));
        finalCheck();
    }

    @ParameterizedTest
    @CsvSource({"accounts, hashed", "notes, random", "events, hashed", "accounts, reference"})
    void whileALocalTableIsPlaced(String table, String placement) {
        session.run("SELECT create_reference_table('kinds')");
        throughAllStages(
                table,
                placement.equals("hashed") ? Map.of("key", "id", "shardCount", 4) : Map.of("placement", placement));
        assertThat(admin.api()
                        .get("/v1/tables/" + session.schema() + "." + table)
                        .path("placement")
                        .asString())
                .isEqualTo(placement);
        finalCheck();
    }

    @Test
    void aLoneCallLeavesALargeTableToAJob() {
        same("INSERT INTO events SELECT g, 1, repeat('x', 1000) FROM generate_series(1, 5000) g");
        String call = "SELECT create_distributed_table('events', 'id', colocate_with => 'few')";
        assertThat(session.fail(call).sqlState()).isEqualTo("22023");
        session.run("SELECT create_distributed_table('few', 'id')");
        gate.run("BEGIN; LOCK " + session.schema() + ".events IN ACCESS SHARE MODE");
        try (HowdahSession other = cluster.session().inSchema(session.schema())) {
            other.run("SET statement_timeout = '1s'");
            assertThat(other.fail(call).sqlState()).isEqualTo("57014");
            other.run("RESET statement_timeout");
            CompletableFuture<?> placing = CompletableFuture.runAsync(() -> other.run(call));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> admin.api()
                                    .get("/v1/jobs")
                                    .at("/items/0/progress/message")
                                    .asString()
                                    .startsWith("waiting")
                            && !admin.api().get("/v1/jobs").at("/items/0").has("finishedAt"));
            writeAndRead();
            gate.run("ROLLBACK");
            placing.join();
        }
        assertThat(session.run("SELECT count(*) FROM events").stat("workers")).isEqualTo(2);
        finalCheck();
    }

    @Test
    void ddlSeesNoCopyAndTheJobStartsAgain() {
        session.run(PLACE);
        JsonNode shard = shard();
        try (HeldJob job = new HeldJob(cluster, () -> admin.moveAway(shard))) {
            job.awaitSomeCopied();
            holdAsAWriter(shard);
            job.copyAll();
            same("BEGIN; UPDATE notes SET rate = 1; ALTER TABLE notes ADD CHECK (rate > 0.5); COMMIT");
            same(
                    "ALTER TABLE accounts RENAME email TO mail; UPDATE accounts SET balance = 1 WHERE id < 9; ALTER TABLE accounts RENAME mail TO email");
            job.copyAll();
            same("ALTER TABLE events ADD more int NOT NULL DEFAULT 7");
            same(
                    "BEGIN; DELETE FROM events WHERE day = 9; CREATE TABLE ninth PARTITION OF events FOR VALUES FROM (9) TO (10); COMMIT");
            same(
                    "ALTER TABLE guarded DISABLE TRIGGER USER; ALTER TABLE guarded ENABLE TRIGGER USER; ALTER TYPE mood RENAME TO temper");
            same("INSERT INTO notes SELECT id, note, 'cross', rate, tags FROM notes WHERE id < 30");
            job.copyAll();
            writeAndRead();
            same("""
                BEGIN;
                DELETE FROM notes WHERE id < 30 AND mood = 'calm';
                ALTER TYPE temper RENAME VALUE 'calm' TO 'other';
                ALTER TYPE temper RENAME VALUE 'cross' TO 'calm';
                ALTER TYPE temper RENAME VALUE 'other' TO 'cross';
                COMMIT""");
            job.copyAll();
            same("BEGIN; DELETE FROM notes; CREATE UNIQUE INDEX ON notes (id); ROLLBACK");
            same("BEGIN; DELETE FROM kinds WHERE kind = 3; ALTER TABLE kinds ALTER kind TYPE bigint; ROLLBACK");
            same("VACUUM FULL notes");
            same("TRUNCATE early");
            assertThat(session.fail("CREATE UNIQUE INDEX CONCURRENTLY ON notes (id)")
                            .sqlState())
                    .isEqualTo("55006");
            writeAndRead();
            job.copyAll();
            job.switchWhen(() -> gate.run("ROLLBACK"));
            same("UPDATE accounts SET balance = 5; ALTER TABLE accounts ADD CHECK (balance = 5) NO INHERIT");
            job.finish();
        }
        READS.forEach(this::same);
        admin.verify();
    }

    @Test
    void aCancelledJobLeavesNothing() {
        session.run(PLACE);
        JsonNode shard = shard();
        List<Supplier<JsonNode>> jobs = List.of(
                () -> admin.moveAway(shard),
                () -> admin.distribute(session.schema() + ".accounts", Map.of("key", "tenant")));
        for (Supplier<JsonNode> start : jobs) {
            try (HeldJob job = new HeldJob(cluster, start)) {
                job.awaitSomeCopied();
            }
        }
        assertThat(shard()).isEqualTo(shard);
        try (PostgresSession catalog = cluster.connect("catalog")) {
            assertThat(catalog.run("SELECT FROM pg_class WHERE relkind = 'r' AND relname ^@ ('k' || '"
                                    + session.schema() + ".accounts'::regclass::oid || '_')")
                            .rowCount())
                    .as("the claims of email alone")
                    .isEqualTo(1);
        }
        finalCheck();
    }

    /** A real writer would also hold up the key updates. */
    private void holdAsAWriter(JsonNode shard) {
        gate.run("BEGIN; "
                + new ShardLock(
                                shard.path("group").asInt(),
                                new TreeSet<>(List.of(shard.path("index").asInt())))
                        .forWriter());
    }

    private JsonNode shard() {
        return admin.shard(session.schema() + ".accounts", 1);
    }

    private void throughAllStages(String table, Map<String, ?> distribution) {
        try (HeldJob job = new HeldJob(cluster, () -> admin.distribute(session.schema() + "." + table, distribution))) {
            job.awaitSomeCopied();
            writeAndRead();
            gate.run("BEGIN; LOCK " + session.schema() + "." + table + " IN ACCESS SHARE MODE");
            job.copyAll();
            writeAndRead();
            if (distribution.containsValue("reference")) {
                gate.run("ROLLBACK");
            } else {
                job.switchWhen(() -> gate.run("ROLLBACK"));
                writeAndRead();
            }
            job.finish();
        }
    }

    private void finalCheck() {
        writeAndRead();
        admin.verify();
        HeldJob.awaitNothingLeft(cluster);
    }

    private void writeAndRead() {
        round++;
        WRITES.forEach(write -> same(write.replace("#", Integer.toString(round))));
        READS.forEach(this::same);
    }

    private void same(String sql) {
        Answer wanted = oracle.attempt(sql);
        Answer got = session.attempt(sql);
        if (sql.contains(";")) {
            assertThat(wanted).as("on PostgreSQL: %s", sql).isInstanceOf(Answer.Rows.class);
            assertThat(got).as(sql).isInstanceOf(Answer.Rows.class);
        } else {
            assertThat(got.differenceFrom(wanted, true))
                    .as("round %d: %s", round, sql)
                    .isEmpty();
        }
    }
}
