package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.ddl.NewRelation;
import io.howdah.coordinator.schema.ddl.SchemaChange;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Optional;

/** The empty, sealed table that stands for a foreign table on every server. */
public final class ForeignShells {
    private ForeignShells() {}

    /** Runs a CREATE TABLE, and returns the table unless IF NOT EXISTS found one. */
    public static Optional<Table> create(Transaction transaction, Tokens statement) {
        NewRelation relation = new NewRelation(statement);
        boolean existed = relation.find(transaction.links()).isPresent();
        SchemaChange change = new SchemaChange(transaction, statement);
        transaction.links().execute(Server.CATALOG, statement.sql());
        if (existed) {
            return Optional.empty();
        }
        Table table = relation.find(transaction.links())
                .filter(created -> !created.temporary())
                .orElseThrow(() ->
                        SqlError.unsupported("a foreign table cannot be temporary", "Create it in another schema."));
        new Placer(transaction).record(table, new Placement.Foreign());
        change.finish(List.of(statement.sql()));
        return Optional.of(table);
    }

    /** Runs an ALTER, DROP or COMMENT. No server has rows for it to check or fill. */
    public static void change(Transaction transaction, Tokens statement) {
        SchemaChange.everywhere(transaction, statement);
    }
}
