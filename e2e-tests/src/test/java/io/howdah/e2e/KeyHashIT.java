package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.model.ArrayText;
import io.howdah.model.KeyType;
import io.howdah.model.Quote;
import io.howdah.model.ShardMap;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row is placed by Java's hash and found by PostgreSQL's, or the other way round, so the two must be one. */
class KeyHashIT {
    private static OracleDatabase database;
    private static PostgresSession postgres;

    private final Random random = new Random(18);

    @BeforeAll
    static void connect() throws Exception {
        database = OracleDatabase.create();
        postgres = database.connect();
    }

    @AfterAll
    static void disconnect() {
        postgres.close();
        database.close();
    }

    @ParameterizedTest
    @CsvSource({"smallint, 16", "integer, 32", "bigint, 60"})
    void integers(String type, int bits) {
        long max = (1L << (bits - 1)) - 1;
        List<String> values = sample(() -> Long.toString(random.nextLong() >> (63 - random.nextInt(bits))));
        values.addAll(List.of("0", "-0", "007", Long.toString(max), Long.toString(-max - 1)));

        assertSameHashes(KeyType.of(type, false), type, values);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "character varying"})
    void text(String type) {
        assertSameHashes(KeyType.of(type, false), type, sample(() -> text(random.nextInt(60))));
    }

    @Test
    void uuids() {
        List<String> values = sample(() -> {
            String uuid = new UUID(random.nextLong(), random.nextLong()).toString();
            return random.nextBoolean() ? uuid : uuid.toUpperCase(Locale.ROOT);
        });

        assertSameHashes(KeyType.of("uuid", false), "uuid", values);
    }

    @Test
    void numbers() {
        List<String> values = sample(this::number);
        values.addAll(List.of("0", "-0", "0.000", "007.700", "10000", "0.0001", "100000000.00000001", "5."));

        assertSameHashes(KeyType.NUMERIC, "numeric", values);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ISO, MDY | UTC
            ISO, DMY | Asia/Kathmandu
            ISO, YMD | America/St_Johns
            """)
    void datesAndTimesUnderAnySettings(String dateStyle, String zone) {
        postgres.run("SET DateStyle = " + dateStyle);
        postgres.run("SET TimeZone = " + Quote.literal(zone));

        assertSameHashes(KeyType.DATE, "date", sample(() -> time(random.nextBoolean())));
        assertSameHashes(KeyType.TIMESTAMP, "timestamp", sample(() -> time(random.nextBoolean())));
        assertSameHashes(KeyType.TIMESTAMPTZ, "timestamptz", sample(() -> time(true)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "numeric(60,2)",
                "numeric(60,0)",
                "numeric(60,-2)",
                "character varying(4)",
                "timestamp(0) without time zone",
                "timestamp(3) with time zone"
            })
    void javaDeclinesWhatAModifierChanges(String type) {
        KeyType key = KeyType.of(KeyType.withoutModifier(type), false);
        List<String> values = sample(() -> key.equals(KeyType.NUMERIC)
                ? number()
                : key.equals(KeyType.TEXT) ? text(random.nextInt(8)) : time(true));

        assertDeclinesOrAgrees(key, type, values);
    }

    @ParameterizedTest
    @ValueSource(strings = {"numeric", "date", "timestamp without time zone", "timestamp with time zone"})
    void javaDeclinesOrAgreesOnAMistypedValue(String type) {
        String typos = "0123456789 -+:.TZe_/";
        List<String> mistyped = sample(() -> {
            StringBuilder text = new StringBuilder(type.equals("numeric") ? number() : time(random.nextBoolean()));
            int at = random.nextInt(text.length());
            return text.replace(at, at + random.nextInt(2), "" + typos.charAt(random.nextInt(typos.length())))
                    .toString();
        });

        assertDeclinesOrAgrees(KeyType.of(type, false), type, valid(mistyped, type));
    }

    @Test
    void javaDeclinesOrAgreesOnAnArray() {
        List<String> pieces = List.of("a", "b", "NULL", "null", ",", ",", "\"", "\"", "\\", " ", "{", "}", "é");
        List<String> arrays = sample(() -> random.ints(random.nextInt(7), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining("", "{", "}")));
        arrays.removeIf(array -> array == null || ArrayText.elements(array) == null);
        List<String> respelled = arrays.stream()
                .map(array -> Quote.array(ArrayText.elements(array)))
                .toList();

        assertThat(arrays).hasSizeGreaterThan(500);
        assertThat(postgres.run("SELECT a FROM unnest(%s::text[], %s::text[]) t (a, b) WHERE a::text[] <> b::text[]"
                                .formatted(Quote.literal(Quote.array(arrays)), Quote.literal(Quote.array(respelled))))
                        .firstColumn())
                .isEmpty();
    }

    @Test
    void enumsHashByLabel() {
        List<String> labels =
                Stream.generate(() -> text(12)).distinct().limit(50).toList();
        postgres.run(labels.stream()
                .map(Quote::literal)
                .collect(Collectors.joining(", ", "CREATE TYPE label AS ENUM (", ")")));

        assertSameHashes(KeyType.of("label", true), "label", labels);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint | ' 42'
            bigint | +42
            bigint | 0x2A
            bigint | 1_000
            bigint | 9223372036854775807
            bigint | -9223372036854775808
            uuid   | {a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}
            uuid   | a0eebc999c0b4ef8bb6d6bb9bd380a11
            """)
    void javaDeclinesOrAgreesOnAnUnusualSpelling(String type, String value) {
        KeyType key = KeyType.of(type, false);
        int wanted = hashes(key, type, List.of(value)).getFirst();

        assertThat(key.hash(value).orElse(wanted)).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            numeric                  | 15e-1               | 1.500               | 1.6
            double precision         | 0                   | -0                  | 1
            character(5)             | ab                  | 'ab  '              | abc
            interval                 | 1 day               | 24 hours            | 25 hours
            timestamp with time zone | 2026-01-01 00:00Z   | 2026-01-01 00:00+00 | 2026-01-01 00:00+01
            jsonb                    | {"a": 1, "b": 2}    | {"b": 2.0, "a": 1}  | {"a": 2}
            """)
    void equalValuesOfOtherTypesHaveOneHash(String type, String value, String equal, String other) {
        KeyType key = KeyType.of(type, false);
        List<Integer> hashes = hashes(key, type, Arrays.asList(value, equal, other, null));

        assertThat(key.hash(value)).isEmpty();
        assertThat(hashes.get(0)).isEqualTo(hashes.get(1)).isNotEqualTo(hashes.get(2));
        assertThat(hashes.get(3)).isEqualTo(ShardMap.NULL_HASH);
    }

    private static void assertSameHashes(KeyType key, String type, List<String> values) {
        List<Integer> wanted = hashes(key, type, values);
        assertThat(wanted).hasSameSizeAs(values);
        for (int i = 0; i < values.size(); i++) {
            assertThat(key.hash(values.get(i))).as(values.get(i)).hasValue(wanted.get(i));
        }
    }

    private static void assertDeclinesOrAgrees(KeyType key, String type, List<String> values) {
        List<Integer> wanted = hashes(key, type, values);
        int room = KeyType.room(type);
        for (int i = 0; i < values.size(); i++) {
            assertThat(key.hash(values.get(i), room).orElse(wanted.get(i)))
                    .as(values.get(i))
                    .isEqualTo(wanted.get(i));
        }
        assertThat(values)
                .filteredOn(value -> key.hash(value, room).isPresent())
                .hasSizeGreaterThan(20);
    }

    private static List<String> valid(List<String> values, String type) {
        return postgres.run(
                        "SELECT value FROM unnest(%s::text[]) value WHERE pg_input_is_valid(value, %s) AND value !~ 'e.{3}'"
                                .formatted(Quote.literal(Quote.array(values)), Quote.literal(type)))
                .firstColumn();
    }

    /** With runs of zeros, which the hash treats apart. */
    private String number() {
        Supplier<String> digits = () -> random.ints(1 + random.nextInt(14), -10, 10)
                .mapToObj(digit -> Integer.toString(Math.max(0, digit)))
                .collect(Collectors.joining());
        return (random.nextBoolean() ? "-" : "") + digits.get() + (random.nextBoolean() ? "." + digits.get() : "");
    }

    private String time(boolean withOffset) {
        String date = LocalDate.of(1, 1, 1).plusDays(random.nextInt(3_652_000)).toString();
        String clock = "%s%02d:%02d:%02d.%06d"
                .formatted(
                        random.nextBoolean() ? " " : "T",
                        random.nextInt(24),
                        random.nextInt(60),
                        random.nextInt(60),
                        random.nextInt(1_000_000))
                .substring(0, List.of(0, 6, 9, 11, 13, 16).get(random.nextInt(6)));
        String offset = "%s%02d:%02d:%02d"
                .formatted(random.nextBoolean() ? "+" : "-", random.nextInt(16), random.nextInt(60), random.nextInt(60))
                .substring(0, 3 + 3 * random.nextInt(3));
        return date + clock + (!withOffset ? "" : clock.isEmpty() || random.nextBoolean() ? " " + offset : offset);
    }

    private static List<Integer> hashes(KeyType key, String type, List<String> values) {
        String sql = "SELECT %s FROM unnest(%s::text[]) WITH ORDINALITY AS t (value, n) ORDER BY n"
                .formatted(key.hashSql("value::" + type), Quote.literal(Quote.array(values)));
        return postgres.run(sql).firstColumn().stream().map(Integer::valueOf).toList();
    }

    private static List<String> sample(Supplier<String> generator) {
        List<String> values =
                new ArrayList<>(Stream.generate(generator).limit(5000).toList());
        values.add(null);
        return values;
    }

    /** Characters of one to four bytes. */
    private String text(int length) {
        int[][] ranges = {{1, 0x80}, {0x80, 0x800}, {0x800, 0xD800}, {0x10000, 0x110000}};
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) {
            int[] range = ranges[random.nextInt(ranges.length)];
            text.appendCodePoint(random.nextInt(range[0], range[1]));
        }
        return text.toString();
    }
}
