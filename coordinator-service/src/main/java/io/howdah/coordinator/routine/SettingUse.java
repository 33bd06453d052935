package io.howdah.coordinator.routine;

/** What code does with a setting whose name it spells. The name is in lower case. */
public sealed interface SettingUse {
    record Read(String name) implements SettingUse {}

    /** @param value the text of a constant, or empty if it is computed */
    record Assignment(String name, String value, boolean local) implements SettingUse {}
}
