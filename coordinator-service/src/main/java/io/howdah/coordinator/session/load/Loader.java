package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.coordinator.execution.write.LoadWrites;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.session.load.read.RowSource;
import io.howdah.coordinator.transaction.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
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

    /** @param table a bare name or schema.table, as SQL spells it */
    public Loaded load(Transaction transaction, String table, RowSource.Opener opener) {
        LoadWrites.Table opened = tables.open(transaction, table);
        LoadTarget target = LoadTarget.of(transaction.links(), opened);
        CatalogDefaults defaults = new CatalogDefaults(transaction.links(), target);
        try {
            RowSource source = opener.open(target.columns(), defaults.required(), rowLimit);
            RowRouter router = new RowRouter(transaction.links(), target.relation(), source.columns());
            long rowCount;
            try (Copies copies =
                    new Copies(transaction.links(), target.relation().sql(), source.columns())) {
                for (LoadBatch rows = source.next(); rows != null; rows = source.next()) {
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
