package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What one statement of each kind costs on this cluster, with few shards and with many. */
public final class GrowthBenchmark {
    private static final List<Integer> SHARDS = List.of(16, 1024);
    private static final int ROWS = 20_000;
    private static final String LINE = "%-22s%8s%8s%8s%13s%21s%18s%17s";

    private record Kind(String name, String sql) {}

    /** Milliseconds for each statement. */
    private record Costs(double coordinator, double catalog, double gate) {}

    private static final List<Kind> KINDS = List.of(
            new Kind("key lookup", "SELECT * FROM items WHERE id = 7"),
            new Kind("aggregate", "SELECT kind, count(*) FROM items GROUP BY kind"),
            new Kind("repartitioned join", "SELECT count(*) FROM items a JOIN items b ON a.other = b.id"),
            new Kind("write on all workers", "UPDATE items SET kind = kind WHERE id < 100"));

    private final ApiClient api;
    private final Duration each;
    private final Consumer<String> out;

    /** @param each how long each statement is repeated for, after as long to warm up */
    public GrowthBenchmark(ApiClient api, Duration each, Consumer<String> out) {
        this.api = api;
        this.each = each;
        this.out = out;
    }

    public void run() throws IOException {
        int workers = api.get("/v1/workers").path("items").size();
        out.accept(LINE.formatted(
                "",
                "workers",
                "shards",
                "tasks",
                "bytes moved",
                "coordinator CPU, ms",
                "catalog busy, ms",
                "in the gate, ms"));
        for (int shards : SHARDS) {
            try (Workbench bench = Workbench.open(api)) {
                bench.session().run("""
                        CREATE TABLE items (id int PRIMARY KEY, other int, kind int);
                        SELECT create_distributed_table('items', 'id', colocate_with => 'none', shard_count => %1$s);
                        INSERT INTO items SELECT g, 1 + g * 7919 %% %2$s, g %% 10 FROM generate_series(1, %2$s) g;
                        ANALYZE items""".formatted(shards, ROWS));
                for (Kind kind : KINDS) {
                    List<JsonNode> stages = stages(bench, kind);
                    Costs costs = costs(bench, kind);
                    out.accept(LINE.formatted(
                            kind.name(),
                            workers,
                            shards,
                            total(stages, "Actual Tasks"),
                            total(stages, "Actual Bytes"),
                            rounded(costs.coordinator()),
                            rounded(costs.catalog()),
                            rounded(costs.gate())));
                }
            }
        }
    }

    private static List<JsonNode> stages(Workbench bench, Kind kind) {
        return JsonMapper.shared()
                .readTree(bench.value("EXPLAIN (ANALYZE, FORMAT JSON) " + kind.sql()))
                .path(0)
                .required("Stages")
                .valueStream()
                .toList();
    }

    private static long total(List<JsonNode> stages, String figure) {
        return stages.stream()
                .mapToLong(stage -> stage.required(figure).asLong())
                .sum();
    }

    private Costs costs(Workbench bench, Kind kind) throws IOException {
        repeat(bench, kind);
        double catalogBefore = catalogMillis(bench);
        Metrics before = Metrics.read(api);
        long runs = repeat(bench, kind);
        Metrics after = Metrics.read(api);
        return new Costs(
                after.since(before, "process_cpu_time_ns_total") / 1e6 / runs,
                (catalogMillis(bench) - catalogBefore) / runs,
                after.since(before, "howdah_gate_hold_seconds_sum") * 1e3 / runs);
    }

    /** The time that the catalog's backends have spent in statements, waits included. */
    private static double catalogMillis(Workbench bench) {
        return Double.parseDouble(
                bench.value("SELECT active_time FROM pg_stat_database WHERE datname = current_database()"));
    }

    private static String rounded(double millis) {
        return String.format(Locale.ROOT, "%.2f", millis);
    }

    private long repeat(Workbench bench, Kind kind) {
        long runs = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < each.toNanos(); runs++) {
            bench.session().run(kind.sql());
        }
        return runs;
    }
}
