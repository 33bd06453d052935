package io.howdah.coordinator.result;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows that are kept for later. The first stay in memory, and the rest go to a temporary file. */
public final class Spool implements AutoCloseable {
    private static final int MEMORY_BYTES = 2 * RowWriter.BATCH_BYTES;

    /** By the number of each one's first row, counted from 0. */
    private final NavigableMap<Long, Stored> batches = new TreeMap<>();

    private @Nullable FileChannel file;
    private long rows;
    private long bytes;

    private sealed interface Stored {}

    private record InMemory(RowBatch batch) implements Stored {}

    private record OnDisk(long position, int length, int rows) implements Stored {}

    /** A batch, and the number of its first row. */
    public record Slice(long firstRow, RowBatch batch) {}

    public void add(RowBatch batch) {
        if (batch.count() > 0) {
            bytes += batch.bytes().length;
            batches.put(rows, bytes <= MEMORY_BYTES ? new InMemory(batch) : write(batch));
            rows += batch.count();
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

    private Stored write(RowBatch batch) {
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("howdah-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
            }
            OnDisk stored = new OnDisk(file.position(), batch.bytes().length, batch.count());
            for (ByteBuffer rest = ByteBuffer.wrap(batch.bytes()); rest.hasRemaining(); ) {
                file.write(rest);
            }
            return stored;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private RowBatch read(Stored stored) {
        return switch (stored) {
            case InMemory(RowBatch batch) -> batch;
            case OnDisk(long position, int length, int count) -> {
                byte[] data = new byte[length];
                try {
                    for (ByteBuffer rest = ByteBuffer.wrap(data); rest.hasRemaining(); ) {
                        if (Objects.requireNonNull(file).read(rest, position + rest.position()) < 0) {
                            throw new EOFException();
                        }
                    }
                } catch (IOException e) {
                    throw failure(e);
                }
                yield new RowBatch(data, count);
            }
        };
    }

    private static SqlError failure(IOException cause) {
        return new SqlError("58030", "the coordinator could not use a temporary file").withDetail(cause.toString());
    }

    @Override
    public void close() {
        batches.clear();
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
