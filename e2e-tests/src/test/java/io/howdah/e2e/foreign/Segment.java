package io.howdah.e2e.foreign;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.model.Quote;
import java.io.IOException;
import java.util.List;

/** A database that a session has defined as a foreign server, behind a relay. */
record Segment(String server, OracleDatabase database, Relay relay, HowdahSession howdah) implements AutoCloseable {

    /** @param kind east, west or north */
    static Segment define(HowdahSession howdah, String kind) throws IOException, InterruptedException {
        OracleDatabase database = OracleDatabase.forSegment(kind);
        Segment segment = new Segment(
                Servers.uniqueName(kind), database, new Relay(database.server().port()), howdah);
        howdah.run(
                "CREATE SERVER %s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname '%s')"
                        .formatted(segment.server, segment.relay.port(), database.name()));
        howdah.run("CREATE USER MAPPING FOR CURRENT_USER SERVER %s OPTIONS (user '%s', password %s)"
                .formatted(segment.server, OracleDatabase.USER, Quote.literal(OracleDatabase.PASSWORD)));
        return segment;
    }

    /** Creates a foreign table over the table of this name in each segment's schema public. */
    static void createTable(String name, String columns, List<Segment> segments) {
        HowdahSession howdah = segments.getFirst().howdah;
        howdah.run("CREATE FOREIGN TABLE %s (%s) SERVER %s OPTIONS (schema_name 'public')"
                .formatted(name, columns, segments.getFirst().server));
        segments.forEach(segment -> howdah.run("ADD FOREIGN SEGMENT FROM SERVER " + segment.server + " INTO " + name));
    }

    Answer.Rows run(String sql) {
        try (PostgresSession session = database.connect()) {
            return session.run(sql);
        }
    }

    /** How many of Howdah's connections it has that meet a condition on {@code pg_stat_activity}. */
    int connections(String condition) {
        return Integer.parseInt(
                run("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'howdah' AND "
                                + condition)
                        .value());
    }

    @Override
    public void close() throws IOException {
        try (database;
                relay) {
            howdah.run("DROP SERVER IF EXISTS " + server + " CASCADE");
        }
    }
}
