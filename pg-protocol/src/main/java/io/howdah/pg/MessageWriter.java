package io.howdah.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.ErrorFields;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends messages from a thread that may block. It waits for a slow client, so that little is ever held for one. */
public final class MessageWriter implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** By this, drivers know that preparing the statement again will help. */
    private static final String CHANGED_RESULT = "cached plan must not change result type";

    private final Channel channel;
    private final Duration patience;
    private @Nullable ByteBuf pending;
    private ClientEncoding encoding = ClientEncoding.UTF8;

    /** @param patience how long a client may read nothing */
    public MessageWriter(Channel channel, Duration patience) {
        this.patience = patience;
        this.channel = channel;
    }

    /** For names and messages. Values are sent as they are. */
    public void use(ClientEncoding encoding) {
        this.encoding = encoding;
    }

    /** @throws UncheckedIOException if the client has gone */
    public void write(BackendMessage message) {
        switch (message) {
            case BackendMessage.DataRow row -> row(row.values());
            case BackendMessage.CopyRow row -> {
                buffer().writeByte('d').writeInt(Integer.BYTES + row.data().remaining());
                value(row.data());
            }
            default -> {
                ByteBuf out = buffer();
                int start = out.writerIndex();
                char type = body(message, out.writeZero(1 + Integer.BYTES));
                out.setByte(start, type).setInt(start + 1, out.writerIndex() - start - 1);
            }
        }
        if (buffer().readableBytes() >= BUFFER_BYTES) {
            flush();
        }
    }

    private void row(List<@Nullable ByteBuffer> values) {
        int length = Integer.BYTES + Short.BYTES;
        for (ByteBuffer value : values) {
            length += Integer.BYTES + (value == null ? 0 : value.remaining());
        }
        buffer().writeByte('D').writeInt(length).writeShort(values.size());
        for (ByteBuffer value : values) {
            buffer().writeInt(value == null ? -1 : value.remaining());
            if (value != null) {
                value(value);
            }
        }
    }

    private void value(ByteBuffer value) {
        int at = value.position();
        for (; value.limit() - at > BUFFER_BYTES; at += BUFFER_BYTES) {
            buffer().writeBytes(value.slice(at, BUFFER_BYTES));
            flush();
        }
        buffer().writeBytes(value.slice(at, value.limit() - at));
    }

    /** Returns the message's type. */
    private char body(BackendMessage message, ByteBuf out) {
        return switch (message) {
            case BackendMessage.Bare bare -> bare.type;
            case BackendMessage.Authentication step -> {
                out.writeInt(step.stage().code).writeCharSequence(step.data(), UTF_8);
                yield 'R';
            }
            case BackendMessage.NegotiateVersion(int minor, List<String> unknown) -> {
                out.writeInt(3 << 16 | minor).writeInt(unknown.size());
                unknown.forEach(option -> string(out, option));
                yield 'v';
            }
            case BackendMessage.KeyData key -> {
                out.writeInt(key.process()).writeBytes(key.secret().duplicate());
                yield 'K';
            }
            case BackendMessage.ParameterStatus(String name, String value) -> {
                string(string(out, name), value);
                yield 'S';
            }
            case BackendMessage.Ready(char status) -> {
                out.writeByte(status);
                yield 'Z';
            }
            case BackendMessage.ParameterTypes(List<Integer> types) -> {
                out.writeShort(types.size());
                types.forEach(out::writeInt);
                yield 't';
            }
            case BackendMessage.RowDescription row -> {
                out.writeShort(row.attributes().size());
                for (BackendMessage.RowDescription.Attribute each : row.attributes()) {
                    string(out, each.name())
                            .writeInt(each.table())
                            .writeShort(each.position())
                            .writeInt(each.type());
                    out.writeShort(each.length()).writeInt(each.modifier()).writeShort(each.binary() ? 1 : 0);
                }
                yield 'T';
            }
            case BackendMessage.FunctionResult result -> {
                ByteBuffer value = result.value();
                out.writeInt(value == null ? -1 : value.remaining());
                if (value != null) {
                    out.writeBytes(value.duplicate());
                }
                yield 'V';
            }
            case BackendMessage.Complete(String tag) -> {
                string(out, tag);
                yield 'C';
            }
            case BackendMessage.Notification(int process, String channel, String payload) -> {
                string(string(out.writeInt(process), channel), payload);
                yield 'A';
            }
            case BackendMessage.CopyStart(boolean fromClient, boolean binary, int columns) -> {
                out.writeByte(binary ? 1 : 0).writeShort(columns);
                for (int column = 0; column < columns; column++) {
                    out.writeShort(binary ? 1 : 0);
                }
                yield fromClient ? 'G' : 'H';
            }
            case BackendMessage.Report(String severity, ErrorFields fields) -> {
                report(out, severity, fields);
                yield severity.equals("ERROR") || severity.equals("FATAL") ? 'E' : 'N';
            }
            case BackendMessage.DataRow row -> throw new IllegalArgumentException("a row is sent in parts");
            case BackendMessage.CopyRow row -> throw new IllegalArgumentException("a row is sent in parts");
        };
    }

    private void report(ByteBuf out, String severity, ErrorFields fields) {
        List<String> values = List.of(
                severity,
                severity,
                fields.sqlState(),
                fields.message(),
                fields.detail(),
                fields.hint(),
                fields.position() == 0 ? "" : Integer.toString(fields.position()),
                fields.context(),
                fields.table(),
                fields.column(),
                fields.constraint(),
                fields.message().equals(CHANGED_RESULT)
                        ? "RevalidateCachedQuery"
                        : fields.further().getOrDefault('R', ""));
        for (int i = 0; i < values.size(); i++) {
            char code = "SVCMDHPWtcnR".charAt(i);
            if (code == 'M' || !values.get(i).isEmpty()) {
                string(out.writeByte(code), values.get(i).replace("\0", ""));
            }
        }
        fields.further().forEach((code, value) -> {
            if (code != 'R') {
                string(out.writeByte(code), value);
            }
        });
        out.writeByte(0);
    }

    private ByteBuf string(ByteBuf out, String text) {
        out.writeCharSequence(text, encoding.charset());
        return out.writeByte(0);
    }

    private ByteBuf buffer() {
        if (pending == null) {
            pending = channel.alloc().ioBuffer();
        }
        return pending;
    }

    public void flush() {
        ByteBuf full = pending;
        pending = null;
        if (full != null) {
            boolean waits = full.readableBytes() >= BUFFER_BYTES || !channel.isWritable();
            ChannelFuture sent = channel.writeAndFlush(full);
            if (waits && !(sent.awaitUninterruptibly(patience.toMillis()) && sent.isSuccess())) {
                channel.close().awaitUninterruptibly();
                throw new UncheckedIOException(new IOException("the client has gone", sent.cause()));
            }
        }
    }

    /** Sends what is left, and then ends the connection. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The listener closes it either way.
    public void close() {
        channel.writeAndFlush(buffer()).addListener(ChannelFutureListener.CLOSE);
        pending = null;
    }
}
