package io.howdah.coordinator.cluster.inventory;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of live rows and their bytes, without indexes.
 *
 * @param complete false if a part could not be read, and so is not counted
 */
public record Size(long rows, long bytes, boolean complete) {
    public static final Size ZERO = new Size(0, 0);
    public static final Size UNKNOWN = new Size(0, 0, false);

    public Size(long rows, long bytes) {
        this(rows, bytes, true);
    }

    public Size plus(Size other) {
        return new Size(rows + other.rows, bytes + other.bytes, complete && other.complete);
    }

    public static Size sum(Collection<Size> sizes) {
        return sizes.stream().reduce(ZERO, Size::plus);
    }

    public @Nullable Long knownRows() {
        return complete ? rows : null;
    }

    public @Nullable Long knownBytes() {
        return complete ? bytes : null;
    }
}
