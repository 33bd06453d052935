package io.howdah.model;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows that are kept for later. The first stay in memory, and the rest go to a temporary file. */
public final class Spool implements AutoCloseable {
    private static final int MEMORY_BYTES = 2 * RowWriter.BATCH_BYTES;

    /** By the number of each one's first row, counted from 0. */
    private final NavigableMap<Long, Stored> batches = new TreeMap<>();

    private @Nullable SpillFile file;
    private long rows;
    private long bytes;

    private sealed interface Stored {}

    private record InMemory(RowBatch batch) implements Stored {}

    private record OnDisk(long position, int length, int rows) implements Stored {}

    /** A batch, and the number of its first row. */
    public record Slice(long firstRow, RowBatch batch) {}

    public void add(RowBatch batch) {
        if (batch.count() > 0) {
            bytes += batch.bytes().length();
            batches.put(rows, bytes <= MEMORY_BYTES ? new InMemory(batch) : write(batch));
            rows += batch.count();
        }
    }

    /** Takes all that a source gives, up to its first null. It has closed itself if that fails. */
    public static Spool of(Supplier<@Nullable RowBatch> source) {
        Spool spool = new Spool();
        try {
            for (RowBatch batch = source.get(); batch != null; batch = source.get()) {
                spool.add(batch);
            }
            return spool;
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    public long rows() {
        return rows;
    }

    /** The batch that holds the row with this number. */
    public Slice around(long row) {
        Map.Entry<Long, Stored> entry = Objects.requireNonNull(batches.floorEntry(row));
        return new Slice(entry.getKey(), read(entry.getValue()));
    }

    public void forEach(Consumer<RowBatch> consumer) {
        List<Stored> all = new ArrayList<>(batches.values());
        all.forEach(stored -> consumer.accept(read(stored)));
    }

    /** Gives each batch in turn, also those that are added meanwhile, and null while there is no other. */
    public Supplier<@Nullable RowBatch> reader() {
        AtomicLong position = new AtomicLong();
        return () -> {
            RowBatch batch = position.get() < rows ? around(position.get()).batch() : null;
            position.addAndGet(batch == null ? 0 : batch.count());
            return batch;
        };
    }

    /** It holds one batch at a time. */
    public Iterable<Row> decoded() {
        return Iterables.concat(Iterables.transform(batches.values(), stored -> Row.decode(read(stored))));
    }

    private Stored write(RowBatch batch) {
        if (file == null) {
            file = new SpillFile();
        }
        OnDisk stored = new OnDisk(file.size(), batch.bytes().length(), batch.count());
        file.append(batch.bytes().buffer());
        return stored;
    }

    private RowBatch read(Stored stored) {
        return switch (stored) {
            case InMemory(RowBatch batch) -> batch;
            case OnDisk(long position, int length, int count) ->
                new RowBatch(Objects.requireNonNull(file).read(position, length), count);
        };
    }

    @Override
    public void close() {
        batches.clear();
        if (file != null) {
            file.close();
        }
    }
}
