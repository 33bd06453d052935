package io.howdah.coordinator.transaction.link;

import io.howdah.model.Oids;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a statement's parameters, as text.
 *
 * @param types the catalog's OID for each, or 0 to have it inferred
 */
public record TypedValues(List<@Nullable String> texts, List<Integer> types) {
    public static final TypedValues NONE = new TypedValues(List.of(), List.of());

    public TaskSql forCatalog(String sql) {
        return TaskSql.of(sql, texts).typed(types);
    }

    /** There, a user's type has another OID. */
    public TaskSql forWorker(String sql) {
        return TaskSql.of(sql, texts)
                .typed(types.stream()
                        .map(type -> Integer.compareUnsigned(type, Oids.FIRST_USER) < 0 ? type : 0)
                        .toList());
    }
}
