package io.howdah.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FootprintTest {
    @Test
    void aUnionOverlapsWhateverEitherPartDoes() {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            Footprint one = any(random);
            Footprint other = any(random);
            Footprint third = any(random);
            assertThat(one.overlaps(third)).isEqualTo(third.overlaps(one));
            if (one.overlaps(third) || other.overlaps(third)) {
                assertThat(Footprint.of(one.and(other).toRowset()).overlaps(third))
                        .isTrue();
            }
        }
    }

    @Test
    void otherShardsAndGroupsAreApart() {
        Footprint shard = Footprint.ofShards(1, List.of(3));
        assertThat(List.of(Footprint.ofShards(1, List.of(4)), Footprint.ofGroup(2), Footprint.NO_ROWS))
                .noneMatch(shard::overlaps);
        assertThat(List.of(shard, Footprint.ofGroup(1), Footprint.EVERYTHING)).allMatch(shard::overlaps);
    }

    private static Footprint any(Random random) {
        return switch (random.nextInt(6)) {
            case 0 -> Footprint.EVERYTHING;
            case 1 -> Footprint.NO_ROWS;
            default ->
                Footprint.ofShards(
                        random.nextInt(2),
                        random.ints(random.nextInt(30), 0, 200).boxed().toList());
        };
    }
}
