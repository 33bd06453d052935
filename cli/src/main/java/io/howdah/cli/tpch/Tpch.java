package io.howdah.cli.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.client.SqlSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Locale;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.commons.io.IOUtils;

/**
 * A workload derived from TPC-H, the Transaction Processing Performance Council's decision-support benchmark. The
 * schema and the queries are its specification's, in PostgreSQL's dialect, and the rows come from Trino's generator.
 */
public final class Tpch {
    public static final int QUERIES = 22;

    private Tpch() {}

    public static String tables() {
        return resource("tables.sql");
    }

    /** What follows a load: secondary indexes and statistics. */
    public static String indexes() {
        return resource("indexes.sql");
    }

    /** Query {@code number}, from 1, with the specification's validation parameters. */
    public static String query(int number) {
        return resource(String.format(Locale.ROOT, "q%02d.sql", number));
    }

    /** Creates, distributes and loads the tables in the session's current schema. */
    public static void load(SqlSession session, double scale, ObjLongConsumer<TpchTable> loaded) {
        session.run(tables());
        Map<String, String> options =
                Map.of("session", session.id(), "header", "false", "delimiter", TpchTable.DELIMITER);
        for (TpchTable table : TpchTable.values()) {
            session.run(table.distribution());
            long rows = session.api()
                    .load(table.tableName(), "text/csv", options, BodyPublishers.ofInputStream(() -> table.csv(scale)));
            loaded.accept(table, rows);
        }
        session.run(indexes());
    }

    private static String resource(String name) {
        try {
            return IOUtils.toString(Tpch.class.getResource(name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
