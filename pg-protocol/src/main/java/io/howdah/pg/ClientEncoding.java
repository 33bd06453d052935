package io.howdah.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.howdah.model.SqlError;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The encoding of a client's text. Inside Howdah all text is UTF-8.
 *
 * @param name PostgreSQL's
 */
public record ClientEncoding(String name, Charset charset) {
    public static final ClientEncoding UTF8 = new ClientEncoding("UTF8", UTF_8);

    /** Those that Java maps exactly as PostgreSQL does. With SQL_ASCII, PostgreSQL converts nothing. */
    private static final Map<String, String> CHARSETS = Splitter.onPattern("\\s+")
            .omitEmptyStrings()
            .withKeyValueSeparator('=')
            .split("""
            UTF8=UTF-8 SQL_ASCII=UTF-8 LATIN1=ISO-8859-1 LATIN2=ISO-8859-2 LATIN3=ISO-8859-3 LATIN4=ISO-8859-4
            LATIN5=ISO-8859-9 LATIN7=ISO-8859-13 LATIN9=ISO-8859-15 LATIN10=ISO-8859-16 ISO_8859_5=ISO-8859-5
            ISO_8859_6=ISO-8859-6 ISO_8859_7=ISO-8859-7 ISO_8859_8=ISO-8859-8 KOI8R=KOI8-R KOI8U=KOI8-U WIN866=IBM866
            WIN874=x-windows-874 WIN1250=windows-1250 WIN1251=windows-1251 WIN1252=windows-1252 WIN1253=windows-1253
            WIN1254=windows-1254 WIN1255=windows-1255 WIN1256=windows-1256 WIN1257=windows-1257 WIN1258=windows-1258""");

    public static Optional<ClientEncoding> named(String name) {
        return Optional.ofNullable(CHARSETS.get(name))
                .map(charset -> new ClientEncoding(name, Charset.forName(charset)));
    }

    public static Set<String> names() {
        return CHARSETS.keySet();
    }

    public boolean converts() {
        return !charset.equals(UTF_8);
    }

    /** Decodes a value as PostgreSQL would, which takes no zero byte. */
    public String decode(ByteBuffer bytes) {
        ByteBuffer rest = bytes.duplicate();
        String text;
        try {
            text = charset.newDecoder().decode(rest).toString();
        } catch (CharacterCodingException e) {
            String sequence = spell(rest.limit(rest.position() + 1));
            throw e instanceof java.nio.charset.UnmappableCharacterException
                    ? untranslatable(sequence, name, "UTF8")
                    : invalid(sequence);
        }
        if (text.indexOf(0) >= 0) {
            throw invalid("0x00");
        }
        return text;
    }

    /** Gives the client's bytes for some UTF-8. */
    public ByteBuffer encode(ByteBuffer utf8) {
        if (!converts()) {
            return utf8;
        }
        CharBuffer text = UTF_8.decode(utf8.duplicate());
        try {
            return charset.newEncoder().encode(text);
        } catch (CharacterCodingException e) {
            throw untranslatable(spell(UTF_8.encode(Character.toString(Character.codePointAt(text, 0)))), "UTF8", name);
        }
    }

    private SqlError invalid(String sequence) {
        return new SqlError(
                "22021", "invalid byte sequence for encoding \"" + (converts() ? name : "UTF8") + "\": " + sequence);
    }

    private static SqlError untranslatable(String sequence, String from, String to) {
        return new SqlError(
                "22P05",
                "character with byte sequence %s in encoding \"%s\" has no equivalent in encoding \"%s\""
                        .formatted(sequence, from, to));
    }

    private static String spell(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        return HexFormat.ofDelimiter(" ").withPrefix("0x").formatHex(copy);
    }
}
