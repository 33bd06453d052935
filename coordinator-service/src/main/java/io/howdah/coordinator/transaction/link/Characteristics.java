package io.howdah.coordinator.transaction.link;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Locale;
import java.util.Map;

/** A transaction's isolation level and access mode. */
public record Characteristics(Isolation isolation, boolean readOnly) {
    public enum Isolation {
        READ_UNCOMMITTED,
        READ_COMMITTED,
        REPEATABLE_READ,
        SERIALIZABLE;

        static Isolation named(String name) {
            return valueOf(name.toUpperCase(Locale.ROOT).replace(' ', '_'));
        }

        public String sqlName() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }

        /** Whether all statements share one snapshot. */
        public boolean keepsSnapshot() {
            return this == REPEATABLE_READ || this == SERIALIZABLE;
        }
    }

    static Characteristics defaults(Map<String, String> settings) {
        return new Characteristics(
                Isolation.named(settings.getOrDefault("default_transaction_isolation", "read committed")),
                "on".equals(settings.get("default_transaction_read_only")));
    }

    /** Refuses a command such as INSERT in a read-only transaction, as PostgreSQL does. */
    public void requireWritable(String command) {
        if (readOnly) {
            throw new SqlError(
                    SqlState.READ_ONLY_SQL_TRANSACTION, "cannot execute " + command + " in a read-only transaction");
        }
    }

    String begin() {
        return "BEGIN ISOLATION LEVEL " + isolation.sqlName() + (readOnly ? " READ ONLY" : " READ WRITE");
    }
}
