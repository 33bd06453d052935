package io.howdah.coordinator.cluster.membership;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The settings that Howdah adds to PostgreSQL's. The catalog holds them as custom settings. */
public enum HowdahSetting {
    SHARD_COUNT("1024", 65_536),
    MAX_TASKS_PER_WORKER("4", 64),
    ALLOW_UNSAFE_INSERT_SELECT_PUSHDOWN("off", 0),
    ENABLE_SORTED_MERGE("on", 0),
    ENABLE_STREAMING_SORTED_MERGE("on", 0),
    FORCE_OPTIONAL_PLANS("off", 0),
    DEFAULT_PLACEMENT(List.of("local", "hashed", "random", "reference"));

    private final String defaultValue;
    private final int maximum;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> choices;

    HowdahSetting(String defaultValue, int maximum) {
        this.defaultValue = defaultValue;
        this.maximum = maximum;
        this.choices = List.of();
    }

    /** The first choice is the default. */
    HowdahSetting(List<String> choices) {
        this.defaultValue = choices.getFirst();
        this.maximum = 0;
        this.choices = choices;
    }

    public static Optional<HowdahSetting> named(String name) {
        return Arrays.stream(values())
                .filter(setting -> setting.sqlName().equals(name))
                .findFirst();
    }

    static Map<String, String> defaults(String placement) {
        DEFAULT_PLACEMENT.require(placement);
        return Arrays.stream(values())
                .collect(Collectors.toMap(
                        HowdahSetting::sqlName,
                        setting -> setting == DEFAULT_PLACEMENT ? placement : setting.defaultValue));
    }

    public String sqlName() {
        return "howdah." + name().toLowerCase(Locale.ROOT);
    }

    public boolean isSwitch() {
        return maximum == 0 && choices.isEmpty();
    }

    /** The highest value of a number, whose lowest is 1. */
    public int maximum() {
        return maximum;
    }

    public boolean accepts(String value) {
        return choices.contains(value) || (value.matches("[1-9][0-9]{0,8}") && Integer.parseInt(value) <= maximum);
    }

    /** For a number or a choice. */
    public void require(String value) {
        if (!accepts(value)) {
            throw new SqlError(
                            SqlState.INVALID_PARAMETER_VALUE,
                            "invalid value for parameter \"" + sqlName() + "\": \"" + value + "\"")
                    .withHint(
                            choices.isEmpty()
                                    ? "It takes a whole number from 1 to " + maximum + "."
                                    : "Available values: " + String.join(", ", choices) + ".");
        }
    }

    public String valueIn(Map<String, String> settings) {
        // set_config() can store anything.
        String value = settings.getOrDefault(sqlName(), defaultValue);
        return isSwitch() || accepts(value) ? value : defaultValue;
    }
}
