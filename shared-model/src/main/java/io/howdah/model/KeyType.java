package io.howdah.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.UUID;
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
    public static final KeyType NUMERIC = new KeyType("numeric");
    public static final KeyType DATE = new KeyType("date");
    public static final KeyType TIMESTAMP = new KeyType("timestamp without time zone");
    public static final KeyType TIMESTAMPTZ = new KeyType("timestamp with time zone");

    /** The {@link #room} of a type with no modifier. */
    public static final int ANY_ROOM = Integer.MAX_VALUE;

    private static final Pattern PLAIN_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** The family of a type that is not a domain, as {@code format_type} spells it without a modifier. */
    public static KeyType of(String type, boolean isEnum) {
        return switch (type) {
            case "smallint", "integer", "bigint" -> INTEGER;
            case "text", "character varying" -> TEXT;
            default -> isEnum ? ENUM : new KeyType(type);
        };
    }

    /** The type, as {@code format_type} spells it, without its modifier. */
    public static String withoutModifier(String type) {
        int open = type.indexOf('(');
        return open < 0 || type.contains("\"") ? type : type.substring(0, open) + type.substring(type.indexOf(')') + 1);
    }

    /** How many characters or decimal places of a value a type's modifier keeps. Only this class's families have it. */
    public static int room(String type) {
        if (withoutModifier(type).equals(type)) {
            return ANY_ROOM;
        }
        String modifier = type.substring(type.indexOf('(') + 1, type.indexOf(')'));
        return modifier.matches("(\\d+,)?-?\\d{1,9}")
                ? Integer.parseInt(modifier.substring(modifier.indexOf(',') + 1))
                : 0;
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
        return hash(text, ANY_ROOM);
    }

    /** The same for a value that is cast to a type with this {@link #room}. Java is not sure of one that this changes. */
    public OptionalInt hash(@Nullable String text, int room) {
        if (text == null) {
            return OptionalInt.of(ShardMap.NULL_HASH);
        }
        if (equals(INTEGER) && isPlainInteger(text)) {
            return OptionalInt.of(JenkinsHash.of(Long.parseLong(text)));
        }
        if ((equals(TEXT) || equals(ENUM)) && text.length() <= room) {
            return OptionalInt.of(JenkinsHash.of(text.getBytes(UTF_8)));
        }
        if (equals(UUID) && PLAIN_UUID.matcher(text).matches()) {
            return OptionalInt.of(JenkinsHash.of(HexFormat.of().parseHex(text.replace("-", ""))));
        }
        if (equals(NUMERIC)) {
            return NumericHash.of(text, room);
        }
        IsoTime time = equals(DATE) || equals(TIMESTAMP) || equals(TIMESTAMPTZ) ? IsoTime.parse(text) : null;
        if (time == null || time.places() > room) {
            return OptionalInt.empty();
        }
        if (!equals(TIMESTAMPTZ)) {
            return OptionalInt.of(JenkinsHash.of(equals(DATE) ? time.days() : time.timestamp(0)));
        }
        // Without an offset, the time is in the session's zone.
        Integer offset = time.offset();
        return offset == null ? OptionalInt.empty() : OptionalInt.of(JenkinsHash.of(time.timestamp(offset)));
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
