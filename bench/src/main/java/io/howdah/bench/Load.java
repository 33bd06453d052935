package io.howdah.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Many clients that each do one thing again and again. */
final class Load {
    interface Operation<C> {
        void run(C client, SplittableRandom random) throws IOException, SQLException;
    }

    private Load() {}

    /** Returns the operations a second. Any failure ends the benchmark. */
    static <C extends AutoCloseable> double run(
            Callable<C> connect, int clients, Duration length, Operation<C> operation) throws Exception {
        List<C> connected = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(clients)) {
            while (connected.size() < clients) {
                connected.add(connect.call());
            }
            long start = System.nanoTime();
            List<Callable<Long>> loops = new ArrayList<>();
            for (C client : connected) {
                loops.add(() -> {
                    SplittableRandom random = new SplittableRandom();
                    long done = 0;
                    do {
                        operation.run(client, random);
                        done++;
                    } while (System.nanoTime() - start < length.toNanos());
                    return done;
                });
            }
            long total = 0;
            for (Future<Long> loop : threads.invokeAll(loops)) {
                total += loop.get();
            }
            return total * 1e9 / (System.nanoTime() - start);
        } finally {
            for (C client : connected) {
                client.close();
            }
        }
    }
}
