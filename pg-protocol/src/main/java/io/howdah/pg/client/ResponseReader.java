package io.howdah.pg.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.RowWriter;
import io.howdah.rpc.Field;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a server's messages one part at a time, so that a row of any size passes through a small buffer. */
public final class ResponseReader {
    private static final int BUFFER_BYTES = 32 * 1024;

    /** Of each field of an error or a notice. */
    private static final int LONGEST_TEXT = 64 * 1024;

    private final InputStream server;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int at;
    private int end;

    /** What is unread of the current message. */
    private int left;

    public ResponseReader(InputStream server) {
        this.server = server;
    }

    /** Passes over the rest of the current message, and returns the type of the next. */
    public char next() throws IOException {
        while (left > 0) {
            pass(ready(left));
        }
        left = 1 + Integer.BYTES;
        char type = (char) number(1);
        int length = number(Integer.BYTES) - Integer.BYTES;
        if (length < 0) {
            throw new IOException("the server sent a message of an impossible length");
        }
        left = length;
        return type;
    }

    /** The bytes that are unread of the message. */
    public int left() {
        return left;
    }

    /** Only a number of four bytes has a sign. */
    public int number(int bytes) throws IOException {
        int number = 0;
        for (int i = 0; i < bytes; i++) {
            ready(1);
            number = number << 8 | (buffer[at] & 0xff);
            pass(1);
        }
        return number;
    }

    /** A text that ends in a zero byte. A very long one is cut short. */
    public String text() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        boolean cut = false;
        for (int b = number(1); b != 0; b = number(1)) {
            // Not inside a character.
            cut = cut || (text.size() >= LONGEST_TEXT && (b & 0xc0) != 0x80);
            if (!cut) {
                text.write(b);
            }
        }
        return cut ? text.toString(UTF_8) + "..." : text.toString(UTF_8);
    }

    /** The count that a CommandComplete ends in, or 0. */
    public long count() throws IOException {
        long count = 0;
        for (int b = number(1); b != 0; b = number(1)) {
            count = b >= '0' && b <= '9' ? count * 10 + b - '0' : 0;
        }
        return count;
    }

    /** The fields of an error or a notice, by their letters. */
    public Map<Character, String> report() throws IOException {
        Map<Character, String> fields = new HashMap<>();
        for (int code = number(1); code != 0; code = number(1)) {
            fields.put((char) code, text());
        }
        return fields;
    }

    public List<Integer> parameterTypes() throws IOException {
        List<Integer> types = new ArrayList<>();
        for (int count = number(2); count > 0; count--) {
            types.add(number(4));
        }
        return types;
    }

    public List<Field> rowDescription() throws IOException {
        List<Field> fields = new ArrayList<>();
        for (int count = number(2); count > 0; count--) {
            fields.add(Field.newBuilder()
                    .setName(text())
                    .setTable(number(4))
                    .setPosition((short) number(2))
                    .setType(number(4))
                    .setLength((short) number(2))
                    .setModifier(number(4))
                    .build());
            number(2);
        }
        return fields;
    }

    /** Adds a CopyData message's line. */
    public void line(RowWriter row) throws IOException {
        while (left > 1) {
            int count = ready(left - 1);
            row.encoded(buffer, at, at + count);
            pass(count);
        }
        row.endRow();
    }

    /** Adds a DataRow's values. */
    public void values(RowWriter row) throws IOException {
        for (int fields = number(2); fields > 0; fields--) {
            int length = number(4);
            if (length < 0) {
                row.text(null);
                continue;
            }
            row.startField();
            while (length > 0) {
                int count = ready(length);
                row.escaped(buffer, at, at + count);
                pass(count);
                length -= count;
            }
        }
        row.endRow();
    }

    /** Waits for some of the message's next bytes to be in the buffer, and returns how many are. */
    private int ready(int wanted) throws IOException {
        if (wanted > left) {
            throw new IOException("the server sent a message that ends too soon");
        }
        if (at == end) {
            int count = server.read(buffer);
            if (count < 0) {
                throw new EOFException("the server closed the connection");
            }
            at = 0;
            end = count;
        }
        return Math.min(wanted, end - at);
    }

    private void pass(int bytes) {
        at += bytes;
        left -= bytes;
    }
}
