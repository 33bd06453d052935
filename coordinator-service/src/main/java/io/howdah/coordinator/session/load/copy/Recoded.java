package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Bytes;
import io.howdah.model.SqlError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Data in another encoding, as UTF8. The catalog converts it, in whole lines: no character of any encoding has a newline
 * or a carriage return among its bytes. A line that is not valid is an error only once those before it have been read.
 */
final class Recoded extends InputStream {
    private static final int CHUNK_BYTES = 32 * 1024;

    private final Links links;
    private final CopyInput in;
    private final String encoding;
    private InputStream converted = InputStream.nullInputStream();
    private @Nullable SqlError fault;

    Recoded(Links links, CopyInput in, String encoding) {
        this.links = links;
        this.in = in;
        this.encoding = encoding;
    }

    @Override
    public int read() throws IOException {
        return fill() ? converted.read() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return fill() ? converted.read(target, offset, length) : -1;
    }

    private boolean fill() throws IOException {
        while (converted.available() == 0) {
            if (fault != null) {
                throw fault;
            }
            List<Integer> ends = lineEnds();
            if (ends.isEmpty()) {
                return false;
            }
            Accepted<String> text = Accepted.of(links, ends.size(), "", lines -> convert(ends.get(lines - 1)));
            converted = new ByteArrayInputStream(text.value().getBytes(UTF_8));
            fault = text.fault();
            in.start += ends.getLast();
        }
        return true;
    }

    private List<Integer> lineEnds() throws IOException {
        List<Integer> ends = new ArrayList<>();
        int at = 0;
        for (int b; (ends.isEmpty() || ends.getLast() < CHUNK_BYTES) && (b = in.peek(at)) >= 0; ) {
            at++;
            if (b == '\n' || b == '\r') {
                ends.add(at);
            }
        }
        if (at > (ends.isEmpty() ? 0 : ends.getLast())) {
            ends.add(at);
        }
        return ends;
    }

    private String convert(int length) {
        TaskSql sql = TaskSql.of("SELECT pg_catalog.convert_from($2, $1)", List.of(encoding))
                .and(List.of(Bytes.copyOf(ByteBuffer.wrap(in.bytes, in.start, length))));
        return links.call(Server.CATALOG, List.of(Op.query(sql)))
                .rows()
                .getFirst()
                .text(0);
    }
}
