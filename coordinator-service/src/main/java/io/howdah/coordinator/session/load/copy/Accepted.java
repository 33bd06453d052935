package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog makes of as many of some items as it accepts.
 *
 * @param fault its error for the item after those; null if it accepts all
 */
record Accepted<T>(T value, int count, @Nullable SqlError fault) {
    /** @param first asks about so many of the first items */
    static <T> Accepted<T> of(Links links, int count, T none, IntFunction<T> first) {
        Accepted<T> good = new Accepted<>(none, 0, null);
        SqlError fault = null;
        for (int tried = count, bad = count + 1; tried > good.count; tried = (good.count + bad) / 2) {
            int wanted = tried;
            try {
                good = new Accepted<>(links.inspect(() -> first.apply(wanted)), wanted, null);
            } catch (SqlError e) {
                if (!e.sqlState().matches("22...|08P01")) {
                    throw e;
                }
                fault = e;
                bad = wanted;
            }
        }
        return new Accepted<>(good.value, good.count, fault);
    }
}
