package io.howdah.coordinator.frontend.rest.format;

import io.howdah.model.Bytes;

/** Reads fields of COPY's text format in place. Each ends at a tab or a newline. */
final class CopyText {
    private CopyText() {}

    static boolean isEnd(byte b) {
        return b == '\t' || b == '\n';
    }

    static boolean isNull(Bytes bytes, int start) {
        return bytes.at(start) == '\\' && bytes.at(start + 1) == 'N';
    }

    static int end(Bytes bytes, int start) {
        int at = start;
        while (!isEnd(bytes.at(at))) {
            at++;
        }
        return at;
    }

    /** The byte that a backslash and this letter stand for. */
    static int unescape(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0b;
            default -> letter;
        };
    }
}
