package io.howdah.node.exchange;

import io.howdah.model.Quote;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.ConnectionPool;
import io.howdah.node.connection.CopyIn;
import io.howdah.rpc.Input;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The unlogged tables that hold inputs too large for a statement's text.
 *
 * <p>A connection of its own loads each with COPY FREEZE. That makes the rows visible to the reader's older
 * snapshot, and leaves the reader's transaction free to be READ ONLY or to be prepared.
 */
public final class Scratch {
    private static final Logger LOG = LoggerFactory.getLogger(Scratch.class);
    private static final String SCHEMA = "howdah_scratch.";

    private final ConnectionPool system;
    private final Set<String> undropped = ConcurrentHashMap.newKeySet();

    public Scratch(ConnectionPool system) {
        this.system = system;
    }

    /** A table that is being filled. */
    static final class Load {
        private final String table;
        private final Input input;
        private final Backend loader;
        private final CopyIn copy;
        private final @Nullable String guard;

        private Load(String table, Input input, Backend loader, CopyIn copy, @Nullable String guard) {
            this.guard = guard;
            this.table = table;
            this.input = input;
            this.loader = loader;
            this.copy = copy;
        }

        void write(RowBatch rows) {
            copy.write(rows.bytes().toByteString());
        }

        String table() {
            return table;
        }

        /** Makes the rows readable, and returns the name to read them by. */
        String finish() {
            try (loader) {
                copy.end();
                List<String> statements = new ArrayList<>();
                for (int column : input.getIndexList()) {
                    String method = InputSql.hasShortValues(input.getColumns(column)) ? "btree" : "hash";
                    statements.add(
                            "CREATE INDEX ON " + table + " USING " + method + " (" + InputSql.name(column) + ")");
                }
                String view = table + "_guarded";
                if (guard != null) {
                    statements.add("CREATE VIEW " + view + " AS SELECT * FROM " + table + " WHERE " + guard);
                    statements.add("GRANT SELECT ON " + view + " TO PUBLIC");
                }
                statements.addAll(List.of("ANALYZE " + table, "COMMIT"));
                loader.execute(statements);
                return guard == null ? table : view;
            }
        }

        void abandon() {
            loader.discard();
        }
    }

    /** The name holds the reader's backend, so that {@link #sweep} can tell when nobody will read it. */
    Load create(int readerPid, Input input) {
        // Only the tokens' role may read the table. A grant to another would stand in the way of DROP ROLE.
        String guard = input.hasReader()
                ? "howdah.is_reader(" + readerPid + ", " + Quote.literal(input.getReader()) + ")"
                : null;
        String table =
                SCHEMA + "i" + readerPid + "_" + UUID.randomUUID().toString().replace("-", "");
        Backend loader = system.borrow();
        try {
            // A parallel scan would lose the order in which a single sender wrote the rows.
            loader.execute(
                    "BEGIN",
                    "SET LOCAL synchronous_commit = off",
                    "SET LOCAL default_statistics_target = 10",
                    "CREATE UNLOGGED TABLE " + table + InputSql.columnDefinitions(input)
                            + " WITH (parallel_workers = 0, autovacuum_enabled = off)");
            return new Load(table, input, loader, loader.copyIn("COPY " + table + " FROM STDIN (FREEZE)"), guard);
        } catch (RuntimeException e) {
            loader.discard();
            throw e;
        }
    }

    /** Drops the tables soon. One that a prepared transaction still locks is left for {@link #sweep}. */
    void drop(Collection<String> tables) {
        if (!tables.isEmpty()) {
            List<String> names = List.copyOf(tables);
            Thread.startVirtualThread(() -> names.forEach(this::dropNow));
        }
    }

    /** Drops the tables that earlier tries could not, and those whose reader is gone. */
    public void sweep() {
        try (Backend backend = system.borrow()) {
            backend.rows("""
                    SELECT relname FROM pg_class
                    WHERE relnamespace = 'howdah_scratch'::regnamespace AND relkind = 'r'
                      AND substring(relname FROM '^i([0-9]+)_')::int NOT IN (SELECT pid FROM pg_stat_activity)
                    """).forEach(row -> undropped.add(SCHEMA + row.text(0)));
        }
        List.copyOf(undropped).forEach(this::dropNow);
    }

    private void dropNow(String table) {
        try (Backend backend = system.borrow()) {
            backend.execute(
                    "BEGIN",
                    "SET LOCAL synchronous_commit = off",
                    "SET LOCAL lock_timeout = '1s'",
                    "DROP TABLE IF EXISTS " + table + " CASCADE",
                    "COMMIT");
            undropped.remove(table);
        } catch (SqlError e) {
            LOG.debug("Could not drop {} yet", table, e);
            undropped.add(table);
        }
    }
}
