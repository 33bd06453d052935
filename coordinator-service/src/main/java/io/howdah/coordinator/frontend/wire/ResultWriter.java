package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.session.Session;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.BackendMessage.Bare;
import io.howdah.pg.BackendMessage.RowDescription.Attribute;
import io.howdah.pg.ClientEncoding;
import io.howdah.pg.MessageWriter;
import io.howdah.sql.statement.CommandTags;
import io.howdah.sql.statement.TypedStatement;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** Sends results to a client, each after the notices that came before it. */
final class ResultWriter {
    private static final int MOST_WAITING_NOTICES = 20_000;

    private final MessageWriter out;
    private final Queue<ServerNotice> notices = new LinkedBlockingQueue<>(MOST_WAITING_NOTICES);

    ResultWriter(MessageWriter out) {
        this.out = out;
    }

    /** Any thread may call this. */
    void notice(ServerNotice notice) {
        notices.offer(notice);
    }

    void write(BackendMessage message) {
        writeNotices();
        out.write(message);
    }

    void writeNotices() {
        for (ServerNotice notice = notices.poll(); notice != null; notice = notices.poll()) {
            out.write(new BackendMessage.Report(notice.severity(), notice.fields()));
        }
    }

    void flush() {
        out.flush();
    }

    /** {@code SELECT FROM t} gives rows too. */
    static boolean givesRows(TypedStatement statement, String tag, List<ResultColumn> columns) {
        return !columns.isEmpty()
                || tag.equals("FETCH")
                || (tag.equals("SELECT") && !(statement instanceof TypedStatement.Ddl));
    }

    void describe(Session session, List<ResultColumn> columns, List<Integer> formats) {
        ClientEncoding encoding = session.encoding();
        out.use(encoding);
        List<Attribute> attributes = new ArrayList<>();
        for (ResultColumn column : columns) {
            if (encoding.converts()) {
                // This refuses a name that the client could not read.
                encoding.encode(UTF_8.encode(column.name()));
            }
            ResultColumn.Origin origin = column.origin();
            attributes.add(new Attribute(
                    column.name(),
                    origin.table(),
                    origin.position(),
                    origin.type(),
                    origin.length(),
                    origin.modifier(),
                    isBinary(formats, attributes.size(), columns.size())));
        }
        write(new BackendMessage.RowDescription(attributes));
    }

    static boolean isBinary(List<Integer> formats, int index, int count) {
        if (formats.size() > 1 && formats.size() != count) {
            throw new SqlError(
                    SqlState.PROTOCOL_VIOLATION,
                    "bind message has " + formats.size() + " formats for " + count + " values");
        }
        return !formats.isEmpty() && formats.get(formats.size() == 1 ? 0 : index) == 1;
    }

    /** Sends the batch's rows from {@code from} up to, but not including, {@code to}. */
    void rows(Session session, List<ResultColumn> columns, List<Integer> formats, RowBatch batch, long from, long to) {
        for (List<@Nullable ByteBuffer> row : values(session, columns, formats, batch, from, to)) {
            write(new BackendMessage.DataRow(row));
        }
    }

    /** Those rows' values, as the client wants them. */
    static List<List<@Nullable ByteBuffer>> values(
            Session session, List<ResultColumn> columns, List<Integer> formats, RowBatch batch, long from, long to) {
        List<List<@Nullable ByteBuffer>> rows = new ArrayList<>();
        RowReader reader = batch.reader();
        for (long row = 0; row < to && reader.next(); row++) {
            if (row >= from) {
                List<@Nullable ByteBuffer> values = new ArrayList<>(columns.size());
                for (int field = 0; field < columns.size(); field++) {
                    values.add(reader.isNull(field) ? null : reader.value(field).buffer());
                }
                rows.add(values);
            }
        }
        ClientEncoding encoding = session.encoding();
        for (int field = 0; field < columns.size(); field++) {
            if (isBinary(formats, field, columns.size())) {
                BinaryValues.encode(session, columns.get(field).origin().type(), rows, field);
            } else if (encoding.converts()) {
                BinaryValues.encode(session, Oid.TEXT, rows, field);
            }
        }
        return rows;
    }

    void complete(String tag, long count) {
        write(tag.isEmpty() ? Bare.EMPTY_QUERY : new BackendMessage.Complete(CommandTags.complete(tag, count)));
    }
}
