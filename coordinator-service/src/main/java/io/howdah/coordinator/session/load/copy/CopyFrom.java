package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.write.LoadWrites;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.session.load.Copies;
import io.howdah.coordinator.session.load.LoadTarget;
import io.howdah.coordinator.session.load.Loader;
import io.howdah.coordinator.session.load.RowRouter;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.CopyFormat;
import io.howdah.sql.tree.Relation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * COPY FROM STDIN. If the catalog stores the rows, it gets the user's own statement and bytes. For a distributed table,
 * each worker gets a COPY in the user's format, and those of the user's rows that are its own.
 */
public final class CopyFrom {
    /** The options that concern a row's own fields. The others are seen to before rows reach a worker. */
    private static final Set<String> FOR_WORKERS =
            Set.of("format", "freeze", "delimiter", "null", "default", "quote", "escape");

    private static final Pattern PLACE = Pattern.compile("(?ms)(^COPY [^\\n]+?, line )\\d+(?:: \"(.*)\")?");

    private final Loader loader;

    public interface Client {
        /** Tells the client to send its data, and returns that. */
        InputStream start(boolean binary, int columns);
    }

    public CopyFrom(Loader loader) {
        this.loader = loader;
    }

    /** Returns how many rows were stored. */
    public long run(Transaction transaction, CopyCommand command, Client client) {
        Links links = transaction.links();
        Table table = CopyChecks.table(links, command);
        if (!table.isTable() && table.kind() != 'v') {
            throw CopyChecks.faultOf(
                    links, Server.CATALOG, Op.copyIn(command.tokens().sql()), Op.copyEnd());
        }
        LoadWrites.Table opened = loader.open(transaction, table.name());
        try {
            String staging = opened.staging();
            long count = staging != null
                    ? onStaging(links, command.into(staging), table, client)
                    : opened.relation().placement() instanceof Placement.Sharded sharded
                            ? onWorkers(
                                    transaction,
                                    command,
                                    opened,
                                    new Server(sharded.group().shards().ownerOf(0)),
                                    client)
                            : onCatalog(links, command, table, client);
            return opened.finish().applyAsLong(count);
        } catch (LineError e) {
            throw e.unplaced();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long onStaging(Links links, CopyCommand command, Table table, Client client) throws IOException {
        try {
            return onCatalog(links, command, table, client);
        } catch (SqlError e) {
            throw e.withMessage(e.fields().message().replace(LoadWrites.STAGING, table.label()))
                    .withContext(e.fields().context().replace(LoadWrites.STAGING, table.label()));
        }
    }

    private static long onCatalog(Links links, CopyCommand command, Table table, Client client) throws IOException {
        int width = command.columns().isEmpty()
                ? CopyColumn.usual(CopyColumn.of(links, table.name())).size()
                : command.columns().size();
        boolean binary = CopyChecks.says(links, command, "format", "binary");
        links.call(Server.CATALOG, List.of(Op.copyIn(command.tokens().sql())));
        InputStream data = client.start(binary, width);
        byte[] chunk = new byte[4096];
        for (int length;
                (length = data.readNBytes(chunk, 0, chunk.length)) > 0;
                chunk = new byte[RowWriter.BATCH_BYTES]) {
            links.call(Server.CATALOG, List.of(Op.copyData(ByteBuffer.wrap(chunk, 0, length))));
        }
        return links.call(Server.CATALOG, List.of(Op.copyEnd())).affected();
    }

    private long onWorkers(
            Transaction transaction, CopyCommand command, LoadWrites.Table opened, Server anyWorker, Client client)
            throws IOException {
        Links links = transaction.links();
        Relation table = opened.relation();
        CopyChecks.copyNothing(links, anyWorker, command);
        CopyTarget target = CopyTarget.of(command, LoadTarget.of(links, opened), CopyColumn.of(links, table.sql()));
        CopyFormat format = CopyFormat.of(command, CopyTarget.names(target.named()), CopyChecks.constants(links));
        List<String> columns = CopyTarget.names(target.sent());
        String sql =
                "COPY " + table.sql() + (columns.isEmpty() ? "" : " (" + Quote.names(columns) + ")") + " FROM STDIN ("
                        + workerOptions(command, format) + ")"
                        + (command.where().isEmpty()
                                ? ""
                                : " WHERE " + WorkerCondition.of(transaction, table, command.where()));
        if (format.binary()) {
            BinaryRows.requirePortable(target);
        }

        CopyInput in =
                new CopyInput(client.start(format.binary(), target.named().size()), loader.rowLimit());
        if (format.encoding() != null) {
            in = new CopyInput(new Recoded(links, in, format.encoding()), loader.rowLimit());
        }
        CopyRows rows = format.binary() ? new BinaryRows(links, in, target) : new TextRows(links, in, format, target);
        RowRouter router = new RowRouter(links, table, target.keyField() >= 0);
        try (Copies copies = new Copies(links, sql, rows.opening(), (line, error) -> placed(line, error, rows))) {
            try {
                for (CopyRows.Batch batch = rows.next(); batch != null; batch = rows.next()) {
                    router.route(batch.rows(), batch.keys(), copies);
                }
            } catch (LineError e) {
                throw copies.firstFault(e);
            }
            long count = copies.finish();
            rows.finish();
            return count;
        }
    }

    private static String workerOptions(CopyCommand command, CopyFormat format) {
        List<String> options = new ArrayList<>();
        command.options().stream()
                .filter(option -> FOR_WORKERS.contains(option.name()))
                .forEach(option -> options.add(option.toString()));
        format.forced().forEach((name, columns) -> options.add(name + " (" + Quote.names(columns) + ")"));
        options.add(format.binary() ? "HEADER false" : "HEADER true");
        return String.join(", ", options);
    }

    /** A worker counts only the lines that it gets. */
    private static LineError placed(long line, SqlError error, CopyRows rows) {
        String context = PLACE.matcher(error.fields().context()).replaceFirst(place -> {
            String shown = place.group(2) == null ? "" : ": \"" + rows.asWritten(place.group(2)) + '"';
            return Matcher.quoteReplacement(place.group(1) + line + shown);
        });
        return new LineError(line, null, error.withContext(context));
    }
}
