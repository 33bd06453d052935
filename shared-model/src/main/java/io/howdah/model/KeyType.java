package io.howdah.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A family of types whose equal values have one hash: all integers, text with varchar, all enums, or one other type.
 *
 * <p>Stored rows are placed by these hashes, so they never change.
 *
 * @param name one of the constants' names, or the type as SQL spells it
 */
public record KeyType(String name) {
    public static final KeyType INTEGER = new KeyType("bigint");
    public static final KeyType TEXT = new KeyType("text");
    public static final KeyType UUID = new KeyType("uuid");
    public static final KeyType ENUM = new KeyType("anyenum");

    private static final Pattern PLAIN_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** The family of a type that is not a domain, as {@code format_type} spells it without a modifier. */
    public static KeyType of(String type, boolean isEnum) {
        return switch (type) {
            case "smallint", "integer", "bigint" -> INTEGER;
            case "text", "character varying" -> TEXT;
            default -> isEnum ? ENUM : new KeyType(type);
        };
    }

    /** SQL for the hash of an expression of this family. It is never NULL. */
    public String hashSql(String expression) {
        String value = "(" + expression + ")";
        String hash;
        if (equals(INTEGER)) {
            hash = "pg_catalog.hashint8(" + value + "::bigint)";
        } else if (equals(TEXT) || equals(ENUM)) {
            // An enum's own hash is of an OID, which differs between servers.
            hash = "pg_catalog.hashtext(" + value + "::text COLLATE \"C\")";
        } else if (equals(UUID)) {
            hash = "pg_catalog.uuid_hash(" + value + ")";
        } else {
            // A record of one field has that field's hash, whatever its type.
            hash = "CASE WHEN " + value + " IS NOT NULL THEN pg_catalog.hash_record(ROW(" + value + ")) END";
        }
        return "COALESCE(" + hash + ", '" + ShardMap.NULL_HASH + "'::integer)";
    }

    /** The hash of a value's text, where Java can be sure of it. For the rest, ask PostgreSQL with {@link #hashSql}. */
    public OptionalInt hash(@Nullable String text) {
        if (text == null) {
            return OptionalInt.of(ShardMap.NULL_HASH);
        }
        if (equals(INTEGER) && isPlainInteger(text)) {
            return OptionalInt.of(JenkinsHash.of(Long.parseLong(text)));
        }
        if (equals(TEXT) || equals(ENUM)) {
            return OptionalInt.of(JenkinsHash.of(text.getBytes(UTF_8)));
        }
        if (equals(UUID) && PLAIN_UUID.matcher(text).matches()) {
            return OptionalInt.of(JenkinsHash.of(HexFormat.of().parseHex(text.replace("-", ""))));
        }
        return OptionalInt.empty();
    }

    /** A load asks for each row, where a pattern took an eighth of the coordinator's time. */
    private static boolean isPlainInteger(String text) {
        int start = text.startsWith("-") ? 1 : 0;
        for (int at = start; at < text.length(); at++) {
            if (text.charAt(at) < '0' || text.charAt(at) > '9') {
                return false;
            }
        }
        return text.length() > start && text.length() - start <= 18;
    }
}
