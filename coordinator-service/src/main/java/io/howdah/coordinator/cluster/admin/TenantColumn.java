package io.howdah.coordinator.cluster.admin;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.TreeMultiset;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.constraint.ForeignKey;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The column that says which tenant a row belongs to.
 *
 * @param owner the table that lists the tenants, with its own name for the column; null if there is none
 */
record TenantColumn(String name, ForeignKey.@Nullable End owner) {
    /**
     * The one that most tables have, of those that are a foreign key or are named like one.
     *
     * @param columns for each table, those that could be its distribution key
     */
    static Optional<TenantColumn> find(
            @Nullable String given, Map<Table, List<String>> columns, List<ForeignKey> keys) {
        Set<String> referring =
                keys.stream().flatMap(key -> key.child().columns().stream()).collect(Collectors.toSet());
        Multiset<String> names = TreeMultiset.create();
        columns.values().forEach(names::addAll);
        if (given != null && !names.contains(given)) {
            throw new SqlError(
                    SqlState.UNDEFINED_COLUMN, "no local table has a column \"" + given + "\" that could be its key");
        }
        return Optional.ofNullable(given)
                .or(() -> Multisets.copyHighestCountFirst(names).elementSet().stream()
                        .filter(name -> !name.equals("id") && names.count(name) > 1)
                        .filter(name -> referring.contains(name) || name.matches(".+(_id|Id)"))
                        .findFirst())
                .map(name -> new TenantColumn(name, owner(name, columns, keys)));
    }

    private static ForeignKey.@Nullable End owner(
            String name, Map<Table, List<String>> columns, List<ForeignKey> keys) {
        Multiset<ForeignKey.End> parents = LinkedHashMultiset.create();
        keys.stream()
                .filter(key -> key.child().columns().equals(List.of(name)))
                .forEach(key -> parents.add(key.parent()));
        String noun = Pattern.quote(name.replaceFirst("y?(_id|Id)$", ""));
        columns.forEach((table, own) -> {
            if (own.contains("id") && table.label().matches("(?i)" + noun + "(y|s|es|ys|ies)?")) {
                parents.add(new ForeignKey.End(table.oid(), table.label(), ForeignKey.Kind.LOCAL, List.of("id")));
            }
        });
        return Iterables.getFirst(Multisets.copyHighestCountFirst(parents), null);
    }

    /** The table's column for the tenant, if it has one that could be its key. */
    Optional<String> in(Table table, List<String> columns) {
        return Optional.of(
                        owner != null && owner.root() == table.oid()
                                ? owner.columns().getFirst()
                                : name)
                .filter(columns::contains);
    }
}
