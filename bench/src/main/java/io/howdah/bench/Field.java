package io.howdah.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The contenders, each in one schema that closing drops. PostgreSQL is first in every list. */
record Field(
        WireContender plain,
        WireContender wire,
        RestContender rest,
        @Nullable WireContender peer) implements AutoCloseable {
    /** The same contenders in a new schema. */
    Field inNewSchema() throws SQLException {
        String schema = "bench_" + UUID.randomUUID().toString().substring(0, 8);
        Field field = new Field(
                plain.in(schema),
                wire.in(schema),
                new RestContender(rest.api(), schema),
                peer == null ? null : peer.in(schema));
        field.runOnEach("CREATE SCHEMA " + schema);
        return field;
    }

    /** Each database once. */
    List<WireContender> overTheWire() {
        return peer == null ? List.of(plain, wire) : List.of(plain, wire, peer);
    }

    List<Contender> overRest() {
        return peer == null ? List.of(plain, rest) : List.of(plain, rest, peer);
    }

    List<Contender> throughBothDoors() {
        return peer == null ? List.of(plain, wire, rest) : List.of(plain, wire, rest, peer);
    }

    void runOnEach(Script script) throws IOException, SQLException {
        for (Contender contender : overTheWire()) {
            script.runOn(contender);
        }
    }

    private void runOnEach(String sql) throws SQLException {
        for (WireContender contender : overTheWire()) {
            try (JdbcClient client = contender.connect()) {
                client.run(sql);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        runOnEach("DROP SCHEMA " + plain.schema() + " CASCADE");
    }
}
