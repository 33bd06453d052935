package io.howdah.coordinator.execution.stage;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.SentInput;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Sites.RemoteSql;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.segment.Probes;
import io.howdah.sql.tree.Template;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes the SQL that each segment gets: with the values that earlier stages have found, and with only what it can be trusted with. */
final class SegmentQueries {
    /** The catalog's answers to probes, by their SQL and the settings that they read. */
    private static final Cache<List<String>, List<Row>> EXPECTED = CacheBuilder.newBuilder()
            .maximumSize(256)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    private final PlanRun run;
    private final Links links;
    private final Function<Stage, @Nullable Tasks> inCluster;

    /** The SQL for each input. It is empty for one that is too large, or has failed. */
    private final Map<Integer, Optional<String>> inputs = new HashMap<>();

    record Query(Sites.Scan scan, String sql, boolean countsCharacters) {}

    SegmentQueries(PlanRun run, Function<Stage, @Nullable Tasks> inCluster) {
        this.run = run;
        this.links = run.transaction().links();
        this.inCluster = inCluster;
    }

    /**
     * Leaves out the segments that need the stage's fallback.
     *
     * @param probe asks a segment. Any thread may call it
     */
    List<Query> write(Sites.Segments sites, List<Sites.Scan> scans, BiFunction<Sites.Scan, String, List<Row>> probe) {
        sites.sent().forEach(sent -> inputs.computeIfAbsent(sent.input(), id -> read(sent)));
        Map<RemoteSql, Map<String, List<Row>>> demands = new HashMap<>();
        for (Sites.Scan scan : scans) {
            scan.filters().values().forEach(filter -> demand(filter, demands));
            if (sites.fallback().isEmpty()) {
                demands.put(scan.query(), Map.of());
            } else {
                demand(scan.query(), demands);
            }
        }
        Function<Sites.Scan, Optional<Query>> writing = scan -> write(
                scan,
                sql -> demands.containsKey(sql)
                        && demands.get(sql).entrySet().stream()
                                .allMatch(demand ->
                                        probe.apply(scan, demand.getKey()).equals(demand.getValue())));
        List<Optional<Query>> queries = demands.values().stream().allMatch(Map::isEmpty)
                ? scans.stream().map(writing).toList()
                : FanOut.map(scans, writing, () -> {});
        return queries.stream().flatMap(Optional::stream).toList();
    }

    private Optional<Query> write(Sites.Scan scan, Predicate<RemoteSql> usable) {
        if (!usable.test(scan.query())) {
            return Optional.empty();
        }
        return Optional.of(
                new Query(scan, render(scan.sql(usable)), scan.query().countsCharacters()));
    }

    /** Notes the answers that a segment must give to be sent this. It notes nothing if none can be. */
    private void demand(RemoteSql sql, Map<RemoteSql, Map<String, List<Row>>> demands) {
        if (demands.containsKey(sql)
                || !sql.sql().inputs().stream().allMatch(id -> input(id).isPresent())) {
            return;
        }
        String text = render(sql.sql());
        List<Template> probes = new ArrayList<>(sql.probes());
        if (!CharMatcher.ascii().matchesAllOf(text)) {
            probes.add(Probes.ENCODING);
        }
        if (sql.countsCharacters()) {
            probes.add(Probes.HAS_ENCODING);
        }
        // An older version has no infinite numeric or interval.
        if (Ascii.toLowerCase(text).contains("infinity")) {
            probes.add(Probes.VERSION);
        }
        Map<String, List<Row>> answers = new HashMap<>();
        probes.stream().map(this::render).forEach(probe -> answers.put(probe, expected(probe)));
        if (!answers.containsValue(List.<Row>of())) {
            demands.put(sql, answers);
        }
    }

    /** No rows if the probe fails, as for a zone that does not exist. The workers then say so, if any row needs it. */
    private List<Row> expected(String probe) {
        Map<String, String> settings = links.session().settings();
        List<String> key = List.of(
                probe, settings.getOrDefault("TimeZone", ""), settings.getOrDefault("timezone_abbreviations", ""));
        List<Row> answer = EXPECTED.getIfPresent(key);
        if (answer != null) {
            return answer;
        }
        try {
            answer = links.inspect(() -> links.query(Server.CATALOG, probe));
        } catch (SqlError e) {
            if (e.sqlState().matches("(22|42).*")) {
                return List.of();
            }
            throw e;
        }
        EXPECTED.put(key, answer);
        return answer;
    }

    private String render(Template sql) {
        return sql.render(run.arguments()::literal, id -> input(id).orElseThrow());
    }

    private Optional<String> input(int id) {
        return Objects.requireNonNull(inputs.get(id));
    }

    private Optional<String> read(SentInput sent) {
        if (run.arguments().get(sent.error()) != null) {
            return Optional.empty();
        }
        List<Row> rows = new ArrayList<>();
        long bytes = 0;
        Tasks tasks = Objects.requireNonNull(inCluster.apply(sent.reader()));
        try {
            for (RowBatch batch = tasks.next(); batch != null && bytes <= SentInput.MOST_BYTES; batch = tasks.next()) {
                bytes += batch.bytes().length();
                rows.addAll(Row.decode(batch));
            }
        } finally {
            tasks.close();
        }
        Integer value = sent.value();
        if (value != null) {
            run.arguments().set(value, rows.getFirst().nullable(0));
        }
        if (bytes > SentInput.MOST_BYTES || rows.size() > SentInput.MOST_ROWS) {
            return Optional.empty();
        }
        return Optional.of(
                value == null
                        ? set(sent.types(), rows)
                        : run.arguments()
                                .literal(new Template.Parameter(
                                        value, sent.types().getFirst())));
    }

    /** A segment of any version can hash these, or look each up in an index. Before 14 it searches an array from its start. */
    private static String set(List<String> types, List<Row> rows) {
        StringJoiner columns = new StringJoiner(", ", "SELECT * FROM unnest(", ") AS howdah_sent");
        for (int i = 0; i < types.size(); i++) {
            List<@Nullable String> values = new ArrayList<>(rows.size());
            for (Row row : rows) {
                values.add(row.nullable(i));
            }
            columns.add(Quote.literal(Quote.array(values)) + "::" + types.get(i) + "[]");
        }
        return columns.toString();
    }
}
