package io.howdah.coordinator.load;

import io.howdah.coordinator.cluster.Limits;
import io.howdah.coordinator.executor.TableWrites;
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
    private final TableWrites tables;
    private final int rowLimit;

    Loader(TableWrites tables, Limits limits) {
        this.tables = tables;
        this.rowLimit = Math.toIntExact(limits.statementSize().toBytes());
    }

    /** @param skippedLines titles and empty rows */
    public record Loaded(long rowCount, long skippedLines) {}

    /** @param table a bare name or schema.table, as SQL spells it */
    public Loaded load(Transaction transaction, String table, LoadOptions options, InputStream body) {
        TableWrites.Table opened = tables.open(transaction, table);
        Target target = Target.of(transaction.links(), opened);
        CatalogDefaults defaults = new CatalogDefaults(transaction.links(), target);
        try {
            RowSource source = RowSource.open(body, options, target.columns(), defaults.required(), rowLimit);
            Router router = new Router(transaction.links(), target.relation(), source.columns());
            long rowCount;
            try (Copies copies =
                    new Copies(transaction.links(), target.relation().sql(), source.columns())) {
                for (Rows rows = source.next(); rows != null; rows = source.next()) {
                    router.route(defaults.fill(rows, source.columns()), copies);
                }
                rowCount = copies.finish();
            }
            opened.finish().run();
            return new Loaded(rowCount, source.skippedLines());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
