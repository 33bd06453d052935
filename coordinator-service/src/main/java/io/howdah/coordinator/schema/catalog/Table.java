package io.howdah.coordinator.schema.catalog;

import io.howdah.model.Placement;
import io.howdah.model.Quote;

/**
 * A relation as the catalog has it in this transaction.
 *
 * @param oid on the catalog; other servers know it only by name
 * @param name quoted and qualified
 * @param label its bare name, for messages
 * @param kind its {@code pg_class.relkind}
 * @param owner the role that Howdah's own work on its rows runs as; empty if it cannot act as that
 */
public record Table(
        long oid,
        String name,
        String label,
        char kind,
        boolean temporary,
        boolean partition,
        Placement placement,
        String owner) {
    /** Whether it is a table, partitioned or not, rather than a view, an index or the like. */
    public boolean isTable() {
        return kind == 'r' || isPartitioned();
    }

    public boolean isMaterializedView() {
        return kind == 'm';
    }

    public boolean isPartitioned() {
        return kind == 'p';
    }

    public boolean isLocal() {
        return placement instanceof Placement.Local;
    }

    public boolean isReference() {
        return placement instanceof Placement.Reference;
    }

    public boolean isSharded() {
        return placement instanceof Placement.Sharded;
    }

    public boolean isForeign() {
        return placement instanceof Placement.Foreign;
    }

    /** Whether it holds the claims of a global index, and so is not shown to users. */
    public boolean isHidden() {
        return name.equals(Quote.name("howdah_keys", label));
    }

    /** SQL, for a server that has its rows, that tells a row with this alias from a copy that a move has left there. */
    public String isRealSql(String alias) {
        return placement instanceof Placement.Hashed hashed
                ? hashed.group().isOwnedSql(alias + "." + Quote.name(hashed.key()))
                : "true";
    }

    /** The OID as a parameter. */
    public String id() {
        return Long.toString(oid);
    }
}
