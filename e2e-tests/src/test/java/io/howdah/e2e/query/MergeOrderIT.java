package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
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

/**
 * A property test of each order that the coordinator knows itself. Values come in close and equal runs, spread over the
 * workers, so that the merge must decide about half of all neighbouring pairs; a second key shows whether it saw a tie.
 */
class MergeOrderIT {
    private static final int VALUES = 1500;

    /** Offsets with seconds, with 45 minutes and with a half-hour summer time, and a day that was skipped. */
    private static final List<String> ZONES = List.of(
            "UTC", "Europe/Amsterdam", "America/St_Johns", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia");

    private static HowdahSession howdah;
    private static OracleDatabase database;
    private static PostgresSession postgres;

    private final Random random = new Random(4);

    @BeforeAll
    static void connect() throws IOException, InterruptedException {
        howdah = TestCluster.shared().sessionInNewSchema();
        database = OracleDatabase.create();
        postgres = database.connect();
    }

    @AfterAll
    static void disconnect() {
        howdah.close();
        postgres.close();
        database.close();
    }

    @ParameterizedTest
    @CsvSource({"smallint, 16", "integer, 32", "bigint, 64"})
    void integers(String type, int bits) {
        long max = Long.MAX_VALUE >> (64 - bits);
        check(type, () -> random.nextLong() >> (63 - random.nextInt(bits)), max, -max - 1, 0);
    }

    @Test
    void numerics() {
        check(
                "numeric",
                () -> BigDecimal.valueOf(random.nextInt(-30, 30), random.nextInt(-3, 4))
                        .add(BigDecimal.valueOf(random.nextInt(-1, 2), random.nextInt(40))),
                "NaN",
                "Infinity",
                "-Infinity",
                "0",
                "-0.00",
                "1e1000",
                "-1e1000",
                "1e-1000");
    }

    @Test
    void doubles() {
        check(
                "double precision",
                () -> random.nextBoolean()
                        ? Double.longBitsToDouble(random.nextLong())
                        : pick(1.0, -1.0) + random.nextInt(-9, 9) * Math.ulp(1.0),
                "NaN",
                "Infinity",
                "-Infinity",
                "0",
                "-0",
                Double.MIN_VALUE,
                -Double.MIN_VALUE,
                Double.MAX_VALUE);
    }

    @Test
    void reals() {
        check(
                "real",
                () -> random.nextBoolean()
                        ? Float.intBitsToFloat(random.nextInt())
                        : pick(1f, -1f) + random.nextInt(-9, 9) * Math.ulp(1f),
                "NaN",
                "Infinity",
                "-Infinity",
                "0",
                "-0",
                Float.MIN_VALUE,
                -Float.MIN_VALUE,
                Float.MAX_VALUE);
    }

    @Test
    void dates() {
        check("date", () -> moment(""), "infinity", "-infinity", "4714-11-24 BC", "5874897-12-31", "0001-02-29 BC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"timestamp", "timestamptz"})
    void timestamps(String type) {
        check(
                type,
                () -> moment(String.format(
                        Locale.ROOT,
                        " %02d:%02d:%s+00",
                        random.nextInt(24),
                        pick(0, 29, 30, 59),
                        pick("00", "00.000001", "00.09", "00.1", "28", "59.999999"))),
                "infinity",
                "-infinity",
                "4714-11-24 00:00+00 BC",
                "294276-12-31 23:59:59.999999+00");
        for (String zone : ZONES) {
            onBoth("SET TimeZone = " + Quote.literal(zone));
            assertSameOrder("v");
        }
    }

    @Test
    void booleans() {
        check("boolean", random::nextBoolean);
    }

    @Test
    void uuids() {
        check("uuid", () -> new UUID((long) random.nextInt(16) << 60, random.nextLong() >> random.nextInt(64)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"text COLLATE \"C\"", "varchar COLLATE \"C\"", "bpchar COLLATE \"C\""})
    void text(String type) {
        check(
                type,
                () -> Stream.generate(() ->
                                pick("a", "N", "\\", "\t", "\n", "\r", "\b", "\f", "\013", "\1", " ", "é", "ｚ", "😀"))
                        .limit(random.nextInt(4))
                        .collect(Collectors.joining()),
                "\\N",
                "\\.");
    }

    /** Any day, or one beside the start of the era or a change of some zone's offset. */
    private String moment(String time) {
        LocalDate day = random.nextInt(4) == 0
                ? LocalDate.ofEpochDay(random.nextLong(-2_400_000, 100_000_000) >> random.nextInt(12))
                : LocalDate.parse(pick(
                                "0001-01-01",
                                "1892-05-01",
                                "1935-03-30",
                                "2011-12-30",
                                "2026-04-04",
                                "2026-10-25",
                                "2026-11-01",
                                "9999-12-31"))
                        .plusDays(random.nextInt(-1, 2));
        int year = day.getYear();
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s%s",
                year > 0 ? year : 1 - year,
                day.getMonthValue(),
                day.getDayOfMonth(),
                time,
                year > 0 ? "" : " BC");
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void check(String type, Supplier<Object> generator, Object... edges) {
        List<String> values = new ArrayList<>();
        Stream.generate(generator).limit(VALUES).forEach(value -> values.add(value.toString()));
        for (int copy = 0; copy < 8; copy++) {
            Stream.of(edges).forEach(edge -> values.add(edge.toString()));
            values.add(null);
        }
        Collections.shuffle(values, random);
        String create = "DROP TABLE IF EXISTS t; CREATE TABLE t (id bigint, v " + type + ")";
        howdah.run(create + " DISTRIBUTED BY (id)");
        postgres.run(create);
        onBoth("INSERT INTO t SELECT id, v::" + type + " FROM unnest(" + Quote.literal(Quote.array(values))
                + "::text[]) WITH ORDINALITY u (v, id)");

        assertThat(howdah.run("EXPLAIN SELECT id FROM t ORDER BY v, id").firstColumn())
                .contains("  Merge: streaming, keys compared by the coordinator");
        List.of("v", "v DESC", "v NULLS FIRST", "v DESC NULLS LAST").forEach(MergeOrderIT::assertSameOrder);
    }

    private static void assertSameOrder(String key) {
        String query = "SELECT id FROM t ORDER BY " + key + ", id";
        assertThat(howdah.run(query).differenceFrom(postgres.run(query), true))
                .as(query)
                .isEmpty();
    }

    private static void onBoth(String sql) {
        howdah.run(sql);
        postgres.run(sql);
    }
}
