package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Measurement;
import io.howdah.sql.tree.ClusterFigure;
import io.howdah.sql.tree.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Collects the facts that a statement's stand-ins read, in its own transaction. A figure that a server cannot give
 * fails the statement only if it is used.
 */
final class Measurements {
    /** Each listing gives a subject as statements name it, its key on any server, and the servers that have a part. */
    private static final String RELATIONS = """
            WITH holders AS MATERIALIZED (SELECT id, ARRAY(SELECT DISTINCT unnest(owners)) AS servers FROM howdah.colocation_group)
            SELECT s.relation::text, s.key, h.servers
            FROM howdah.storage s JOIN howdah.placed_table p ON p.relation = s.owner JOIN holders h ON h.id = p.colocation_group
            UNION ALL
            -- A materialized view has the figures of the table with its rows, and its indexes those of their twins.
            SELECT coalesce(pg_catalog.substring(s.key, '[.]index_([0-9]+)$'), v.view::text), s.key, coalesce(h.servers, '{0}')
            FROM howdah.placed_view v JOIN howdah.storage s ON s.owner = v.storage AND s.key !~ '[.]toast'
            LEFT JOIN howdah.placement p ON p.relation = v.storage LEFT JOIN holders h ON h.id = p.colocation_group
            """;

    private static final String FORKS = "SELECT id || fork, key || fork, servers FROM (" + RELATIONS
            + ") r (id, key, servers), unnest(ARRAY[' main', ' fsm', ' vm', ' init']) fork";

    private static final String DATABASES = """
            SELECT unnest(ARRAY[oid::text, datname::text]), '', NULL::integer[]
            FROM pg_catalog.pg_database WHERE datname = current_database()
            """;

    private static final String TABLESPACES =
            "SELECT unnest(ARRAY[oid::text, spcname::text]), spcname::text, NULL::integer[] FROM pg_catalog.pg_tablespace";

    private final PlanRun run;
    private final Links links;
    private final Map<Server, SqlError> unreachable = new HashMap<>();

    private record Subject(String id, String key) {}

    /** One server's part of a subject's figure, or why it is unknown. */
    private record Part(
            String id, @Nullable String value, @Nullable String failure) {}

    Measurements(PlanRun run) {
        this.run = run;
        this.links = run.transaction().links();
    }

    /** Definitions come first, since any other query leaves a read-only transaction unable to make their view. */
    void take(List<Measurement> measurements) {
        measurements.stream()
                .sorted(Comparator.comparing(each -> each.fact() != Fact.Of.DEFINITIONS))
                .forEach(this::take);
    }

    private void take(Measurement measurement) {
        String value = switch (measurement.fact()) {
            case ClusterFigure figure -> figure(figure, only(measurement));
            case Fact.Of.PROCESS -> Integer.toString(links.session().activity().process());
            case Fact.Of.PREPARED, Fact.Of.CURSORS, Fact.Of.CHANNELS, Fact.Of.STATEMENTS, Fact.Of.TENANTS ->
                links.session().activity().listing(measurement.fact());
            case Fact.Of.SESSIONS -> new SessionSurvey(links).take(false);
            case Fact.Of.LOCKS -> new SessionSurvey(links).take(true);
            // It makes a temporary view, which an inspection may even in a read-only transaction.
            case Fact.Of.DEFINITIONS ->
                NeutralQuery.analysing(
                        links,
                        () -> links.query(Server.CATALOG, "SELECT howdah.definitions($1)", only(measurement))
                                .getFirst()
                                .text(0));
        };
        run.arguments().set(measurement.parameter(), value);
    }

    private @Nullable String only(Measurement measurement) {
        return measurement.only() == null
                ? null
                : run.evaluate(measurement.only()).getFirst().nullable(0);
    }

    private String figure(ClusterFigure figure, @Nullable String only) {
        List<Part> parts = new ArrayList<>();
        subjects(figure.subject(), only)
                .forEach((server, subjects) -> parts.addAll(parts(server, figure, subjects, only != null)));
        Row figures = links.query(
                        Server.CATALOG,
                        """
            SELECT coalesce(jsonb_object_agg(id, figure), '{}') FROM (
                SELECT id, CASE WHEN count(failure) > 0 THEN jsonb_build_object('unknown', min(failure)) ELSE to_jsonb(%s) END AS figure
                FROM unnest($1::text[], $2::jsonb[], $3::text[]) part (id, value, failure) GROUP BY id) whole
            """.formatted(figure.whole()),
                        array(parts, Part::id),
                        array(parts, Part::value),
                        array(parts, Part::failure))
                .getFirst();
        return figures.text(0);
    }

    private Map<Server, List<Subject>> subjects(ClusterFigure.Subject kind, @Nullable String only) {
        String listing = switch (kind) {
            case RELATION -> RELATIONS;
            case FORK -> FORKS;
            case DATABASE -> DATABASES;
            case TABLESPACE -> TABLESPACES;
        };
        List<Server> all = new ArrayList<>(links.workers());
        all.add(Server.CATALOG);
        Map<Server, List<Subject>> subjects = new TreeMap<>();
        record Listed(String id, String key, @Nullable String servers) {}
        for (Listed row : links.lookUp(
                Listed.class,
                "SELECT * FROM (" + listing + ") s (id, key, servers) WHERE id = coalesce($1, id)",
                only)) {
            List<Server> servers = row.servers == null
                    ? all
                    : Row.elements(row.servers).stream()
                            .map(id -> new Server(Integer.parseInt(id)))
                            .toList();
            servers.forEach(server ->
                    subjects.computeIfAbsent(server, none -> new ArrayList<>()).add(new Subject(row.id, row.key)));
        }
        return subjects;
    }

    /** @param needed whether the statement names these subjects, and so should wait for their locks */
    private List<Part> parts(Server server, ClusterFigure figure, List<Subject> subjects, boolean needed) {
        String where = " on " + links.cluster().name(server);
        SqlError failure = unreachable.get(server);
        if (failure == null) {
            try {
                return links
                        .inspect(
                                server,
                                () -> Row.as(
                                        Part.class,
                                        links.query(
                                                server,
                                                "SELECT * FROM howdah.measure($1, $2, $3, $4)",
                                                figure.part(),
                                                array(subjects, Subject::id),
                                                array(subjects, Subject::key),
                                                Boolean.toString(needed))))
                        .stream()
                        .map(row -> new Part(row.id, row.value, row.failure == null ? null : row.failure + where))
                        .toList();
            } catch (SqlError e) {
                links.cancellation().check();
                if (needed || server.isCatalog() || !e.sqlState().matches("08.*|57P0.")) {
                    throw e;
                }
                unreachable.put(server, e);
                failure = e;
            }
        }
        String reason = failure.fields().message();
        return subjects.stream()
                .map(subject -> new Part(subject.id(), null, reason))
                .toList();
    }

    private static <T> String array(List<T> items, Function<T, @Nullable String> member) {
        List<@Nullable String> texts = new ArrayList<>();
        items.forEach(item -> texts.add(member.apply(item)));
        return Quote.array(texts);
    }
}
