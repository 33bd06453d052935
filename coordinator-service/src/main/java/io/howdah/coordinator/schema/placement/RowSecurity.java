package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;

/** A table's row-security flags as the user set them. Only a server that has its rows knows them. */
public record RowSecurity(Table table, boolean enabled, boolean forced) {
    public static RowSecurity of(Links links, Table table) {
        Server holder = StoredRows.holders(links, table).getFirst();
        Row flags = links.query(
                        holder,
                        "SELECT relrowsecurity, relforcerowsecurity FROM pg_catalog.pg_class WHERE oid = $1::regclass",
                        table.name())
                .getFirst();
        return new RowSecurity(table, flags.flag(0), flags.flag(1));
    }

    /** Whether policies hold even for the owner. */
    public boolean applies() {
        return enabled && forced;
    }

    public RowSecurity unforced() {
        return new RowSecurity(table, enabled, false);
    }

    public String set() {
        return call("set_row_security");
    }

    /** The statement that turns a shell into a table with these flags. */
    String unseal() {
        return call("unseal");
    }

    private String call(String function) {
        return "SELECT howdah.%s(%s, %b, %b)".formatted(function, Quote.literal(table.name()), enabled, forced);
    }
}
