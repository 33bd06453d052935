package io.howdah.pg.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.howdah.rpc.Parameter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Writes a client's messages. They leave at {@link #push}, or when the buffer is full. Names are ASCII. */
public final class RequestWriter {
    private static final int BUFFER_BYTES = 16 * 1024;
    private static final int BYTEA = 17;

    private final OutputStream server;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int buffered;

    public RequestWriter(OutputStream server) {
        this.server = server;
    }

    public static int typeOf(Parameter parameter) {
        return parameter.hasData() && parameter.getType() == 0 ? BYTEA : parameter.getType();
    }

    public void query(String sql) throws IOException {
        byte[] text = sql.getBytes(UTF_8);
        start('Q', text.length + 1).bytes(text).int8(0);
    }

    public void parse(String statement, String sql, List<Integer> types) throws IOException {
        byte[] text = sql.getBytes(UTF_8);
        start('P', statement.length() + text.length + 4 + 4 * types.size());
        name(statement).bytes(text).int8(0).int16(types.size());
        for (int type : types) {
            int32(type);
        }
    }

    /** The rows will come as text. */
    public void bind(String portal, String statement, List<Parameter> values) throws IOException {
        int length = portal.length() + statement.length() + 8;
        for (Parameter value : values) {
            length = Math.addExact(length, 6 + content(value).size());
        }
        start('B', length).name(portal).name(statement).int16(values.size());
        for (Parameter value : values) {
            int16(value.hasData() ? 1 : 0);
        }
        int16(values.size());
        for (Parameter value : values) {
            ByteString content = content(value);
            int32(value.hasText() || value.hasData() ? content.size() : -1).bytes(content);
        }
        int16(0);
    }

    private static ByteString content(Parameter value) {
        return value.hasData() ? value.getData() : value.getTextBytes();
    }

    public void describe(boolean portal, String name) throws IOException {
        start('D', name.length() + 2).int8(portal ? 'P' : 'S').name(name);
    }

    /** @param mostRows 0 for all */
    public void execute(String portal, int mostRows) throws IOException {
        start('E', portal.length() + 5).name(portal).int32(mostRows);
    }

    public void close(boolean portal, String name) throws IOException {
        start('C', name.length() + 2).int8(portal ? 'P' : 'S').name(name);
    }

    public void flush() throws IOException {
        start('H', 0);
    }

    public void sync() throws IOException {
        start('S', 0);
    }

    public void copyData(ByteString data) throws IOException {
        start('d', data.size()).bytes(data);
    }

    public void copyDone() throws IOException {
        start('c', 0);
    }

    public void copyFail(String reason) throws IOException {
        start('f', reason.length() + 1).name(reason);
    }

    public void push() throws IOException {
        int length = buffered;
        buffered = 0;
        if (length > 0) {
            server.write(buffer, 0, length);
        }
    }

    private RequestWriter start(char type, int length) throws IOException {
        return int8(type).int32(Math.addExact(length, Integer.BYTES));
    }

    private RequestWriter name(String name) throws IOException {
        for (int i = 0; i < name.length(); i++) {
            int8(name.charAt(i));
        }
        return int8(0);
    }

    private RequestWriter int32(int value) throws IOException {
        return int16(value >> 16).int16(value);
    }

    private RequestWriter int16(int value) throws IOException {
        return int8(value >> 8).int8(value);
    }

    private RequestWriter int8(int value) throws IOException {
        if (buffered == buffer.length) {
            push();
        }
        buffer[buffered++] = (byte) value;
        return this;
    }

    private RequestWriter bytes(byte[] bytes) throws IOException {
        return bytes(UnsafeByteOperations.unsafeWrap(bytes));
    }

    private RequestWriter bytes(ByteString bytes) throws IOException {
        for (int at = 0; at < bytes.size(); ) {
            if (buffered == buffer.length) {
                push();
            }
            int length = Math.min(bytes.size() - at, buffer.length - buffered);
            bytes.substring(at, at + length).copyTo(buffer, buffered);
            buffered += length;
            at += length;
        }
        return this;
    }
}
