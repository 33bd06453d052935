package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.model.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A session in a schema of its own, which closing it drops. */
record Workbench(SqlSession session, String schema) implements AutoCloseable {
    static Workbench open(ApiClient api) {
        Workbench bench = new Workbench(SqlSession.open(api), Quote.name("bench_" + UUID.randomUUID()));
        bench.session.run("CREATE SCHEMA " + bench.schema + "; SET search_path = " + bench.schema);
        return bench;
    }

    /** The first value of a query's first row. */
    String value(String query) {
        List<@Nullable String> values = new ArrayList<>();
        session.run(query, List.of(), values::addAll);
        return String.valueOf(values.getFirst());
    }

    @Override
    public void close() {
        try (session) {
            session.run("DROP SCHEMA " + schema + " CASCADE");
        }
    }
}
