package io.howdah.coordinator.session.load.read;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** A file's characters, with a look ahead at its first, and a limit on how many one row may take. */
final class FileText extends Reader {
    /**
     * What bytes outside the charset turn into. PostgreSQL cannot store it either, and the parser that meets it knows
     * the line and the column, which a decoder's exception would not.
     */
    static final char UNREADABLE = '\0';

    /** Room for titles and for the longest header that a table can have. */
    private static final int HEAD_CHARACTERS = 256 * 1024;

    private final Reader decoded;
    private final Charset charset;
    private final int rowLimit;
    private final String head;
    private final CharBuffer unreadHead;
    private final boolean headIsAll;
    private long readInRow;

    FileText(InputStream bytes, Charset charset, int rowLimit) throws IOException {
        this.charset = charset;
        this.rowLimit = rowLimit;
        decoded = new InputStreamReader(
                bytes,
                charset.newDecoder()
                        .replaceWith(String.valueOf(UNREADABLE))
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE));
        StringBuilder start = new StringBuilder();
        char[] buffer = new char[8192];
        int count = 0;
        while (start.length() < HEAD_CHARACTERS && (count = decoded.read(buffer)) >= 0) {
            start.append(buffer, 0, count);
        }
        headIsAll = count < 0;
        head = start.substring(start.indexOf("\uFEFF") == 0 ? 1 : 0);
        unreadHead = CharBuffer.wrap(head);
    }

    /** The file's start, without a BOM. */
    String head() {
        return head;
    }

    boolean headIsAll() {
        return headIsAll;
    }

    /** Has reading start at this place in the head. */
    void startAt(int offset) {
        unreadHead.position(offset);
    }

    void startRow() {
        readInRow = 0;
    }

    /** @throws SqlError if the row is past the limit */
    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (readInRow > rowLimit) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "the row is too long")
                    .withHint("Look for a quote that is not closed. The limit, howdah.limits.statement-size, is "
                            + rowLimit + " characters.");
        }
        int count = Math.min(length, unreadHead.remaining());
        if (count > 0) {
            unreadHead.get(buffer, offset, count);
        } else {
            count = decoded.read(buffer, offset, length);
        }
        readInRow += count;
        return count;
    }

    SqlError unreadable() {
        return new SqlError("22021", "there are bytes that are not " + charset + ", or a NUL character")
                .withHint("Name the file's charset, as in charset=windows-1252 or charset=UTF-16.");
    }

    /** The body is its owner's to close. */
    @Override
    public void close() {}
}
