package io.howdah.e2e.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.SocketFactory;
import org.postgresql.PGConnection;

/** Sends a server any messages, and notes what comes back. The driver only logs in. Each char of a text is one byte. */
final class Conversation implements AutoCloseable {
    private final Connection connection;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final List<String> heard = new ArrayList<>();

    /** Gives the driver a socket that this thread can find again. */
    public static class Sockets extends SocketFactory {
        private static final ThreadLocal<Socket> LAST = new ThreadLocal<>();

        @Override
        public Socket createSocket() {
            LAST.set(new Socket());
            return LAST.get();
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
            throw new UnsupportedOperationException();
        }
    }

    /** @param url one that has parameters */
    Conversation(String url, String user, String password) throws SQLException, IOException {
        connection = DriverManager.getConnection(
                url + "&sslmode=disable&socketFactory=" + Sockets.class.getName(), user, password);
        Socket socket = Sockets.LAST.get();
        socket.setSoTimeout(60_000);
        in = new DataInputStream(new java.io.BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new java.io.BufferedOutputStream(socket.getOutputStream()));
    }

    List<String> heard() {
        return heard;
    }

    void query(String... statements) throws IOException {
        for (String sql : statements) {
            heard.add(sql);
            send('Q', sql).listen();
        }
    }

    Conversation parse(String name, String sql) throws IOException {
        heard.add(sql);
        return send('P', name, sql, (short) 0);
    }

    /** Binds the unnamed portal. */
    Conversation bind(String statement, boolean binary, String... values) throws IOException {
        short format = (short) (binary ? 1 : 0);
        List<Object> fields = new ArrayList<>(List.of("", statement, (short) 1, format, (short) values.length));
        Arrays.stream(values).forEach(value -> fields.add(value.getBytes(ISO_8859_1)));
        fields.addAll(List.of((short) 1, format));
        return send('B', fields.toArray());
    }

    Conversation describe(String statement) throws IOException {
        return send('D', "S" + statement);
    }

    /** Describes and runs the unnamed portal. */
    Conversation execute(int mostRows) throws IOException {
        return send('D', "P").send('E', "", mostRows);
    }

    void sync() throws IOException {
        send('S').listen();
    }

    /** Calls a function by the fast path, with text arguments. */
    void call(int function, boolean binaryResult, String... values) throws IOException {
        List<Object> fields = new ArrayList<>(List.of(function, (short) 0, (short) values.length));
        Arrays.stream(values).forEach(value -> fields.add(value.getBytes(ISO_8859_1)));
        fields.add((short) (binaryResult ? 1 : 0));
        send('F', fields.toArray()).listen();
    }

    private Conversation send(char type, Object... fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream body = new DataOutputStream(bytes);
        for (Object field : fields) {
            switch (field) {
                case Short number -> body.writeShort(number);
                case Integer number -> body.writeInt(number);
                case byte[] value -> {
                    body.writeInt(value.length);
                    body.write(value);
                }
                default -> body.writeBytes(field + "\0");
            }
        }
        out.writeByte(type);
        out.writeInt(Integer.BYTES + bytes.size());
        bytes.writeTo(out);
        return this;
    }

    /** Reads until the server is ready, or has closed the connection. */
    void listen() throws IOException {
        listenUntil('Z');
    }

    /** Starts a statement, and cancels it at its first notice. */
    void cancelAtNotice(String sql) throws IOException, SQLException {
        send('Q', sql).listenUntil('N');
        connection.unwrap(PGConnection.class).cancelQuery();
        listen();
    }

    private void listenUntil(char last) throws IOException {
        out.flush();
        for (int type = in.read(); type >= 0; type = type == last ? -1 : in.read()) {
            String body = new String(in.readNBytes(in.readInt() - Integer.BYTES), ISO_8859_1);
            heard.add((char) type + " "
                    + switch (type) {
                        case 'E', 'N' -> body.replaceFirst("(?s)^S(\\w+).*?\0C(\\w+).*", "$1 $2");
                        // A table's OID differs.
                        case 'T' -> body.substring(2).replaceAll("(?s)([^\0]*)\0.{4}(.{14})", "$1 $2");
                        default -> body;
                    });
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
