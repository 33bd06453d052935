package io.howdah.coordinator.schema.key;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKey;
import io.howdah.coordinator.schema.constraint.ForeignKeys;
import io.howdah.coordinator.schema.placement.RowSecurity;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Validates the foreign keys of one ALTER TABLE where no one server can. */
public final class KeyValidation {
    private static final String HIDING = "howdah_hiding";

    private final Transaction transaction;
    private final Links links;
    private final List<Table> tables;
    private final List<ForeignKey> before;
    private boolean hasHidden;

    /** Comes before the statement. */
    public KeyValidation(Transaction transaction, Table table) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.tables = new Tables(links).tree(table);
        this.before = ForeignKeys.around(links, tables);
    }

    /**
     * Runs the statement on the catalog. There a distributed parent is an empty shell, so a child that fails is hidden behind a
     * policy for another try.
     *
     * @param addsShell whether it may add a key to a distributed table
     */
    public void onCatalog(Tokens statement, boolean addsShell) {
        if (!addsShell && before.stream().noneMatch(ForeignKey::spans)) {
            links.execute(Server.CATALOG, statement.sql());
            return;
        }
        Map<String, RowSecurity> hidden = new LinkedHashMap<>();
        while (true) {
            try {
                transaction.attempt(() -> {
                    links.execute(Server.CATALOG, statement.sql());
                    return true;
                });
                break;
            } catch (SqlError e) {
                String child = Quote.name(
                        e.fields().further().getOrDefault('s', ""), e.fields().table());
                if (!e.is(SqlState.FOREIGN_KEY_VIOLATION) || hidden.containsKey(child)) {
                    throw e;
                }
                hidden.put(child, hide(new Tables(links).require(child), statement));
            }
        }

        hidden.forEach(
                (child, flags) -> links.execute(Server.CATALOG, "DROP POLICY " + HIDING + " ON " + child, flags.set()));
    }

    private RowSecurity hide(Table child, Tokens statement) {
        if (statement.contains("row", "level", "security")) {
            throw SqlError.unsupported(
                    "this foreign key cannot be checked while the table's row security changes",
                    "Add the foreign key in a statement of its own.");
        }
        hasHidden = true;
        RowSecurity flags = RowSecurity.of(links, child);
        links.execute(
                Server.CATALOG,
                "CREATE POLICY " + HIDING + " ON " + child.name() + " AS RESTRICTIVE USING (false)",
                new RowSecurity(child, true, true).set());
        return flags;
    }

    /** Whether the statement has added a key that spans servers. */
    public boolean addsSpanningKey() {
        Set<Long> known = before.stream().map(ForeignKey::oid).collect(Collectors.toSet());
        return ForeignKeys.around(links, tables).stream().anyMatch(key -> key.spans() && !known.contains(key.oid()));
    }

    /** @param detaches whether a partition has left, which PostgreSQL checks even for a key that is NOT VALID */
    public void finish(boolean detaches) {
        for (ForeignKey key : ForeignKeys.around(links, tables)) {
            boolean changed = before.stream()
                    .noneMatch(old -> old.oid() == key.oid() && old.validated().equals(key.validated()));
            boolean losesParents = detaches
                    && tables.stream()
                            .anyMatch(table -> table.oid() == key.parent().root());
            if ((key.spans() || hasHidden)
                    && (losesParents
                            || (changed && !detaches && !key.validated().isEmpty()))) {
                StoredRows.requireAllVisible(
                        links, new Tables(links).require(key.child().root()));
                new OrphanSearch(links, key).find().ifPresent(violation -> {
                    throw violation;
                });
            }
        }
    }
}
