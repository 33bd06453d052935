package io.howdah.node.connection;

import io.howdah.model.Steps;
import io.howdah.rpc.Notice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a connection has been told beside its results. A loop can raise any number, so only the first are kept. */
final class Notices {
    private static final int MOST_BYTES = 1 << 20;

    private final List<Notice> kept = new ArrayList<>();
    private int bytes;

    /** While there is one, it gets each as it comes. */
    volatile @Nullable Consumer<Notice> listener;

    void add(Map<Character, String> sent) {
        if (isOwn(sent)) {
            return;
        }
        Notice notice = Notice.newBuilder()
                .setSeverity(sent.getOrDefault('V', "NOTICE"))
                .setFields(Steps.failure(PostgresErrors.of(sent)))
                .build();
        Consumer<Notice> now = listener;
        if (now == null) {
            keep(notice);
        } else {
            take().forEach(now);
            now.accept(notice);
        }
    }

    private synchronized void keep(Notice notice) {
        if (bytes < MOST_BYTES) {
            kept.add(notice);
            bytes += notice.getSerializedSize();
        }
    }

    /** Howdah's signals, and whatever its own functions are told. */
    private static boolean isOwn(Map<Character, String> sent) {
        String sqlState = sent.getOrDefault('C', "");
        // Those of class HC ask the coordinator for something.
        return sqlState.startsWith("HD")
                || (!sqlState.startsWith("HC")
                        && sent.getOrDefault('W', "")
                                .lines()
                                .filter(frame -> frame.startsWith("PL/pgSQL function "))
                                .limit(1)
                                .anyMatch(innermost -> innermost.matches("PL/pgSQL function howdah[.](?!act[(]).*")));
    }

    synchronized List<Notice> take() {
        List<Notice> taken = List.copyOf(kept);
        kept.clear();
        bytes = 0;
        return taken;
    }
}
