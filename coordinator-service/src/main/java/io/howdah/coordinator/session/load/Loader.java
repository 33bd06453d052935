package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.write.LoadWrites;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.session.load.read.LoadColumn;
import io.howdah.coordinator.session.load.read.RowSource;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import org.springframework.stereotype.Component;

/** Streams a file into a table as one statement: this thread parses and routes, while one for each server COPYs. */
@Component
public final class Loader {
    private final LoadWrites tables;
    private final int rowLimit;

    Loader(LoadWrites tables, Limits limits) {
        this.tables = tables;
        this.rowLimit = Math.toIntExact(limits.statementSize().toBytes());
    }

    /** @param skippedLines titles and empty rows */
    public record Loaded(long rowCount, long skippedLines) {}

    /** The most bytes that a row may have. */
    public int rowLimit() {
        return rowLimit;
    }

    /** Locks a table for a load that is not this class's own. */
    public LoadWrites.Table open(Transaction transaction, String table) {
        return tables.open(transaction, table);
    }

    /** @param table a bare name or schema.table, as SQL spells it */
    public Loaded load(Transaction transaction, String table, RowSource.Opener opener) {
        LoadWrites.Table opened = tables.open(transaction, table);
        LoadTarget target = LoadTarget.of(transaction.links(), opened);
        CatalogDefaults defaults = new CatalogDefaults(transaction.links(), target);
        try {
            RowSource source = opener.open(target.columns(), defaults.required(), rowLimit);
            List<String> names = source.columns().stream().map(LoadColumn::name).toList();
            int key = target.relation()
                    .key()
                    .map(column -> names.indexOf(column.name()))
                    .orElse(-1);
            String staging = opened.staging();
            RowRouter router = new RowRouter(transaction.links(), target.relation(), key >= 0);
            String sql = "COPY %s (%s) FROM STDIN (DEFAULT %s)"
                    .formatted(
                            staging == null ? target.relation().sql() : staging,
                            Quote.names(names),
                            Quote.literal(LoadBatch.DEFAULT));
            long rowCount;
            try (Copies copies = new Copies(
                    transaction.links(), sql, new LoadBatch(null), (line, error) -> placed(line, error, names))) {
                for (LoadBatch rows = source.next(); rows != null; rows = source.next()) {
                    LoadBatch filled = defaults.fill(rows, source.columns());
                    if (staging == null) {
                        router.route(filled, row -> filled.text(row, key), copies);
                    } else {
                        copies.to(Server.CATALOG.id()).addAll(filled);
                    }
                }
                rowCount = copies.finish();
            }
            return new Loaded(opened.finish().applyAsLong(rowCount), source.skippedLines());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static LineError placed(long line, SqlError error, List<String> columns) {
        Matcher context = Copy.CONTEXT.matcher(error.fields().context());
        String rest = context.find() ? Objects.requireNonNullElse(context.group(2), "") : "";
        String column = columns.stream()
                .filter(name -> rest.startsWith(name + ": ")
                        || name.equals(error.fields().column()))
                .findFirst()
                .orElse(null);
        boolean badValue = column != null
                && error.sqlState().matches("22P02|22007")
                && error.fields().hint().isEmpty();
        return new LineError(
                line,
                column,
                badValue
                        ? error.withHint("Correct the value. If a CSV file writes NULL that way, say null=<that text>.")
                        : error);
    }
}
