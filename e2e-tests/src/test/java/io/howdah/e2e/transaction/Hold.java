package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.PostgresSession;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes statements on one PostgreSQL wait, from outside Howdah, until it is released. */
interface Hold {
    /** Returns once something is waiting. */
    void awaitWaiter();

    void release() throws IOException, InterruptedException;

    /** Holds whatever lock the statement takes. */
    static Hold lock(Accounts accounts, String server, String statement) {
        PostgresSession holder = accounts.cluster.connect(server);
        String pid =
                holder.run("BEGIN; " + statement + "; SELECT pg_backend_pid()").value();
        return new Hold() {
            @Override
            public void awaitWaiter() {
                accounts.awaitSome(
                        server,
                        "pg_stat_activity WHERE " + pid
                                + " = ANY (pg_blocking_pids(pid)) AND application_name ^@ 'howdah'");
            }

            @Override
            public void release() {
                holder.close();
            }
        };
    }

    /** Holds commits that span servers once they are prepared. Readers pass, until a commit queues ahead of them. */
    static Hold gate(Accounts accounts) {
        // Retiring an earlier commit's record would wait here too, and be taken for the commit.
        accounts.awaitNothingLeftOfAnyCommit();
        return lock(accounts, "catalog", "LOCK howdah.commit_gate IN SHARE MODE");
    }

    /** Holds each commit when it is durable but neither visible nor reported, by waiting for a standby that is not there. */
    static Hold durableCommits(Accounts accounts, String server) {
        accounts.ask(server, "ALTER SYSTEM SET synchronous_standby_names = 'absent'");
        accounts.ask(server, "SELECT pg_reload_conf()");
        // The setting takes effect a little later, which only a commit that waits can show.
        eventually().until(() -> probeWaits(accounts, server));
        return new Hold() {
            @Override
            public void awaitWaiter() {
                accounts.awaitSome(server, "pg_stat_activity WHERE wait_event = 'SyncRep' AND query ^@ 'COMMIT'");
            }

            @Override
            public void release() throws IOException, InterruptedException {
                accounts.cluster.postgres(server).start();
                accounts.ask(server, "ALTER SYSTEM RESET synchronous_standby_names");
                accounts.ask(server, "SELECT pg_reload_conf()");
            }
        };
    }

    private static boolean probeWaits(Accounts accounts, String server) {
        CompletableFuture<Answer.Rows> probe =
                inBackground(() -> accounts.ask(server, "SELECT pg_logical_emit_message(true, 'probe', '')"));
        String cancel =
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%emit_message%'";
        AtomicBoolean waited = new AtomicBoolean();
        eventually().until(() -> {
            waited.set(accounts.ask(server, cancel).rowCount() > 0);
            return waited.get() || probe.isDone();
        });
        probe.join();
        return waited.get();
    }
}
