package io.howdah.node.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.core.VisibleBufferedInputStream;

/**
 * Reads PostgreSQL's messages before the driver does, which would put each on the heap whole, and keep all of a fetch's
 * rows and a COPY's notices. Rows go straight to their {@link ArrivedRows}, and the driver gets only short messages.
 */
public final class RowIntake extends InputStream {
    private static final int HEADER = 5;
    private static final int BUFFER_BYTES = 8192;
    /** Of each field of an error or a notice, and of a setting's report. */
    private static final int LONGEST_TEXT = 64 * 1024;

    private static final int NOTICE_BYTES_PER_ROUND_TRIP = 256 * 1024;
    /** A CopyData message, for the driver to return from reading with. */
    private static final byte[] BATCH_IS_READY = {'d', 0, 0, 0, 5, '\n'};

    private final VisibleBufferedInputStream server;
    private final Set<String> ownNotices = new HashSet<>();
    private @Nullable ArrivedRows arrivals;
    private long noticeBytes;
    /** A message that the driver gets in place of the server's. */
    private ByteBuffer substitute = ByteBuffer.allocate(0);
    /** What is unread of the server's current message. */
    private int left;

    private RowIntake(VisibleBufferedInputStream server) {
        this.server = server;
    }

    /** The driver's own hook, a socket factory, would be beneath TLS. */
    public static RowIntake of(BaseConnection connection) {
        try {
            PGStream stream =
                    (PGStream) field(QueryExecutorBase.class, "pgStream").get(connection.getQueryExecutor());
            Field input = field(PGStream.class, "pgInput");
            RowIntake intake = new RowIntake((VisibleBufferedInputStream) input.get(stream));
            intake.server.setTimeoutRequested(true);
            VisibleBufferedInputStream filtered = new VisibleBufferedInputStream(intake, BUFFER_BYTES);
            filtered.setTimeoutRequested(true);
            input.set(stream, filtered);
            return intake;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of the PostgreSQL driver is not supported", e);
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** Says where rows go from now on. With null, a COPY's are dropped, and a query's are the driver's to read. */
    public void sendRowsTo(@Nullable ArrivedRows arrivals) {
        this.arrivals = arrivals;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    /** Gives no more than one message, so the driver has dealt with one result's end before the next one's rows come. */
    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        while (left == 0 && !substitute.hasRemaining()) {
            if (!server.ensureBytes(HEADER)) {
                return -1;
            }
            nextMessage();
        }
        if (substitute.hasRemaining()) {
            int count = Math.min(length, substitute.remaining());
            substitute.get(target, offset, count);
            return count;
        }
        int count = ready(Math.min(length, left));
        System.arraycopy(server.getBuffer(), server.getIndex(), target, offset, count);
        pass(count);
        return count;
    }

    private void nextMessage() throws IOException {
        byte type = server.getBuffer()[server.getIndex()];
        left = 1 + number(server.getIndex() + 1, 4);
        if (left < HEADER) {
            throw new IOException("the server sent a message of an impossible length");
        }
        ArrivedRows rows = arrivals;
        if (type == 'd' || (type == 'D' && rows != null)) {
            pass(HEADER);
            if (rows != null) {
                row(type, rows);
            }
            skipRest();
            if (type == 'd' && (rows == null || rows.isReady())) {
                substitute = ByteBuffer.wrap(BATCH_IS_READY);
            }
        } else if (type == 'E' || type == 'N') {
            report(type);
        } else if (type == 'A' || (type == 'S' && left > LONGEST_TEXT)) {
            // Nobody reads notifications, and the driver would keep them all.
            skipRest();
        } else if (type == 'Z') {
            noticeBytes = 0;
            ownNotices.clear();
        }
    }

    private void row(byte type, ArrivedRows rows) throws IOException {
        try {
            RowWriter row = rows.next(left);
            if (row != null && type == 'd') {
                line(row);
            } else if (row != null) {
                fields(row);
            }
        } catch (SqlError e) {
            // The driver must go on reading, to stay in step with the server.
            rows.fail(e);
        }
    }

    private void line(RowWriter row) throws IOException {
        while (left > 1) {
            int count = ready(left - 1);
            row.encoded(server.getBuffer(), server.getIndex(), server.getIndex() + count);
            pass(count);
        }
        row.endRow();
    }

    private void fields(RowWriter row) throws IOException {
        for (int fields = takeNumber(2); fields > 0; fields--) {
            int length = takeNumber(4);
            if (length < 0) {
                row.text(null);
                continue;
            }
            row.startField();
            while (length > 0) {
                int count = ready(length);
                row.escaped(server.getBuffer(), server.getIndex(), server.getIndex() + count);
                pass(count);
                length -= count;
            }
        }
        row.endRow();
    }

    /** An error or a notice, with each field cut short. Of a flood of notices, only Howdah's own are passed on. */
    private void report(byte type) throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        message.write(new byte[] {type, 0, 0, 0, 0});
        pass(HEADER);
        String sqlState = "";
        for (int code = takeNumber(1); code != 0; code = takeNumber(1)) {
            byte[] text = takeText();
            sqlState = code == 'C' ? new String(text, US_ASCII) : sqlState;
            message.write(code);
            message.write(text);
            message.write(0);
        }
        message.write(0);
        skipRest();
        noticeBytes += message.size();
        if (type == 'E'
                || noticeBytes <= NOTICE_BYTES_PER_ROUND_TRIP
                || (sqlState.startsWith("HD0") && ownNotices.add(sqlState))) {
            substitute = ByteBuffer.wrap(message.toByteArray()).putInt(1, message.size() - 1);
        }
    }

    private byte[] takeText() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        boolean cut = false;
        while (true) {
            int count = ready(left);
            byte[] buffer = server.getBuffer();
            for (int i = 0, at = server.getIndex(); i < count; i++, at++) {
                if (buffer[at] == 0) {
                    pass(i + 1);
                    text.writeBytes(cut ? "...".getBytes(US_ASCII) : new byte[0]);
                    return text.toByteArray();
                }
                // Not inside a character.
                cut = cut || (text.size() >= LONGEST_TEXT && (buffer[at] & 0xc0) != 0x80);
                if (!cut) {
                    text.write(buffer[at]);
                }
            }
            pass(count);
        }
    }

    private int takeNumber(int bytes) throws IOException {
        if (bytes > left || !server.ensureBytes(bytes)) {
            throw new EOFException();
        }
        int number = number(server.getIndex(), bytes);
        pass(bytes);
        return number;
    }

    private int number(int at, int bytes) {
        int number = 0;
        for (int i = 0; i < bytes; i++) {
            number = number << 8 | (server.getBuffer()[at + i] & 0xff);
        }
        return number;
    }

    /** Waits for some of the message's next bytes to be in the server's buffer, and returns how many are. */
    private int ready(int wanted) throws IOException {
        if (wanted == 0 || wanted > left || !server.ensureBytes(1)) {
            throw new EOFException();
        }
        return Math.min(wanted, server.available());
    }

    private void pass(int bytes) throws IOException {
        left -= (int) server.skip(bytes);
    }

    private void skipRest() throws IOException {
        while (left > 0) {
            pass(ready(left));
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
