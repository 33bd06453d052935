package io.howdah.sql.tree;

import io.howdah.model.KeyType;
import java.util.List;

/**
 * A unique index without the distribution column, whose claims have that column's value as their {@code home}.
 *
 * @param definition canonical SQL that selects its parts from its table, where its predicate holds
 * @param types that of each part
 */
public record GlobalKey(String name, Relation claims, String definition, List<KeyType> types) {
    /** Adds the hash of the part at this place to that of the parts before it. */
    public static int mix(int before, int hash, int place) {
        return before ^ (hash >> place);
    }

    public record All(List<GlobalKey> keys) {}
}
