package io.howdah.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database that a benchmark runs on, in a schema of the benchmark's own. Closing it drops that schema. */
public interface Contender extends AutoCloseable {
    String name();

    /** Whether it takes {@code create_distributed_table}. */
    boolean distributes();

    /** One client's connection. */
    Client connect() throws IOException, SQLException;

    @Override
    void close() throws IOException, SQLException;

    interface Client extends AutoCloseable {
        /** Runs a statement and returns its rows as text. */
        List<List<@Nullable String>> run(String sql) throws IOException, SQLException;

        /** Runs statements that each take one integer, written {@code $1}, as one transaction; returns the last's row count. */
        long run(List<String> statements, long... arguments) throws IOException, SQLException;

        /** Reads a query's rows as CSV, and returns how many lines of data there were. */
        long export(String query) throws IOException, SQLException;

        /** Loads a file of TPC-H rows, and returns how many. */
        long load(String table, Path file) throws IOException, SQLException;

        @Override
        void close() throws SQLException;
    }
}
