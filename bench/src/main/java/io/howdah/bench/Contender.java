package io.howdah.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A door to a database that a benchmark runs on, in a schema of the benchmark's own. */
interface Contender {
    enum Engine {
        POSTGRESQL,
        HOWDAH,
        CITUS;

        /** Whether it takes {@code create_distributed_table}. */
        boolean distributes() {
            return this != POSTGRESQL;
        }
    }

    String name();

    Engine engine();

    /** One client's connection. */
    Client connect() throws IOException, SQLException;

    /** A statement's parameters are {@code $1}, {@code $2} and so on, each used once and in that order. */
    interface Client extends AutoCloseable {
        /** Runs a statement, unprepared, and returns its rows as text. */
        List<List<@Nullable String>> run(String sql) throws IOException, SQLException;

        /** Runs a prepared statement, and returns how many rows it gave or changed. */
        long count(String sql, Object... arguments) throws IOException, SQLException;

        /** Runs a write for each list of arguments, in one call and one transaction. Returns the rows changed. */
        long batch(String sql, List<List<Object>> arguments) throws IOException, SQLException;

        /** Reads a query's rows as CSV, and returns how many lines of data there were. */
        long export(String query) throws IOException, SQLException;

        /** Loads a file of TPC-H rows, and returns how many. */
        long load(String table, Path file) throws IOException, SQLException;

        @Override
        void close() throws SQLException;
    }
}
