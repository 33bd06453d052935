package io.howdah.coordinator.cluster.monitor;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.NormalizedSql;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What this coordinator's statements have cost, by their shapes and by their keys. */
@Component
public final class UsageLedger {
    private static final int MOST_SHAPES = 4000;
    private static final int MOST_KEYS = 2000;
    private static final int LONGEST_KEY = 500;

    private final Busiest<OwnedShape, Shown> shapes = new Busiest<>(MOST_SHAPES);
    private final Busiest<Long, TenantKey> keys = new Busiest<>(MOST_KEYS);

    private record OwnedShape(long owner, long fingerprint) {}

    private record Shown(long fingerprint, String statement, String role) {}

    void add(Activity.Client client, Tokens statement, @Nullable TenantKey key, Busiest.Cost cost) {
        long fingerprint = NormalizedSql.fingerprint(statement);
        shapes.add(
                new OwnedShape(client.id(), fingerprint),
                () -> new Shown(fingerprint, NormalizedSql.text(statement), client.role()),
                cost);
        // No text in PostgreSQL holds a NUL, so such a key would make the whole view fail.
        if (key != null && key.value().length() <= LONGEST_KEY && key.value().indexOf('\0') < 0) {
            keys.add(key.id(), () -> key, cost);
        }
    }

    /** @param owners tests an {@link Activity.Client#id} */
    public List<StatementUsage> statements(LongPredicate owners) {
        return shapes.list(
                shape -> owners.test(shape.owner()),
                (shown, usage) -> new StatementUsage(
                        HexFormat.of().toHexDigits(shown.fingerprint()), shown.statement(), shown.role(), usage));
    }

    public List<KeyUsage> keys() {
        return keys.list(key -> true, KeyUsage::new);
    }

    public void forgetStatements() {
        shapes.clear();
    }

    public void forgetKeys() {
        keys.clear();
    }
}
