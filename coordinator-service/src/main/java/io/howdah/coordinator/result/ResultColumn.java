package io.howdah.coordinator.result;

/**
 * A column of a result.
 *
 * @param type its {@code pg_type.typname}
 */
public record ResultColumn(String name, String type, Shape shape) {
    /** What a value's text holds. */
    public sealed interface Shape {}

    /** @param type the {@code typname} that is left when domains are looked through */
    public record Scalar(String type) implements Shape {}

    public record ArrayOf(Scalar element, char delimiter) implements Shape {}

    /** A column of a built-in type that is not an array. */
    public static ResultColumn of(String name, String type) {
        return new ResultColumn(name, type, new Scalar(type));
    }
}
