package io.howdah.coordinator.inventory;

import java.util.Collection;

/** An estimate of live rows and their bytes, without indexes. */
public record Size(long rows, long bytes) {
    public static final Size ZERO = new Size(0, 0);

    public Size plus(Size other) {
        return new Size(rows + other.rows, bytes + other.bytes);
    }

    public static Size sum(Collection<Size> sizes) {
        return sizes.stream().reduce(ZERO, Size::plus);
    }
}
