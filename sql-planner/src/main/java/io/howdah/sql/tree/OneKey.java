package io.howdah.sql.tree;

import io.howdah.model.ColocationGroup;
import io.howdah.model.Placement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The proof that some code uses only reference tables and the rows of one distribution key, which that key's worker has.
 *
 * @param parameter the one that gives the key, counted from 0; or -1 if the code uses no distributed table
 * @param writes whether it changes or locks rows
 * @param firesTriggers whether a table that it writes may have some
 */
public record OneKey(int parameter, List<Relation> tables, boolean writes, boolean asksTime, boolean firesTriggers) {
    public static final OneKey NO_ROWS = new OneKey(-1, List.of(), false, false, false);

    /** That of its distributed tables; null if it has none. */
    public @Nullable ColocationGroup group() {
        return tables.stream()
                .map(table -> table.placement() instanceof Placement.Hashed hashed ? hashed.group() : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public OneKey by(int other) {
        return new OneKey(other, tables, writes, asksTime, firesTriggers);
    }

    /** For both pieces of code; empty if their keys may differ. */
    public Optional<OneKey> and(OneKey other) {
        ColocationGroup group = group();
        ColocationGroup others = other.group();
        if (group != null && others != null && (parameter != other.parameter || group.id() != others.id())) {
            return Optional.empty();
        }
        return Optional.of(new OneKey(
                Math.max(parameter, other.parameter),
                Stream.concat(tables.stream(), other.tables.stream()).distinct().toList(),
                writes || other.writes,
                asksTime || other.asksTime,
                firesTriggers || other.firesTriggers));
    }
}
