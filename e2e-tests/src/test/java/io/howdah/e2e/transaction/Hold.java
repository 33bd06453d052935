package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.rpc.Command;
import java.io.IOException;
import java.util.UUID;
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

    /** Holds commits at a worker's gate, as a statement that is taking its snapshots does. */
    static Hold gate(Accounts accounts, String worker) {
        WorkerChannel holder = new WorkerChannel(accounts.cluster, worker);
        eventually().until(() -> tryHold(holder, "a", 120_000));
        return new Hold() {
            @Override
            public void awaitWaiter() {
                // A younger holder gives way to a commit that waits.
                eventually().until(() -> {
                    try (WorkerChannel probe = new WorkerChannel(accounts.cluster, worker)) {
                        return !tryHold(probe, "b" + UUID.randomUUID(), 1);
                    }
                });
            }

            @Override
            public void release() {
                holder.close();
            }
        };
    }

    private static boolean tryHold(WorkerChannel channel, String id, int limitMillis) {
        Command.Builder command = Command.newBuilder();
        command.getHoldBuilder().setTransactionId(id).setPatienceMillis(100).setLimitMillis(limitMillis);
        return !channel.lease(command.build()).getBusy();
    }

    /** Holds each commit or prepare when it is durable but neither visible nor reported, by waiting for a standby that is not there. */
    static Hold durableCommits(Accounts accounts, String server) {
        accounts.ask(server, "ALTER SYSTEM SET synchronous_standby_names = 'absent'");
        accounts.ask(server, "SELECT pg_reload_conf()");
        // The setting takes effect a little later, which only a commit that waits can show.
        eventually().until(() -> probeWaits(accounts, server));
        return new Hold() {
            @Override
            public void awaitWaiter() {
                accounts.awaitSome(
                        server, "pg_stat_activity WHERE wait_event = 'SyncRep' AND query ~ '^(COMMIT|PREPARE)'");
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
