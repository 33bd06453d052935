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
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a client's bytes into {@link FrontendMessage}s. */
public final class FrontendDecoder extends ByteToMessageDecoder {
    /** For a client that has not logged in. */
    private static final int MOST_BYTES_AT_FIRST = 10_000;

    private static final int CANCEL_REQUEST = 80_877_102;
    private static final int SSL_REQUEST = 80_877_103;
    private static final int GSS_REQUEST = 80_877_104;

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
        try {
            return whole(body, () -> later(type, body));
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
                for (String name = string(body); !name.isEmpty(); name = string(body)) {
                    parameters.put(name, string(body));
                }
                started = true;
                yield new Startup(code & 0xffff, parameters);
            }
        };
    }

    private static FrontendMessage later(char type, ByteBuf body) {
        return switch (type) {
            case 'p' -> new LoginStep(bytes(body, body.readableBytes()));
            case 'Q' -> new Query(string(body));
            case 'P' -> new Parse(string(body), string(body), list(body, body::readInt));
            case 'B' -> new Bind(string(body), string(body), formats(body), values(body), formats(body));
            case 'D' -> new Describe(isPortal(body), string(body));
            case 'E' -> new Execute(string(body), Math.max(0, body.readInt()));
            case 'C' -> new Close(isPortal(body), string(body));
            case 'H' -> new Flush();
            case 'S' -> new Sync();
            case 'd' -> new CopyData(bytes(body, body.readableBytes()));
            case 'c' -> new CopyDone();
            case 'f' -> new CopyFail(string(body));
            case 'X' -> new Terminate();
            default -> {
                body.skipBytes(body.readableBytes());
                yield new FunctionCall();
            }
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
        List<Integer> formats = list(body, body::readUnsignedShort);
        for (int format : formats) {
            if (format > 1) {
                throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "unsupported format code: " + format);
            }
        }
        return formats;
    }

    private static List<Integer> list(ByteBuf body, IntSupplier item) {
        return IntStream.range(0, body.readUnsignedShort())
                .map(i -> item.getAsInt())
                .boxed()
                .toList();
    }

    private static List<@Nullable ByteBuffer> values(ByteBuf body) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (int left = body.readUnsignedShort(); left > 0; left--) {
            int length = body.readInt();
            values.add(length == -1 ? null : bytes(body, length));
        }
        return values;
    }

    private static String string(ByteBuf body) {
        ByteBuffer text = bytes(body, body.bytesBefore((byte) 0));
        body.skipBytes(1);
        return text(text);
    }

    /** Decodes a value as PostgreSQL would, which takes no zero byte. */
    public static String text(ByteBuffer bytes) {
        try {
            String text = UTF_8.newDecoder().decode(bytes.duplicate()).toString();
            if (text.indexOf(0) < 0) {
                return text;
            }
        } catch (CharacterCodingException e) {
            // Both get the same error.
        }
        throw new SqlError("22021", "invalid byte sequence for encoding \"UTF8\"");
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
