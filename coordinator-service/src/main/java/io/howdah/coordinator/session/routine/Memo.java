package io.howdah.coordinator.session.routine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.SessionState;
import java.util.List;
import java.util.function.Supplier;

/** What the catalog has said of routines, for as long as names mean the same. All sessions share it. */
public final class Memo {
    private static final long MOST_CHARACTERS = 4_000_000;
    private static final Cache<Key, Known> KNOWN = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .weigher((Key key, Known known) -> 1000 + known.characters)
            .executor(Runnable::run)
            .build();

    /** @param view the schema as one session sees it; 0 for the one that all share */
    private record Key(String role, long meaning, long view, String kind, Object question) {}

    private record Known(Object answer, int characters) {}

    private final Host host;

    /** The SET clauses that are in force on the catalog, and that the session does not know of. */
    private final List<String> settings;

    Memo(Host host) {
        this(host, List.of());
    }

    private Memo(Host host, List<String> settings) {
        this.host = host;
        this.settings = settings;
    }

    Memo under(List<String> other) {
        return new Memo(host, other);
    }

    /** @param kind tells apart questions that have answers of different types */
    public <T> T get(String kind, Object question, Supplier<T> ask) {
        Transaction transaction = host.transaction();
        SessionState session = transaction.links().session();
        long view = transaction.seesOwnSchema() ? session.schemaView() : 0;
        return transaction.seesOwnSchema() && view == 0
                ? ask.get()
                : get(
                        new Key(
                                session.currentRole(),
                                session.meaning(transaction.schema().expected()),
                                view,
                                kind,
                                settings.isEmpty() ? question : List.of(question, settings)),
                        ask);
    }

    /** For an answer that no schema can change. */
    public static <T> T forEver(String kind, String question, Supplier<T> ask) {
        return get(new Key("", 0, -1, kind, question), ask);
    }

    @SuppressWarnings("unchecked") // The kind says which type it has.
    private static <T> T get(Key key, Supplier<T> ask) {
        Known known = KNOWN.getIfPresent(key);
        if (known != null) {
            return (T) known.answer;
        }
        T answer = ask.get();
        KNOWN.put(
                key,
                new Known(
                        answer,
                        key.question.toString().length() + answer.toString().length()));
        return answer;
    }
}
