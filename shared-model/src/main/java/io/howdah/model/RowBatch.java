package io.howdah.model;

import io.howdah.rpc.Rows;

/** Some rows as lines of COPY's text format, which is how all rows travel. */
public final class RowBatch {
    public static final RowBatch EMPTY = new RowBatch(Bytes.EMPTY, 0);

    private final Bytes bytes;
    private final int count;

    public RowBatch(Bytes bytes, int count) {
        this.bytes = bytes;
        this.count = count;
    }

    public static RowBatch of(Rows rows) {
        return new RowBatch(Bytes.of(rows.getData()), rows.getCount());
    }

    public Rows toRows() {
        return Rows.newBuilder().setData(bytes.toByteString()).setCount(count).build();
    }

    public Bytes bytes() {
        return bytes;
    }

    public int count() {
        return count;
    }

    public RowReader reader() {
        return new RowReader(bytes);
    }
}
