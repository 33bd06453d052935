package io.howdah.coordinator.cluster.membership;

import java.util.Arrays;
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
    ENABLE_STREAMING_SORTED_MERGE("on", 0);

    private final String defaultValue;
    private final int maximum;

    HowdahSetting(String defaultValue, int maximum) {
        this.defaultValue = defaultValue;
        this.maximum = maximum;
    }

    public static Optional<HowdahSetting> named(String name) {
        return Arrays.stream(values())
                .filter(setting -> setting.sqlName().equals(name))
                .findFirst();
    }

    static Map<String, String> defaults() {
        return Arrays.stream(values())
                .collect(Collectors.toMap(HowdahSetting::sqlName, setting -> setting.defaultValue));
    }

    public String sqlName() {
        return "howdah." + name().toLowerCase(Locale.ROOT);
    }

    public boolean isSwitch() {
        return maximum == 0;
    }

    /** The highest value of a number, whose lowest is 1. */
    public int maximum() {
        return maximum;
    }

    public boolean accepts(String number) {
        return number.matches("[1-9][0-9]{0,8}") && Integer.parseInt(number) <= maximum;
    }

    public String valueIn(Map<String, String> settings) {
        // set_config() can store anything.
        String value = settings.getOrDefault(sqlName(), defaultValue);
        return isSwitch() || accepts(value) ? value : defaultValue;
    }
}
