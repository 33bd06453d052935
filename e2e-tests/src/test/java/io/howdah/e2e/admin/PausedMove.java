package io.howdah.e2e.admin;

import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;

/** Holds a move while it inserts on its destination, with its rows deleted from the source and all of its locks taken. */
public final class PausedMove implements AutoCloseable {
    private final PostgresSession holder;

    public PausedMove(TestCluster cluster, String destination) {
        holder = cluster.connect(destination);
        holder.run("SELECT pg_advisory_lock(4242)");
    }

    /** Statements that give a table with a column {@code id} a check that moves can be paused in. */
    public static String checkOn(String table) {
        return """
                CREATE FUNCTION pause(id int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
                BEGIN
                  IF current_setting('session_replication_role') = 'replica' THEN
                    WHILE EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 4242) LOOP
                      PERFORM pg_sleep(0.02);
                    END LOOP;
                  END IF;
                  RETURN true;
                END $$;
                ALTER TABLE %s ADD CHECK (pause(id))
                """.formatted(table);
    }

    public void awaitMove() {
        String paused = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query ~ '^(INSERT|COPY)'";
        await().atMost(Duration.ofMinutes(2)).until(() -> holder.run(paused).rowCount() > 0);
    }

    @Override
    public void close() {
        holder.close();
    }
}
