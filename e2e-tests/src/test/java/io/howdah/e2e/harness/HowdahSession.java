package io.howdah.e2e.harness;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.client.ResultField;
import io.howdah.cli.client.RowSink;
import io.howdah.cli.client.SqlSession;
import io.howdah.model.Quote;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A session through the REST API. */
public final class HowdahSession implements Session {
    private final SqlSession session;
    private String ownSchema;

    public HowdahSession(ApiClient api) {
        this.session = SqlSession.open(api);
    }

    /** Creates a schema and works in it. Closing this session drops it. */
    public HowdahSession inNewSchema(String schema) {
        run("CREATE SCHEMA " + Quote.name(schema));
        ownSchema = schema;
        return inSchema(schema);
    }

    public HowdahSession inSchema(String schema) {
        run("SET search_path = " + Quote.name(schema));
        return this;
    }

    /** The schema that this session created. */
    public String schema() {
        return ownSchema;
    }

    public SqlSession client() {
        return session;
    }

    @Override
    public Answer attempt(String sql) {
        return attempt(sql, List.of());
    }

    public Answer attempt(String sql, List<?> parameters) {
        List<ResultField> columns = new ArrayList<>();
        List<List<String>> rows = new ArrayList<>();
        try {
            SqlSession.Summary summary = session.run(sql, parameters, new RowSink() {
                @Override
                public void columns(List<ResultField> described) {
                    columns.addAll(described);
                }

                @Override
                public void row(List<String> values) {
                    rows.add(values);
                }
            });
            return new Answer.Rows(columns, rows, summary.rowCount(), summary.stats());
        } catch (ApiError e) {
            return new Answer.Failed(e.sqlState(), e.problem().path("detail").asString(e.getMessage()), e.problem());
        }
    }

    /** Runs a statement that must succeed, with values for {@code $1}, {@code $2} and so on. */
    public Answer.Rows run(String sql, Object... parameters) {
        return Session.expect(Answer.Rows.class, attempt(sql, Arrays.asList(parameters)), sql);
    }

    /** Loads a table on this session's search path. A refusal is thrown as an {@link ApiError}. */
    public long load(String table, String contentType, Map<String, String> options, byte[] body) {
        Map<String, String> all = new HashMap<>(options);
        all.put("session", session.id());
        return session.api().load(table, contentType, all, BodyPublishers.ofByteArray(body));
    }

    @Override
    public void close() {
        session.close();
        if (ownSchema != null) {
            // This session may have been left in a failed transaction, or have died with its coordinator.
            try (HowdahSession cleaner = new HowdahSession(session.api())) {
                cleaner.run("DROP SCHEMA IF EXISTS " + Quote.name(ownSchema) + " CASCADE");
            }
        }
    }
}
