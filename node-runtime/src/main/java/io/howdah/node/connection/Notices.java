package io.howdah.node.connection;

import io.howdah.model.Steps;
import io.howdah.rpc.Notice;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** What a connection has been told beside its results. A loop can raise any number, so only the first are kept. */
final class Notices {
    private static final int MOST_BYTES = 1 << 20;

    private final List<Notice> kept = new ArrayList<>();
    private int bytes;

    synchronized void add(@Nullable SQLWarning first) {
        for (SQLWarning each = first; each != null; each = each.getNextWarning()) {
            ServerErrorMessage sent = each instanceof PSQLWarning warning ? warning.getServerErrorMessage() : null;

            if (sent != null && bytes < MOST_BYTES && !isOwn(sent)) {
                kept.add(Notice.newBuilder()
                        .setSeverity(String.valueOf(sent.getSeverity()))
                        .setFields(Steps.failure(PostgresErrors.translate(new PSQLException(sent))))
                        .build());
                bytes += kept.getLast().getSerializedSize();
            }
        }
    }

    /** Howdah's signals, and whatever its own functions are told. */
    private static boolean isOwn(ServerErrorMessage sent) {
        return String.valueOf(sent.getSQLState()).startsWith("HD")
                || String.valueOf(sent.getWhere())
                        .lines()
                        .filter(frame -> frame.startsWith("PL/pgSQL function "))
                        .limit(1)
                        .anyMatch(innermost -> innermost.startsWith("PL/pgSQL function howdah."));
    }

    synchronized List<Notice> take() {
        List<Notice> taken = List.copyOf(kept);
        kept.clear();
        bytes = 0;
        return taken;
    }
}
