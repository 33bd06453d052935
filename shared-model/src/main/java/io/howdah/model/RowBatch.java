package io.howdah.model;

import com.google.protobuf.UnsafeByteOperations;
import io.howdah.rpc.Rows;

/** Some rows as lines of COPY's text format, which is how all rows travel. Nobody changes the bytes. */
public final class RowBatch {
    public static final RowBatch EMPTY = new RowBatch(new byte[0], 0);

    private final byte[] bytes;
    private final int count;

    public RowBatch(byte[] bytes, int count) {
        this.bytes = bytes;
        this.count = count;
    }

    public static RowBatch of(Rows rows) {
        return new RowBatch(rows.getData().toByteArray(), rows.getCount());
    }

    public Rows toRows() {
        return Rows.newBuilder()
                .setData(UnsafeByteOperations.unsafeWrap(bytes))
                .setCount(count)
                .build();
    }

    public byte[] bytes() {
        return bytes;
    }

    public int count() {
        return count;
    }

    public RowReader reader() {
        return new RowReader(bytes);
    }
}
