package io.howdah.coordinator.session.load;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.model.SqlError;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The line in the user's file of each line that one server was sent. All but the latest are in a temporary file. */
final class LineLog implements AutoCloseable {
    private final ByteBuffer latest = ByteBuffer.allocate(4096 * Long.BYTES);
    private @Nullable FileChannel file;
    private long inFile;

    void add(LoadBatch rows) {
        for (int row = 0; row < rows.count(); row++) {
            for (int line = 0; line < rows.span(row); line++) {
                if (!latest.hasRemaining()) {
                    spill();
                }
                latest.putLong(rows.line(row));
            }
        }
    }

    /** @param row counted from 0 */
    OptionalLong lineOf(long row) {
        long position = row * Long.BYTES;
        if (row < 0 || position >= inFile + latest.position()) {
            return OptionalLong.empty();
        }
        if (file == null || position >= inFile) {
            return OptionalLong.of(latest.getLong((int) (position - inFile)));
        }
        try {
            ByteBuffer line = ByteBuffer.allocate(Long.BYTES);
            return file.read(line, position) == Long.BYTES ? OptionalLong.of(line.getLong(0)) : OptionalLong.empty();
        } catch (IOException e) {
            // The error that wants the line matters more than this one.
            return OptionalLong.empty();
        }
    }

    private void spill() {
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("howdah-", ".lines"), READ, WRITE, DELETE_ON_CLOSE);
            }
            for (latest.flip(); latest.hasRemaining(); ) {
                inFile += file.write(latest);
            }
            latest.clear();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static SqlError failure(IOException cause) {
        return new SqlError("58030", "the coordinator could not use a temporary file").withDetail(cause.toString());
    }
}
