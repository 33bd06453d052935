package io.howdah.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.FrontendMessage.Bind;
import io.howdah.pg.FrontendMessage.CancelRequest;
import io.howdah.pg.FrontendMessage.Close;
import io.howdah.pg.FrontendMessage.CopyData;
import io.howdah.pg.FrontendMessage.CopyDone;
import io.howdah.pg.FrontendMessage.CopyFail;
import io.howdah.pg.FrontendMessage.Describe;
import io.howdah.pg.FrontendMessage.Execute;
import io.howdah.pg.FrontendMessage.Flush;
import io.howdah.pg.FrontendMessage.FunctionCall;
import io.howdah.pg.FrontendMessage.Garbage;
import io.howdah.pg.FrontendMessage.GssRequest;
import io.howdah.pg.FrontendMessage.LoginStep;
import io.howdah.pg.FrontendMessage.Malformed;
import io.howdah.pg.FrontendMessage.Parse;
import io.howdah.pg.FrontendMessage.Query;
import io.howdah.pg.FrontendMessage.SslRequest;
import io.howdah.pg.FrontendMessage.Startup;
import io.howdah.pg.FrontendMessage.Sync;
import io.howdah.pg.FrontendMessage.Terminate;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a client's bytes into {@link FrontendMessage}s. */
public final class FrontendDecoder extends ByteToMessageDecoder {
    /** For a client that has not logged in. */
    private static final int MOST_BYTES_AT_FIRST = 10_000;

    private static final int CANCEL_REQUEST = 80_877_102;
    private static final int SSL_REQUEST = 80_877_103;
    private static final int GSS_REQUEST = 80_877_104;

    private static final ClientEncoding ASCII = new ClientEncoding("ASCII", StandardCharsets.US_ASCII);

    private volatile int mostBytes = MOST_BYTES_AT_FIRST;
    private boolean started;
    private boolean broken;

    /** Sets the limit on a message, once the client has logged in. */
    public void allow(int bytes) {
        mostBytes = bytes;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        try {
            FrontendMessage message = broken ? null : read(in);
            if (message != null) {
                out.add(message);
            }
        } catch (SqlError e) {
            broken = true;
            out.add(new Garbage(e.fields()));
        }
        in.skipBytes(broken ? in.readableBytes() : 0);
    }

