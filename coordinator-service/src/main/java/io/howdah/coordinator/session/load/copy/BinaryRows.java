package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Shorts;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Bytes;
import io.howdah.model.Row;
import io.howdah.model.RowReader;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rows in the binary format. The OIDs inside an array or a record can stay the catalog's: PostgreSQL compares only those of
 * built-in types, which are the same everywhere.
 */
final class BinaryRows extends CopyRows {
    private static final int SIGNATURE_BYTES = 11;
    private static final int WITH_OIDS = 1 << 16;

    private final Links links;
    private final CopyInput in;
    private final CopyTarget target;
    private final int keyField;
    private long number;
    private boolean ended;

    BinaryRows(Links links, CopyInput in, CopyTarget target) {
        this.links = links;
        this.in = in;
        this.target = target;
        this.keyField = target.keyField();
    }

    static void requirePortable(CopyTarget target) {
        for (CopyColumn column : target.sent()) {
            if (column.holdsOids()) {
                throw SqlError.unsupported(
                        "column \"%s\" of a distributed table cannot be copied in binary, since each server numbers its objects itself"
                                .formatted(column.name()),
                        "Use the text or the CSV format.");
            }
        }
    }

    @Override
    LoadBatch opening() {
        byte[] bytes = CopyFormat.binaryHeader();
        LoadBatch header = new LoadBatch(null);
        header.append(bytes, 0, bytes.length);
        header.endAsItIs(0, 0);
        return header;
    }

    @Override
    boolean read(LoadBatch rows) throws IOException {
        if (number++ == 0) {
            readHeader();
        }
        try {
            ended = ended || !readRow(rows);
            return !ended;
        } catch (SqlError e) {
            throw target.at(number, "", e);
        }
    }

    private void readHeader() throws IOException {
        require(
                in.has(SIGNATURE_BYTES)
                        && Arrays.equals(
                                in.bytes,
                                in.start,
                                in.start + SIGNATURE_BYTES,
                                CopyFormat.binaryHeader(),
                                0,
                                SIGNATURE_BYTES),
                "COPY file signature not recognized");
        in.start += SIGNATURE_BYTES;
        require(in.has(4), "invalid COPY file header (missing flags)");
        int flags = integer(in.bytes, in.start);
        require((flags & WITH_OIDS) == 0, "invalid COPY file header (WITH OIDS)");
        require(flags >> 16 == 0, "unrecognized critical flags in COPY file header");
        require(in.has(8) && integer(in.bytes, in.start + 4) >= 0, "invalid COPY file header (missing length)");
        long length = 8L + integer(in.bytes, in.start + 4);
        require(in.has(length), "invalid COPY file header (wrong length)");
        in.start += (int) length;
    }

    private boolean readRow(LoadBatch rows) throws IOException {
        if (!in.has(2)) {
            return false;
        }
        int count = Shorts.fromBytes(in.bytes[in.start], in.bytes[in.start + 1]);
        if (count == -1) {
            require(!in.has(3), "received copy data after EOF marker");
            return false;
        }
        if (count != target.named().size()) {
            throw CopyTarget.badFormat("row field count is " + count + ", expected "
                    + target.named().size());
        }
        long length = 2;
        boolean whole = true;
        for (int field = 0; whole && field < count; field++) {
            length += 4;
            int size = in.has(length) ? integer(in.bytes, in.start + (int) length - 4) : -2;
            length += Math.max(0, size);
            whole = size >= -1 && in.has(length);
        }
        // A worker says what is wrong with a broken row, since an earlier field of it may be wrong too.
        int end = (int) Math.min(in.end, in.start + length);
        rows.append(in.bytes, in.start, end);
        rows.endAsItIs(number, 1);
        in.start = end;
        if (!whole) {
            throw CopyTarget.badFormat("unexpected EOF in COPY data");
        }
        return true;
    }

    @Override
    Batch prepare(LoadBatch read) {
        LoadBatch rows = target.added().isEmpty() ? read : withDefaults(read);
        if (keyField < 0) {
            return new Batch(rows, row -> null);
        }
        CopyColumn key = target.sent().get(keyField);
        Function<ByteBuffer, @Nullable String> reader = readerOf(key);
        if (reader == null) {
            return withKeysFromCatalog(rows, key);
        }
        return new Batch(rows, row -> {
            ByteBuffer value = key(rows, row);
            return value == null ? null : reader.apply(value);
        });
    }

