package io.howdah.e2e.random;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The choices and the aliases of one random query. */
final class Dice {
    private final SplittableRandom random;
    private int aliases;

    Dice(long seed) {
        this.random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    /** From one to {@code most} items. */
    <T> List<T> some(int most, Supplier<T> item) {
        return Stream.generate(item).limit(1 + below(most)).toList();
    }

    String alias(String prefix) {
        return prefix + ++aliases;
    }
}
