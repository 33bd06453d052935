package io.howdah.sql.canonical;

import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Query;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the names in one query block stand for. Canonical SQL never hides an outer alias with an inner one. */
final class Scope {
    private final @Nullable Scope parent;
    private final Map<String, Binding> aliases = new HashMap<>();
    private final Map<String, Expr> bareNames = new HashMap<>();
    private final Set<String> mergedWithAlias = new HashSet<>();
    private final Map<String, CteBinding> ctes = new HashMap<>();
    private final Map<String, Tokens.Range> windows = new HashMap<>();

    /**
     * The columns of a FROM item.
     *
     * @param alias the item's alias in the tree, which may not be the one in the text
     * @param others gives the columns that are not listed, such as system columns; null if there are none
     */
    record Binding(
            String alias,
            SequencedMap<String, Expr> columns,
            Expr wholeRow,
            @Nullable Function<String, Expr> others) {
        Optional<Expr> column(String name) {
            return Optional.ofNullable(columns.get(name))
                    .or(() -> others == null ? Optional.empty() : Optional.of(others.apply(name)));
        }
    }

    /**
     * A common table expression.
     *
     * @param added the columns that SEARCH and CYCLE add, which an alias cannot rename
     * @param inline gives its query anew; if null, it is read by {@code name}
     */
    record CteBinding(
            String name,
            List<String> columns,
            List<String> added,
            @Nullable Inline inline) {}

    interface Inline {
        Query query();
    }

    Scope(@Nullable Scope parent) {
        this.parent = parent;
    }

    /** A scope with the common table expressions that this one has now. */
    Scope snapshot() {
        Scope copy = new Scope(parent);
        copy.ctes.putAll(ctes);
        return copy;
    }

    void bind(String alias, Binding binding) {
        aliases.put(key(alias), binding);
    }

    void bindBare(String name, Expr value) {
        bareNames.put(name, value);
    }

    void noteMergedWithAlias(Collection<String> names) {
        mergedWithAlias.addAll(names);
    }

    /** With {@code USING (k) AS j}, a subquery can use {@code j.k} beside a k of its own. PostgreSQL prints both as k. */
    boolean isAmbiguous(String name) {
        boolean bound = false;
        for (Scope scope = this; scope != null; scope = scope.parent) {
            if (bound && scope.mergedWithAlias.contains(name)) {
                return true;
            }
            bound |= scope.bareNames.containsKey(name);
        }
        return false;
    }

    void bindCte(String name, CteBinding binding) {
        ctes.put(name, binding);
    }

    void bindWindow(String name, Tokens.Range definition) {
        windows.put(name, definition);
    }

    Optional<Binding> alias(String alias) {
        return find(scope -> scope.aliases.get(key(alias)));
    }

    /** Only a column that USING merged is written without an alias. */
    Optional<Expr> bare(String name) {
        return find(scope -> scope.bareNames.get(name));
    }

    Optional<CteBinding> cte(String name) {
        return find(scope -> scope.ctes.get(name));
    }

    Optional<Tokens.Range> window(String name) {
        return Optional.ofNullable(windows.get(name));
    }

    private <T> Optional<T> find(Function<Scope, @Nullable T> lookUp) {
        for (Scope scope = this; scope != null; scope = scope.parent) {
            T found = lookUp.apply(scope);
            if (found != null) {
                return Optional.of(found);
            }
        }
        return Optional.empty();
    }

    /** The ORDER BY of a bare VALUES uses an alias that the text never introduces. */
    private static String key(String alias) {
        return alias.startsWith("*VALUES*") ? "*VALUES*" : alias;
    }
}
