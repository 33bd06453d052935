package io.howdah.node.connection;

import io.howdah.model.SqlError;
import io.howdah.pg.client.RequestWriter;
import io.howdah.rpc.Field;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Queue;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The statements that PostgreSQL keeps for one connection: those that were used last. */
final class ParsedStatements {
    private static final int MOST = 256;
    private static final int MOST_CHARACTERS = 256 * 1024;
    private static final int LONGEST = MOST_CHARACTERS / 8;

    private record Key(String sql, List<Integer> types, long meaning) {}

    static final class Statement {
        final String name;
        boolean described;

        /** Null if it gives no result. */
        @Nullable
        List<Field> fields;

        private final int characters;

        private Statement(String name, int characters) {
            this.characters = characters;
            this.name = name;
        }
    }

    private final SequencedMap<Key, Statement> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final Queue<Statement> unconfirmed = new ArrayDeque<>();
    private final List<Statement> dropped = new ArrayList<>();
    private long made;
    private int characters;

    /** Writes a Parse, unless PostgreSQL has the statement. */
    Statement find(Call call, RequestWriter out) throws IOException {
        List<Integer> types = new ArrayList<>(call.parameters().size());
        call.parameters().forEach(parameter -> types.add(RequestWriter.typeOf(parameter)));
        Key key = new Key(call.sql(), types, call.meaning());
        boolean keeps = call.prepare() && call.sql().length() <= LONGEST;
        Statement statement = keeps ? kept.get(key) : null;
        if (statement != null) {
            return statement;
        }
        if (call.sql().indexOf(0) >= 0) {
            throw new SqlError("22021", "invalid byte sequence for encoding \"UTF8\": 0x00");
        }
        statement = new Statement(
                keeps ? "howdah_s" + ++made : "", keeps ? call.sql().length() : 0);
        if (keeps) {
            kept.put(key, statement);
            characters += statement.characters;
            while (kept.size() > MOST || characters > MOST_CHARACTERS) {
                dropped.add(kept.pollFirstEntry().getValue());
                characters -= dropped.getLast().characters;
            }
        }
        unconfirmed.add(statement);
        out.parse(statement.name, call.sql(), types);
        return statement;
    }

    /** Comes first after a Sync, since PostgreSQL passes over what follows an error. */
    void closeDropped(RequestWriter out) throws IOException {
        for (Statement statement : dropped) {
            out.close(false, statement.name);
        }
        dropped.clear();
    }

    void confirmNext() {
        unconfirmed.remove();
    }

    /** PostgreSQL has answered all that it is going to. */
    void forgetUnconfirmed() {
        if (!unconfirmed.isEmpty()) {
            kept.values().removeAll(unconfirmed);
            unconfirmed.clear();
            characters = kept.values().stream()
                    .mapToInt(statement -> statement.characters)
                    .sum();
        }
    }

    void forgetAll() {
        dropped.addAll(kept.values());
        kept.clear();
        characters = 0;
    }
}
