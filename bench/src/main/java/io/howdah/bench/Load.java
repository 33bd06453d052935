package io.howdah.bench;

import io.howdah.bench.Contender.Client;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Many clients that each do one thing again and again. */
final class Load {
    interface Operation {
        void run(Client client, SplittableRandom random) throws IOException, SQLException;
    }

    private Load() {}

    /** Returns the operations a second. Any failure ends the benchmark. */
    static double run(Contender contender, int clients, Duration length, Operation operation)
            throws IOException, SQLException, InterruptedException, ExecutionException {
        List<Client> connected = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(clients)) {
            while (connected.size() < clients) {
                connected.add(contender.connect());
            }
            long start = System.nanoTime();
            List<Callable<Long>> loops = new ArrayList<>();
            for (Client client : connected) {
                SplittableRandom random = new SplittableRandom(loops.size());
                loops.add(() -> {
                    long done = 0;
                    for (; System.nanoTime() - start < length.toNanos(); done++) {
                        operation.run(client, random);
                    }
                    return done;
                });
            }
            long total = 0;
            for (Future<Long> loop : threads.invokeAll(loops)) {
                total += loop.get();
            }
            return total * 1e9 / (System.nanoTime() - start);
        } finally {
            for (Client client : connected) {
                client.close();
            }
        }
    }
}