    private LoadBatch withDefaults(LoadBatch rows) {
        String sql = target.added().stream()
                .map(column -> "pg_catalog.encode(%s((%s)::%s), 'hex')"
                        .formatted(column.send(), target.catalogDefaults().get(column.name()), column.base()))
                .collect(Collectors.joining(
                        ", ", "SELECT ", " FROM pg_catalog.generate_series(1, " + rows.count() + ")"));
        RowReader values =
                links.call(Server.CATALOG, List.of(Op.query(sql))).batch().reader();
        byte[] count = Shorts.toByteArray((short) target.sent().size());
        LoadBatch filled = new LoadBatch(rows.isFull() ? rows : null);
        for (int row = 0; values.next(); row++) {
            filled.append(count, 0, 2);
            for (int field = 0; field < values.fieldCount(); field++) {
                String hex = values.text(field);
                byte[] value = HexFormat.of().parseHex(hex == null ? "" : hex);
                filled.append(Ints.toByteArray(hex == null ? -1 : value.length), 0, 4);
                filled.append(value, 0, value.length);
            }
            filled.append(rows.array(), rows.start(row) + 2, rows.start(row + 1));
            filled.endAsItIs(rows.line(row), 1);
        }
        return filled;
    }

    /** Null for NULL, and in a broken row. */
    private @Nullable ByteBuffer key(LoadBatch rows, int row) {
        int end = rows.start(row + 1);
        long at = rows.start(row) + 2L;
        for (int field = 0; at + 4 <= end; field++) {
            int size = integer(rows.array(), (int) at);
            at += 4;
            if (field == keyField) {
                return size < 0 || at + size > end ? null : ByteBuffer.wrap(rows.array(), (int) at, size);
            }
            at += Math.max(0, size);
        }
        return null;
    }

    /** For the types that Java hashes. A value of the wrong length is read as NULL. */
    private static @Nullable Function<ByteBuffer, @Nullable String> readerOf(CopyColumn key) {
        return switch (key.isEnum() ? "text" : key.base()) {
            case "smallint" -> value -> value.remaining() == 2 ? Short.toString(value.getShort()) : null;
            case "integer" -> value -> value.remaining() == 4 ? Integer.toString(value.getInt()) : null;
            case "bigint" -> value -> value.remaining() == 8 ? Long.toString(value.getLong()) : null;
            case "uuid" ->
                value -> value.remaining() == 16 ? new UUID(value.getLong(), value.getLong()).toString() : null;
            case "text", "character varying" ->
                value -> new String(value.array(), value.arrayOffset() + value.position(), value.remaining(), UTF_8);
            default -> null;
        };
    }

    private Batch withKeysFromCatalog(LoadBatch rows, CopyColumn key) {
        Accepted<List<Row>> keys = Accepted.of(links, rows.count(), List.of(), count -> askCatalog(rows, count, key));
        LoadBatch routed = rows;
        if (keys.fault() != null) {
            routed = new LoadBatch(null);
            for (int row = 0; row <= keys.count(); row++) {
                routed.addRow(rows, row);
            }
            stopWith(target.at(rows.line(keys.count()), ", column " + key.name(), keys.fault()));
        }
        return new Batch(
                routed, row -> row < keys.count() ? keys.value().get(row).nullable(0) : null);
    }

    /** The keys go as one array in binary, and come back as text. */
    private List<Row> askCatalog(LoadBatch rows, int count, CopyColumn key) {
        ByteBuffer array = ByteBuffer.allocate(20 + 4 * count + rows.start(count));
        array.putInt(1).putInt(1).putInt((int) key.baseOid()).putInt(count).putInt(1);
        for (int row = 0; row < count; row++) {
            ByteBuffer value = key(rows, row);
            array.putInt(value == null ? -1 : value.remaining());
            if (value != null) {
                array.put(value);
            }
        }
        TaskSql sql = TaskSql.of("SELECT pg_catalog.unnest($1)", List.of())
                .and(List.of(Bytes.copyOf(array.flip())))
                .typed(List.of((int) key.arrayOid()));
        return links.call(Server.CATALOG, List.of(Op.query(sql))).rows();
    }

    private static int integer(byte[] bytes, int at) {
        return Ints.fromBytes(bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]);
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw CopyTarget.badFormat(message);
        }
    }
}
