package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.model.KeyType;
import io.howdah.model.Quote;
import io.howdah.model.ShardMap;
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
            numeric                  | 1.5                 | 1.500               | 1.6
            double precision         | 0                   | -0                  | 1
            character(5)             | ab                  | 'ab  '              | abc
            interval                 | 1 day               | 24 hours            | 25 hours
            timestamp with time zone | 2026-01-01 01:00+01 | 2026-01-01 00:00+00 | 2026-01-01 00:00+01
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
