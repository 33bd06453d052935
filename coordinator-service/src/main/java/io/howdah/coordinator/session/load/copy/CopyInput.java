package io.howdah.coordinator.session.load.copy;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The client's bytes from the start of the row that is being read. */
final class CopyInput {
    private final InputStream in;
    private final int rowLimit;
    private boolean ended;

    byte[] bytes = new byte[64 * 1024];
    int start;
    int end;

    CopyInput(InputStream in, int rowLimit) {
        this.in = in;
        this.rowLimit = rowLimit;
    }

    /** Reads until so many bytes follow {@link #start}, which may move them. Returns false if the data ends first. */
    boolean has(long count) throws IOException {
        while (end - start < count && !ended) {
            if (end == bytes.length) {
                makeRoom();
            }
            int read = in.read(bytes, end, bytes.length - end);
            ended = read < 0;
            end += Math.max(0, read);
        }
        return end - start >= count;
    }

    /** The byte so far after {@link #start}, or -1. */
    int peek(int offset) throws IOException {
        return has(offset + 1L) ? bytes[start + offset] & 0xff : -1;
    }

    void dropRest() throws IOException {
        in.transferTo(OutputStream.nullOutputStream());
        ended = true;
        start = end;
    }

    private void makeRoom() {
        int kept = end - start;
        if (kept > rowLimit) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a row can have at most " + rowLimit + " bytes")
                    .withHint("The limit is howdah.limits.statement-size.");
        }
        byte[] room = kept > bytes.length / 2 ? new byte[(int) Math.min(2L * bytes.length, rowLimit + 65_536L)] : bytes;
        System.arraycopy(bytes, start, room, 0, kept);
        bytes = room;
        start = 0;
        end = kept;
    }
}
