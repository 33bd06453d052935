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

    private record Key(String sql, List<Integer> types, long meaning) {}

    static final class Statement {
        final String name;
        boolean described;

        /** Null if it gives no result. */
        @Nullable
        List<Field> fields;

        private Statement(String name) {
            this.name = name;
        }
    }

    private final SequencedMap<Key, Statement> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final Queue<Statement> unconfirmed = new ArrayDeque<>();
    private final List<Statement> dropped = new ArrayList<>();
    private long made;

    /** Writes a Parse, unless PostgreSQL has the statement. */
    Statement find(Call call, RequestWriter out) throws IOException {
        List<Integer> types = new ArrayList<>(call.parameters().size());
        call.parameters().forEach(parameter -> types.add(RequestWriter.typeOf(parameter)));
        Key key = new Key(call.sql(), types, call.meaning());
        Statement statement = call.prepare() ? kept.get(key) : null;
        if (statement != null) {
            return statement;
        }
        if (call.sql().indexOf(0) >= 0) {
            throw new SqlError("22021", "invalid byte sequence for encoding \"UTF8\": 0x00");
        }
        statement = new Statement(call.prepare() ? "howdah_s" + ++made : "");
        if (call.prepare()) {
            kept.put(key, statement);
            if (kept.size() > MOST) {
                dropped.add(kept.pollFirstEntry().getValue());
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
        }
    }

    void forgetAll() {
        dropped.addAll(kept.values());
        kept.clear();
    }
}
