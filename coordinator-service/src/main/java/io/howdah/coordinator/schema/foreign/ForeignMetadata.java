package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Reads and writes the catalog's rows about foreign servers and tables, in the user's transaction. */
final class ForeignMetadata {
    private static final JsonMapper JSON = new JsonMapper();

    private final Transaction transaction;
    private final Links links;

    ForeignMetadata(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
    }

    /** Comes before a change reads anything. Changes are rare, so they simply take turns; queries do not wait. */
    void beginChange(String command) {
        links.characteristics().requireWritable(command);
        links.asSystem(Server.CATALOG, "LOCK howdah.foreign_server IN SHARE ROW EXCLUSIVE MODE");
        transaction.schema().change();
    }

    /** Its parameters arrive as text. Returns whether it changed a row. */
    boolean write(String sql, String... parameters) {
        return links.asSystem(Server.CATALOG, sql, parameters) > 0;
    }

    List<Row> read(String sql, String... parameters) {
        return links.query(Server.CATALOG, sql, parameters);
    }

    /** The options that a query gives, if it gives a row. */
    Optional<Map<String, String>> options(String sql, String... parameters) {
        return read(sql, parameters).stream().findFirst().map(row -> parse(row.text(0)));
    }

    static Map<String, String> parse(String options) {
        return JSON.readValue(options, new TypeReference<TreeMap<String, String>>() {});
    }

    static String json(Map<String, String> options) {
        return JSON.writeValueAsString(options);
    }
}
