package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** A sorted export in index order, with the streaming merge and with the eager one. */
public final class MergeBenchmark {
    private static final String EXPORT = "SELECT * FROM events ORDER BY id";

    private static final int SAMPLE_MILLIS = 250;

    private final SqlSession session;
    private final long coordinatorPid;

    private record Export(double firstRowMillis, double totalMillis, double residentMegabytes) {}

    private MergeBenchmark(SqlSession session, long coordinatorPid) {
        this.session = session;
        this.coordinatorPid = coordinatorPid;
    }

    public static void run(ApiClient api, long coordinatorPid, int rows, Consumer<String> out)
            throws InterruptedException, ExecutionException {
        try (Workbench bench = Workbench.open(api)) {
            MergeBenchmark benchmark = new MergeBenchmark(bench.session(), coordinatorPid);
            benchmark.load(rows);
            // This round warms both up. A JVM is slow to give memory back, so the one that should need less goes first.
            double streamingMemory = benchmark.export(true, rows).residentMegabytes;
            double eagerMemory = benchmark.export(false, rows).residentMegabytes;
            Export streaming = benchmark.export(true, rows);
            Export eager = benchmark.export(false, rows);
            out.accept(String.format(
                    Locale.ROOT, "%-36s%12s%12s%18s", rows + " rows", "streaming", "eager", "eager/streaming"));
            out.accept(line("first row, ms", streaming.firstRowMillis, eager.firstRowMillis));
            out.accept(line("total, ms", streaming.totalMillis, eager.totalMillis));
            out.accept(line(
                    "first row, % of total",
                    100 * streaming.firstRowMillis / streaming.totalMillis,
                    100 * eager.firstRowMillis / eager.totalMillis));
            out.accept(line("coordinator's peak resident MB", streamingMemory, eagerMemory));
        }
    }

    private static String line(String label, double streaming, double eager) {
        return String.format(Locale.ROOT, "%-36s%12.1f%12.1f%17.2f×", label, streaming, eager, eager / streaming);
    }

    private void load(int rows) {
        session.run(
                "CREATE TABLE events (id bigint PRIMARY KEY, at timestamptz, amount numeric, note text) DISTRIBUTED BY (id)");
        session.run("""
                INSERT INTO events SELECT g, timestamptz '2026-01-01 00:00+00' + g * interval '1 second', g / 100.0, md5(g::text)
                FROM generate_series(1, $1::int) g
                """, List.of(rows), row -> {});
        session.run("VACUUM ANALYZE events");
    }

    private Export export(boolean streaming, int rows) throws InterruptedException, ExecutionException {
        session.run("SET howdah.enable_streaming_sorted_merge = " + streaming);
        CountDownLatch ended = new CountDownLatch(1);
        FutureTask<Double> memory = new FutureTask<>(() -> peakResidentMegabytes(ended));
        Thread.startVirtualThread(memory);
        Lines lines = new Lines();
        try {
            session.runAsCsv(EXPORT, lines);
        } finally {
            ended.countDown();
        }
        double total = lines.millis();
        if (lines.count != rows + 1L) {
            throw new Failure("the export had " + (lines.count - 1) + " rows, not " + rows);
        }
        return new Export(lines.firstRowMillis, total, memory.get());
    }

    private double peakResidentMegabytes(CountDownLatch ended) throws IOException, InterruptedException {
        List<String> command = List.of("ps", "-o", "rss=", "-p", Long.toString(coordinatorPid));
        long kilobytes = 0;
        do {
            kilobytes =
                    Math.max(kilobytes, Long.parseLong(Commands.attempt(command).output()));
        } while (!ended.await(SAMPLE_MILLIS, TimeUnit.MILLISECONDS));
        return kilobytes / 1024.0;
    }

    /** Counts the lines of CSV, and notes when the one after the header is whole. */
    private static final class Lines implements ObjIntConsumer<byte[]> {
        private final long start = System.nanoTime();
        private long count;
        private double firstRowMillis;

        @Override
        public void accept(byte[] bytes, int length) {
            for (int at = 0; at < length; at++) {
                if (bytes[at] == '\n' && ++count == 2) {
                    firstRowMillis = millis();
                }
            }
        }

        double millis() {
            return (System.nanoTime() - start) / 1e6;
        }
    }
}
