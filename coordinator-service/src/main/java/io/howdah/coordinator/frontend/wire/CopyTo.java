package io.howdah.coordinator.frontend.wire;

import com.google.common.primitives.Ints;
import io.howdah.coordinator.cluster.monitor.CountedAs;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.load.copy.CopyChecks;
import io.howdah.coordinator.session.load.copy.CopyQuery;
import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.statement.CopyFormat;
import io.howdah.sql.statement.DataStatement;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One COPY TO STDOUT. It runs as a query, and each of its rows is a message. */
final class CopyTo {
    private static final byte[] BINARY_TRAILER = {-1, -1};

    private final CopyCommand command;
    private final Session session;
    private final ResultWriter results;
    private final BytesWriter binary = new BytesWriter();

    CopyTo(CopyCommand command, Session session, ResultWriter results) {
        this.command = command;
        this.session = session;
        this.results = results;
    }

    /**
     * @param alone whether its transaction, unless that is a block, ends right after it
     * @param then comes before the client hears of success
     */
    void run(CountedAs counted, boolean alone, Runnable then) {
        DataStatement query = CopyQuery.of(session, command);
        // A write with no RETURNING would commit before it is refused.
        session.execute(session.bind(query, List.of(), alone && query.tag().equals("SELECT")), counted, result -> {
            RowBatch first = result.next();
            if (!ResultWriter.givesRows(query, query.tag(), result.columns())) {
                throw new SqlError(SqlState.FEATURE_NOT_SUPPORTED, "COPY query must have a RETURNING clause");
            }
            List<String> names =
                    result.columns().stream().map(ResultColumn::name).toList();
            CopyQuery.requireQuoted(command, names);
            CopyFormat format = CopyFormat.of(
                    command,
                    names,
                    constant ->
                            session.inspect(links -> CopyChecks.constants(links).apply(constant)));
            results.write(new BackendMessage.CopyStart(false, format.binary(), names.size()));
            if (format.binary()) {
                sendBinary(result, first);
            } else {
                sendText(result, first, format, new CopyEncoder(format, names));
            }
            results.write(BackendMessage.Bare.COPY_DONE);
            then.run();
            results.complete("COPY", result.rowCount());
        });
    }

    private void sendText(Result result, @Nullable RowBatch first, CopyFormat format, CopyEncoder encoder) {
        if (format.header() != CopyFormat.Header.NONE) {
            send(List.of(encoder.header()), format.encoding());
        }
        for (RowBatch batch = first; batch != null; batch = result.next()) {
            send(encoder.lines(batch), format.encoding());
        }
    }

    private void send(List<ByteBuffer> lines, @Nullable String encoding) {
        for (ByteBuffer line :
                encoding == null ? lines : session.inspect(links -> CopyQuery.recode(links, lines, encoding))) {
            results.write(new BackendMessage.CopyRow(line));
        }
    }

    /** Drivers count on the header's being in one message with the first row. */
    private void sendBinary(Result result, @Nullable RowBatch first) {
        byte[] header = CopyFormat.binaryHeader();
        binary.write(header, 0, header.length);
        for (RowBatch batch = first; batch != null; batch = result.next()) {
            for (List<@Nullable ByteBuffer> row :
                    ResultWriter.values(session, result.columns(), List.of(1), batch, 0, batch.count())) {
                binary.write(row.size() >> 8);
                binary.write(row.size());
                for (ByteBuffer value : row) {
                    binary.write(Ints.toByteArray(value == null ? -1 : value.remaining()), 0, Integer.BYTES);
                    if (value != null && value.hasArray()) {
                        binary.write(
                                value.array(),
                                value.arrayOffset() + value.position(),
                                value.arrayOffset() + value.limit());
                    } else if (value != null) {
                        Bytes large = Bytes.copyOf(value);
                        binary.write(large, 0, large.length());
                    }
                }
                results.write(new BackendMessage.CopyRow(binary.take().buffer()));
            }
        }
        binary.write(BINARY_TRAILER, 0, BINARY_TRAILER.length);
        results.write(new BackendMessage.CopyRow(binary.take().buffer()));
    }
}