    /** Returns null if the message is not all here. */
    private @Nullable FrontendMessage read(ByteBuf in) {
        int header = started ? 1 : 0;
        if (in.readableBytes() < header + Integer.BYTES) {
            return null;
        }
        char type = started ? (char) in.getUnsignedByte(in.readerIndex()) : 0;
        int length = in.getInt(in.readerIndex() + header);
        if (started && "pQPBDECHSFdcfX".indexOf(type) < 0) {
            throw violation("invalid frontend message type " + (int) type);
        }
        if (length < (started ? Integer.BYTES : 2 * Integer.BYTES)
                || (length > mostBytes && mostBytes == MOST_BYTES_AT_FIRST)) {
            throw violation("invalid message length");
        }
        if (length > mostBytes) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a message can have at most " + mostBytes + " bytes");
        }
        if (in.readableBytes() - header < length) {
            return null;
        }
        ByteBuf body = in.skipBytes(header + Integer.BYTES).readSlice(length - Integer.BYTES);
        if (!started) {
            FrontendMessage first = whole(body, () -> first(body));
            // They would pass for bytes that came encrypted.
            if (first instanceof SslRequest && in.isReadable()) {
                throw violation("received unencrypted data after SSL request");
            }
            return first;
        }
        FrontendMessage message = later(type, body, ASCII);
        return message instanceof Malformed bad && bad.error().sqlState().equals("22021")
                ? new FrontendMessage.Encoded(type, bytes(body.readerIndex(0), body.readableBytes()))
                : message;
    }

    public static FrontendMessage decode(FrontendMessage.Encoded message, ClientEncoding encoding) {
        return later(message.type(), Unpooled.wrappedBuffer(message.body()), encoding);
    }

    private static FrontendMessage later(char type, ByteBuf body, ClientEncoding encoding) {
        try {
            return whole(body, () -> fields(type, body, () -> string(body, encoding)));
        } catch (SqlError e) {
            return new Malformed(type, e.fields());
        }
    }

    private static FrontendMessage whole(ByteBuf body, Supplier<FrontendMessage> read) {
        try {
            FrontendMessage message = read.get();
            if (body.isReadable()) {
                throw violation("invalid message format");
            }
            return message;
        } catch (IndexOutOfBoundsException e) {
            throw violation("insufficient data left in message");
        }
    }

    private FrontendMessage first(ByteBuf body) {
        int code = body.readInt();
        return switch (code) {
            case SSL_REQUEST -> new SslRequest();
            case GSS_REQUEST -> new GssRequest();
            case CANCEL_REQUEST -> new CancelRequest(body.readInt(), bytes(body, body.readableBytes()));
            default -> {
                if (code >>> 16 != 3) {
                    throw new SqlError(
                            SqlState.FEATURE_NOT_SUPPORTED,
                            "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2"
                                    .formatted(code >>> 16, code & 0xffff));
                }
                Map<String, String> parameters = new LinkedHashMap<>();
                for (String name = string(body, ClientEncoding.UTF8);
                        !name.isEmpty();
                        name = string(body, ClientEncoding.UTF8)) {
                    parameters.put(name, string(body, ClientEncoding.UTF8));
                }
                started = true;
                yield new Startup(code & 0xffff, parameters);
            }
        };
    }

    private static FrontendMessage fields(char type, ByteBuf body, Supplier<String> string) {
        return switch (type) {
            case 'p' -> new LoginStep(bytes(body, body.readableBytes()));
            case 'Q' -> new Query(string.get());
            case 'P' -> new Parse(string.get(), string.get(), list(body, body::readInt));
            case 'B' -> new Bind(string.get(), string.get(), formats(body), values(body), formats(body));
            case 'D' -> new Describe(isPortal(body), string.get());
            case 'E' -> new Execute(string.get(), Math.max(0, body.readInt()));
            case 'C' -> new Close(isPortal(body), string.get());
            case 'H' -> new Flush();
            case 'S' -> new Sync();
            case 'd' -> new CopyData(bytes(body, body.readableBytes()));
            case 'c' -> new CopyDone();
            case 'f' -> new CopyFail(UTF_8.decode(terminated(body)).toString());
            case 'X' -> new Terminate();
            default -> new FunctionCall(body.readInt(), formats(body), values(body), format(body) == 1);
        };
    }

    private static boolean isPortal(ByteBuf body) {
        byte kind = body.readByte();
        if (kind != 'P' && kind != 'S') {
            throw violation("invalid message subtype " + kind);
        }
        return kind == 'P';
    }

    private static List<Integer> formats(ByteBuf body) {
        return list(body, () -> format(body));
    }

    private static int format(ByteBuf body) {
        int format = body.readUnsignedShort();
        if (format > 1) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "unsupported format code: " + format);
        }
        return format;
    }

    private static List<Integer> list(ByteBuf body, IntSupplier item) {
        Integer[] items = new Integer[body.readUnsignedShort()];
        Arrays.setAll(items, i -> item.getAsInt());
        return List.of(items);
    }

    private static List<@Nullable ByteBuffer> values(ByteBuf body) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (int left = body.readUnsignedShort(); left > 0; left--) {
            int length = body.readInt();
            values.add(length == -1 ? null : bytes(body, length));
        }
        return values;
    }

    private static String string(ByteBuf body, ClientEncoding encoding) {
        ByteBuffer text = terminated(body);
        return text.hasRemaining() ? encoding.decode(text) : "";
    }

    private static ByteBuffer terminated(ByteBuf body) {
        ByteBuffer text = bytes(body, body.bytesBefore((byte) 0));
        body.skipBytes(1);
        return text;
    }

    private static ByteBuffer bytes(ByteBuf body, int length) {
        Objects.checkIndex(length, body.readableBytes() + 1);
        byte[] bytes = new byte[length];
        body.readBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    private static SqlError violation(String message) {
        return new SqlError(SqlState.PROTOCOL_VIOLATION, message);
    }
}
