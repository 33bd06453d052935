package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;

import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Transfers, sums and key updates through two coordinators, while one process after another is killed. */
class BankIT {
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("bank.seconds", 20));
    private static final long SEED = Long.getLong("bank.seed", 1);
    private static final int CLIENTS = 6;
    private static final int FEWEST_KILLS = 3;

    private final Bank bank = new Bank();
    private final AtomicBoolean stop = new AtomicBoolean();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noSumIsWrongAndNoTransferIsLostOrDoubled() throws Exception {
        TestCluster cluster = TestCluster.killable();
        try (Accounts accounts = new Accounts(cluster);
                TestCluster.Coordinator second = cluster.startCoordinator()) {
            accounts.run(Bank.SCHEMA);
            List<CompletableFuture<Boolean>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(i -> inBackground(() -> bank.serve(
                            i % 2 == 0 ? cluster.admin() : second.admin(),
                            accounts.schema,
                            new Random(SEED * 100 + i),
                            stop)))
                    .toList();
            try {
                killAtRandom(cluster, second);
            } finally {
                stop.set(true);
                cluster.restart();
                clients.forEach(CompletableFuture::join);
            }
            accounts.awaitNothingLeftOfAnyCommit();
            try {
                bank.verify(accounts);
            } finally {
                System.out.println("Bank, seed " + SEED + ": " + bank.counts());
            }
        }
    }

    private void killAtRandom(TestCluster cluster, TestCluster.Coordinator second) throws Exception {
        Random random = new Random(SEED);
        Killer killer = new Killer(cluster, second, random);
        long start = System.nanoTime();
        for (int kills = 0; kills < FEWEST_KILLS || System.nanoTime() - start < LENGTH.toNanos(); kills++) {
            bank.awaitTransfers(5 + random.nextInt(40));
            bank.count("kills of " + killer.killAndRestart());
        }
        bank.awaitTransfers(5);
    }
}
