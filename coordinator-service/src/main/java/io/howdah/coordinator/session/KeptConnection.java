package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.TypedStatement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rations the catalog's connections among clients' sessions. A session that has run code there keeps its connection,
 * since asking what the code left costs more than most statements. It is asked when it falls idle, or at once if places
 * are scarce, and goes on keeping only what cannot move to another connection: temporary objects and advisory locks,
 * above all.
 */
final class KeptConnection {
    private static final String EXAMINE = "SELECT howdah.holds_state($1), howdah.current_values(), howdah.last_value()";

    private final SessionState state;
    private final @Nullable Semaphore places;
    private final int limit;

    /** What currval() and lastval() gave on the connections that it has left. The keys are sequences' OIDs. */
    private final Map<String, String> currentValues = new HashMap<>();

    private @Nullable String lastValue;

    private boolean hasPlace;
    private boolean examined;
    private boolean seeded;
    private boolean evicted;

    /** @param places null for a session that has its place for life */
    KeptConnection(SessionState state, @Nullable Semaphore places, int limit) {
        this.state = state;
        this.places = places;
        this.limit = limit;
        state.whenKept(this::afterTransaction);
    }

    /** Fails a statement that has left something for which there is no place. */
    void afterStatement(Tokens statement, Supplier<Links> transaction) {
        if (places == null || !state.isPinned()) {
            return;
        }
        examined = false;
        seeded |= statement.contains("setseed");
        if (takePlace(limit / 2) || (!state.hasRunUserCode() && !state.hasTemporaryObjects())) {
            return;
        }
        Links links = transaction.get();
        if ((holdsUnseen()
                        || links.query(Server.CATALOG, "SELECT howdah.holds_state($1)", ranStoredCode())
                                .getFirst()
                                .flag(0))
                && !takePlace(0)) {
            // It had none before this statement.
            links.query(Server.CATALOG, "SELECT pg_catalog.pg_advisory_unlock_all()");
            seeded = false;
            throw noPlace();
        }
    }

    /** Comes whenever the session is outside a transaction. */
    void afterTransaction() {
        if (places == null) {
            return;
        }
        examined = false;
        if (!state.isPinned()) {
            givePlaceUp();
        } else if (!takePlace(limit / 2) && !tryToLeave() && !takePlace(0)) {
            // Only a statement that failed, or a commit's trigger, can have left it.
            evicted = true;
            state.unpin();
        }
    }

    void whenIdle() {
        if (places != null && state.isPinned() && !examined) {
            examined = true;
            tryToLeave();
        }
    }

    /** Whether it has lost something for want of a place. */
    boolean wasEvicted() {
        return evicted;
    }

    private boolean tryToLeave() {
        Row found;
        try {
            found = state.askOwnConnection(EXAMINE, ranStoredCode()).getFirst();
        } catch (SqlError e) {
            // A sequence may be locked. If the connection has broken, the next statement says so.
            examined = !e.is(SqlState.LOCK_NOT_AVAILABLE);
            return false;
        }
        if (found.flag(0) || holdsUnseen()) {
            return false;
        }
        List<String> pairs = found.list(1);
        for (int i = 0; i < pairs.size(); i += 2) {
            currentValues.put(pairs.get(i), pairs.get(i + 1));
        }
        lastValue = found.nullable(2) == null ? lastValue : found.text(2);
        state.unpin();
        givePlaceUp();
        return true;
    }

    private boolean holdsUnseen() {
        return seeded || state.hasComputedName();
    }

    private String ranStoredCode() {
        return Boolean.toString(state.hasRunUserCode());
    }

    /** @param reserve how many to leave for others */
    private boolean takePlace(int reserve) {
        hasPlace = hasPlace || (places != null && places.availablePermits() > reserve && places.tryAcquire());
        return hasPlace;
    }

    private void givePlaceUp() {
        if (hasPlace && places != null) {
            places.release();
        }
        hasPlace = false;
        seeded = false;
    }

    private SqlError noPlace() {
        return new SqlError(SqlState.TOO_MANY_CONNECTIONS, "too many sessions hold temporary objects or advisory locks")
                .withHint("Close some, or raise howdah.limits.sessions from " + limit + ".");
    }

    /** Has calls of currval() and lastval() fall back on what earlier connections gave. */
    TypedStatement withLastValues(TypedStatement statement) {
        if (currentValues.isEmpty()) {
            return statement;
        }
        Tokens tokens = statement.tokens();
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            boolean qualified = tokens.matches(i - 2, "pg_catalog", ".");
            if (tokens.isAny(i, "currval", "lastval")
                    && tokens.is(i + 1, "(")
                    && (qualified || !tokens.isAny(i - 1, ".", "as", "with", "into"))) {
                sql.append(tokens.sql(), copied, tokens.start(qualified ? i - 2 : i))
                        .append("howdah." + tokens.name(i) + "(")
                        .append(
                                tokens.is(i, "lastval")
                                        ? Quote.literal(lastValue)
                                        : Quote.literal(Quote.array(currentValues.keySet())) + ", "
                                                + Quote.literal(Quote.array(currentValues.values())) + ", ");
                copied = tokens.end(i + 1);
            }
        }
        return copied == 0
                ? statement
                : Classifier.classify(new Tokens(sql + tokens.sql().substring(copied)));
    }

    void forgetLastValues() {
        currentValues.clear();
        lastValue = null;
    }
}
