package io.howdah.sql.tree;

import io.howdah.model.KeyType;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column or an expression.
 *
 * @param sql its name with no modifier implied; for a domain, its base type's
 * @param collation empty for the database's own
 * @param domain empty if it is none
 * @param keyType null unless equal values hash alike on every server
 * @param bytewise whether it is text that sorts by its bytes
 */
public record ValueType(
        String sql,
        String collation,
        String domain,
        @Nullable KeyType keyType,
        boolean bytewise) {
    public static final ValueType INTEGER = builtIn("integer", KeyType.INTEGER);
    public static final ValueType BIGINT = builtIn("bigint", KeyType.INTEGER);
    public static final ValueType BOOLEAN = builtIn("boolean", null);
    public static final ValueType TEXT = builtIn("text", KeyType.TEXT);
    public static final ValueType TID = builtIn("tid", new KeyType("tid"));
    public static final ValueType REGCLASS = builtIn("regclass", null);

    /** Only the session's own catalog connection knows such a type. */
    public boolean isTemporary() {
        return sql.startsWith("pg_temp.") || domain.startsWith("pg_temp.");
    }

    /** Whether equal values cannot be told apart, as 1.0 and 1.00 can. */
    public boolean hasIdenticalEquals() {
        return keyType != null
                && Set.of(KeyType.INTEGER, KeyType.TEXT, KeyType.UUID).contains(keyType);
    }

    private static ValueType builtIn(String sql, @Nullable KeyType keyType) {
        return new ValueType(sql, "", "", keyType, false);
    }
}
