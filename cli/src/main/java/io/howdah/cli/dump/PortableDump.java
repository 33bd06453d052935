package io.howdah.cli.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.howdah.sql.lexer.Tokens;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Copies a plain dump without the tokens' role, which no other server has. What that role owns then belongs to whoever
 * restores the dump. Bytes are read as Latin-1, so all others come out as they went in.
 */
public final class PortableDump {
    private final String role;
    private final OutputStream out;
    private final StringBuilder statement = new StringBuilder();
    private boolean inRows;

    /** @param role the tokens' role */
    public PortableDump(String role, OutputStream out) {
        this.role = role;
        this.out = out;
    }

    public void copy(InputStream dump) throws IOException {
        byte[] buffer = new byte[1 << 16];
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int length = dump.read(buffer); length >= 0; length = dump.read(buffer)) {
            int start = 0;
            for (int i = 0; i < length; i++) {
                if (buffer[i] == '\n') {
                    line.write(buffer, start, i + 1 - start);
                    take(line.toString(ISO_8859_1));
                    line.reset();
                    start = i + 1;
                }
            }
            line.write(buffer, start, length - start);
        }
        write(statement + line.toString(ISO_8859_1));
    }

    private void take(String line) throws IOException {
        if (inRows) {
            inRows = !line.equals("\\.\n");
            write(line);
        } else if (statement.isEmpty() && (line.isBlank() || line.startsWith("--") || line.startsWith("\\"))) {
            write(line.replace("; Owner: " + role + "\n", "; Owner: -\n"));
        } else {
            statement.append(line);
            if (line.endsWith(";\n")) {
                finish(new Tokens(statement.toString()));
            }
        }
    }

    /** A semicolon in a string or in a function's body ends nothing. */
    private void finish(Tokens tokens) throws IOException {
        int end = tokens.size() - 1;
        if (tokens.is(end, ";")) {
            inRows = tokens.is(0, "copy") && tokens.matches(end - 2, "from", "stdin");
            write(withoutRole(tokens, end));
            statement.setLength(0);
        }
    }

    private String withoutRole(Tokens tokens, int end) {
        String sql = tokens.sql();
        if (tokens.matches(0, "set", "session", "authorization") && isRole(tokens, 3)) {
            return "RESET SESSION AUTHORIZATION;\n";
        }
        if (tokens.is(0, "alter") && tokens.matches(end - 3, "owner", "to") && isRole(tokens, end - 1)) {
            return "";
        }
        boolean defaults = tokens.matches(0, "alter", "default", "privileges", "for", "role");
        int grantee = tokens.matches(end - 3, "with", "grant", "option") ? end - 4 : end - 1;
        if ((defaults || tokens.isAny(0, "grant", "revoke")) && isRole(tokens, grantee)) {
            sql = sql.substring(0, tokens.start(grantee)) + "CURRENT_USER" + sql.substring(tokens.end(grantee));
        }
        return defaults && isRole(tokens, 5) ? sql.substring(0, tokens.end(2)) + sql.substring(tokens.end(5)) : sql;
    }

    private boolean isRole(Tokens tokens, int at) {
        return tokens.isName(at)
                ? tokens.name(at).equals(role)
                : tokens.isString(at) && tokens.content(at).equals(role);
    }

    private void write(String text) throws IOException {
        out.write(text.getBytes(ISO_8859_1));
    }
}
