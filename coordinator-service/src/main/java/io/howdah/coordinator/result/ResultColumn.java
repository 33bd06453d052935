package io.howdah.coordinator.result;

/**
 * A column of a result.
 *
 * @param type its {@code pg_type.typname}
 */
public record ResultColumn(String name, String type, Shape shape, Origin origin) {
    /**
     * What PostgreSQL's protocol says of it, with the catalog's OIDs.
     *
     * @param table the one that it is taken from, or 0
     */
    public record Origin(int type, int length, int modifier, int table, int position) {}

    public ResultColumn(String name, String type, Shape shape) {
        this(name, type, shape, new Origin(0, -1, -1, 0, 0));
    }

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
