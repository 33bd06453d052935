package io.howdah.coordinator.cluster.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class BusiestTest {
    private static final int CAPACITY = 100;

    private final Busiest<String, String> busiest = new Busiest<>(CAPACITY);

    @Test
    void aFloodOfOthersEvictsNeitherTheSlowNorTheFrequent() {
        call("slow", 1_000_000);
        for (int i = 0; i < 5000; i++) {
            call("once " + i, 10);
            if (i % 10 == 0) {
                call("frequent", 10);
            }
            assertThat(calls()).hasSizeLessThanOrEqualTo(CAPACITY);
        }

        assertThat(calls()).containsEntry("slow", 1L).containsEntry("frequent", 500L);
    }

    @Test
    void whatHasGoneQuietMakesRoom() {
        for (int i = 0; i < CAPACITY; i++) {
            call("old " + i, 10_000 + i);
        }
        for (int i = 0; i < 20_000; i++) {
            call(i % 10 == 0 ? "new" : "once " + i, 10);
        }

        assertThat(calls().keySet()).noneMatch(subject -> subject.startsWith("old"));
        assertThat(calls().get("new")).isGreaterThan(1000);
    }

    private void call(String subject, long nanos) {
        busiest.add(subject, () -> subject, new Busiest.Cost(StatementKind.ROUTED, false, nanos, 1, 0));
    }

    private Map<String, Long> calls() {
        return busiest.list(subject -> true, Map::entry).stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().calls()));
    }
}
