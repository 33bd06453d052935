package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.primitives.Shorts;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.merge.TextOrder;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Bytes;
import io.howdah.model.Oids;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.pg.ClientEncoding;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * Turns values' text into their binary form, and back. Java does so for the commonest types. The catalog does for the
 * rest, so the OIDs inside an array or a record are those that clients know.
 */
final class BinaryValues {
    private static final int NODE_TREE = 194;

    private static final Set<Integer> TEXTS =
            Set.of(Oid.TEXT, Oid.VARCHAR, Oid.BPCHAR, Oid.NAME, Oid.JSON, Oids.UNKNOWN_TYPE, NODE_TREE);
    private static final Set<Integer> DATES = Set.of(Oid.DATE, Oid.TIMESTAMP, Oid.TIMESTAMPTZ);
    private static final LocalDateTime EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);

    /** In days from the epoch, either way. Within it, Java and PostgreSQL write years alike. */
    private static final long PLAIN_DAYS = 700_000;

    private static final String HOLDS_TEXT = """
            SELECT 1 FROM pg_catalog.pg_type WHERE oid = $1 AND typsend::pg_catalog.text IN ('enum_send', 'textsend', 'jsonb_send')""";

    private BinaryValues() {}

    /** Replaces the text in one column of these rows. */
    static void encode(Session session, int type, List<List<@Nullable ByteBuffer>> rows, int column) {
        ClientEncoding encoding = session.encoding();
        if (TEXTS.contains(type) && !encoding.converts()) {
            return;
        }
        List<List<@Nullable ByteBuffer>> left = new ArrayList<>();
        List<String> texts = new ArrayList<>();
        if (DATES.contains(type)) {
            session.requireIsoDates();
        }
        for (List<@Nullable ByteBuffer> row : rows) {
            ByteBuffer value = row.get(column);
            if (value != null && TEXTS.contains(type)) {
                row.set(column, encoding.encode(value));
            } else if (value != null) {
                String text = Bytes.copyOf(value).text();
                byte[] binary = toBinary(type, text);
                if (binary == null) {
                    left.add(row);
                    texts.add(text);
                } else {
                    row.set(column, forClient(encoding, text, binary));
                }
            }
        }
        List<Row> sent = left.isEmpty() ? List.of() : session.inspect(links -> onCatalog(links, type, texts));
        for (int i = 0; i < sent.size(); i++) {
            left.get(i)
                    .set(
                            column,
                            forClient(
                                    encoding,
                                    texts.get(i),
                                    HexFormat.of().parseHex(sent.get(i).text(0))));
        }
    }

    /** Text inside a binary value is in the client's encoding too. An enum or a jsonb is little else, and can be converted. */
    private static ByteBuffer forClient(ClientEncoding encoding, String text, byte[] binary) {
        if (!encoding.converts() || CharMatcher.ascii().matchesAllOf(text)) {
            return ByteBuffer.wrap(binary);
        }
        if (!isJustText(new String(binary, UTF_8), text)) {
            throw needsUtf8();
        }
        return encoding.encode(ByteBuffer.wrap(binary));
    }

    /** Perhaps after a version's number. */
    private static boolean isJustText(String binary, String text) {
        return binary.equals(text) || binary.equals("\001" + text);
    }

    private static SqlError needsUtf8() {
        return SqlError.unsupported(
                "a binary array or record can hold text other than ASCII only if client_encoding is UTF8",
                "Use the text format, or UTF8.");
    }

    private static byte @Nullable [] toBinary(int type, String text) {
        return switch (type) {
            case Oid.BOOL -> new byte[] {(byte) (text.equals("t") ? 1 : 0)};
            case Oid.INT2 -> Shorts.toByteArray(Short.parseShort(text));
            case Oid.INT4, Oid.OID -> Ints.toByteArray((int) Long.parseLong(text));
            case Oid.INT8 -> Longs.toByteArray(Long.parseLong(text));
            case Oid.FLOAT4 -> Ints.toByteArray(Float.floatToIntBits(Float.parseFloat(text)));
            case Oid.FLOAT8 -> Longs.toByteArray(Double.doubleToLongBits(Double.parseDouble(text)));
            case Oid.UUID -> HexFormat.of().parseHex(text.replace("-", ""));
            case Oid.JSONB -> ("\001" + text).getBytes(UTF_8);
            case Oid.BYTEA -> text.startsWith("\\x") ? HexFormat.of().parseHex(text, 2, text.length()) : null;
            case Oid.DATE -> Ints.toByteArray(Ints.saturatedCast(TextOrder.sinceEpoch(text, false)));
            case Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> Longs.toByteArray(TextOrder.sinceEpoch(text, true));
            case Oid.NUMERIC -> BinaryNumeric.encode(text);
            case Oid.VOID -> new byte[0];
            default -> null;
        };
    }

    private static List<Row> onCatalog(Links links, int type, List<String> texts) {
        requireExactText(links, type);
        Row names = links.query(
                        Server.CATALOG,
                        "SELECT typsend::pg_catalog.text, pg_catalog.format_type(oid, -1) FROM pg_catalog.pg_type WHERE oid = $1",
                        Integer.toUnsignedString(type))
                .getFirst();
        if (names.text(0).equals("-")) {
            throw new SqlError("42883", "no binary output function available for type " + names.text(1));
        }
        if (names.text(1).startsWith("record")) {
            throw SqlError.unsupported(
                    "a value of type " + names.text(1) + " cannot be sent in binary",
                    "Ask for text, or cast it to a named type.");
        }
        return links.query(
                Server.CATALOG,
                "SELECT pg_catalog.encode(%s(value::%s), 'hex') FROM pg_catalog.unnest($1::pg_catalog.text[]) WITH ORDINALITY v (value, place) ORDER BY place"
                        .formatted(names.text(0), names.text(1)),
                Quote.array(texts));
    }

    /** The text of a value that a client has sent. */
    static @Nullable String read(Session session, int type, @Nullable ByteBuffer value, boolean binary) {
        return value == null ? null : decode(session, binary && type != 0 ? type : Oid.TEXT, value);
    }

    static String decode(Session session, int type, ByteBuffer value) {
        ClientEncoding encoding = session.encoding();
        String text = TEXTS.contains(type) ? encoding.decode(value) : toText(type, value);
        if (text != null) {
            return text;
        }
        return session.inspect(links -> {
            if (encoding.converts()
                    && !links.query(Server.CATALOG, HOLDS_TEXT, Integer.toUnsignedString(type))
                            .isEmpty()) {
                return received(links, type, UTF_8.encode(encoding.decode(value)));
            }
            String received = received(links, type, value);
            if (encoding.converts() && !CharMatcher.ascii().matchesAllOf(received)) {
                throw needsUtf8();
            }
            return received;
        });
    }

    private static void requireExactText(Links links, int type) {
        if (type != Oid.NUMERIC) {
            links.session().requireIsoDates();
        }
    }

    private static String received(Links links, int type, ByteBuffer value) {
        requireExactText(links, type);
        TaskSql echo = TaskSql.of("SELECT $1", List.of())
                .and(List.of(Bytes.copyOf(value.duplicate())))
                .typed(List.of(type));
        return links.call(Server.CATALOG, List.of(Op.query(echo)))
                .rows()
                .getFirst()
                .text(0);
    }

    /** What has the wrong length is left for PostgreSQL to refuse. */
    private static @Nullable String toText(int type, ByteBuffer value) {
        int length = value.remaining();

        return switch (type) {
            case Oid.BOOL -> length == 1 ? Boolean.toString(value.get(0) != 0) : null;
            case Oid.INT2 -> length == 2 ? Short.toString(value.getShort(0)) : null;
            case Oid.INT4 -> length == 4 ? Integer.toString(value.getInt(0)) : null;
            case Oid.INT8 -> length == 8 ? Long.toString(value.getLong(0)) : null;
            case Oid.FLOAT4 -> length == 4 ? Float.toString(value.getFloat(0)) : null;
            case Oid.FLOAT8 -> length == 8 ? Double.toString(value.getDouble(0)) : null;
            case Oid.UUID -> length == 16 ? new UUID(value.getLong(0), value.getLong(8)).toString() : null;
            case Oid.NUMERIC -> BinaryNumeric.decode(value);
            case Oid.OID -> length == 4 ? Integer.toUnsignedString(value.getInt(0)) : null;
            case Oid.BYTEA -> {
                byte[] bytes = new byte[length];
                value.get(0, bytes);
                yield "\\x" + HexFormat.of().formatHex(bytes);
            }
            case Oid.DATE ->
                length == 4 && Math.abs((long) value.getInt(0)) < PLAIN_DAYS
                        ? EPOCH.toLocalDate().plusDays(value.getInt(0)).toString()
                        : null;
            case Oid.TIMESTAMP, Oid.TIMESTAMPTZ ->
                length == 8 && Math.abs(TimeUnit.MICROSECONDS.toDays(value.getLong(0))) < PLAIN_DAYS
                        ? EPOCH.plus(value.getLong(0), ChronoUnit.MICROS) + (type == Oid.TIMESTAMP ? "" : "+00")
                        : null;
            default -> null;
        };
    }
}
