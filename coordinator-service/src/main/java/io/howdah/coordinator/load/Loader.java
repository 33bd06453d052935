package io.howdah.coordinator.load;

import io.howdah.coordinator.cluster.Limits;
import io.howdah.coordinator.load.read.LoadOptions;
import io.howdah.coordinator.load.read.RowSource;
import io.howdah.coordinator.load.read.Rows;
import io.howdah.coordinator.transaction.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.springframework.stereotype.Component;

/** Streams a file into a table as one statement: this thread parses and routes, while one for each server COPYs. */
@Component
public final class Loader {
    private final int rowLimit;

    Loader(Limits limits) {
        rowLimit = Math.toIntExact(limits.statementSize().toBytes());
    }

    /** @param skippedLines titles and empty rows */
    public record Loaded(long rowCount, long skippedLines) {}

    /** @param table a bare name or schema.table, as SQL spells it */
    public Loaded load(Transaction transaction, String table, LoadOptions options, InputStream body) {
        transaction.requireWritable("COPY FROM");
        Target target = Target.open(transaction, table);
        CatalogDefaults defaults = new CatalogDefaults(transaction, target);
        try {
            RowSource source = RowSource.open(body, options, target.columns(), defaults.required(), rowLimit);
            Router router = new Router(transaction, target, source.columns());
            long rowCount;
            try (Copies copies = new Copies(transaction, target, source.columns())) {
                for (Rows rows = source.next(); rows != null; rows = source.next()) {
                    router.route(defaults.fill(rows, source.columns()), copies);
                }
                rowCount = copies.finish();
            }
            target.finish();
            return new Loaded(rowCount, source.skippedLines());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
