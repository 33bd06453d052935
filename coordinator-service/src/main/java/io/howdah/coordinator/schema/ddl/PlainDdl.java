package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;

/** DDL that needs no rewriting, but may be meant for the catalog alone. */
final class PlainDdl {
    private static final String KEYED_BY_ENUM = """
            EXISTS (SELECT FROM pg_attribute
                WHERE (attrelid, attnum) = (c.oid, p.key_column) AND pg_basetype(atttypid) = to_regtype($1))
            """;

    private PlainDdl() {}

    static void run(Transaction transaction, Tokens statement) {
        if (TemporaryObjects.isDeclared(statement)) {
            TemporaryObjects.run(transaction, statement);
        } else if (TemporaryObjects.mayConcern(transaction.links(), statement)) {
            besideTemporaryObjects(transaction, statement);
        } else {
            if (statement.matches(0, "alter", "type") && statement.contains("rename", "value")) {
                refuseRenamingKeys(transaction.links(), Syntax.name(statement, 2));
            }
            SchemaChange.everywhere(transaction, statement);
        }
    }

    /** Only the catalog draws from a sequence, so the workers need just its name and its owner. */
    static void alterSequence(Transaction transaction, Tokens statement) {
        int name = Syntax.after(statement, 2, "if", "exists");
        int options = Syntax.afterName(statement, name);
        int ownedBy = statement.find(options, statement.size(), "owned", "by");
        if (statement.isAny(options, "rename", "set", "owner") || options == name) {
            run(transaction, statement);
        } else if (ownedBy == statement.size()
                || new Tables(transaction.links())
                        .named(Syntax.name(statement, name))
                        .filter(Table::temporary)
                        .isPresent()) {
            transaction.links().execute(Server.CATALOG, statement.sql());
        } else {
            SchemaChange change = new SchemaChange(transaction, statement);
            transaction.links().execute(Server.CATALOG, statement.sql());
            change.finish(List.of(statement.text(0, options) + " OWNED BY " + Syntax.name(statement, ownedBy + 2)));
        }
    }

    /** Whether a view is temporary, say, only PostgreSQL can tell. So the statement is judged by what it has changed. */
    private static void besideTemporaryObjects(Transaction transaction, Tokens statement) {
        TableList dropped = TableList.ofDrop(statement);
        String onWorkers =
                dropped.without(transaction.links(), Table::temporary).orElse("");
        SchemaChange change = new SchemaChange(transaction, statement);
        transaction.links().execute(Server.CATALOG, statement.sql());
        TemporaryObjects.changed(transaction);
        if (onWorkers.isEmpty() || Fingerprint.matchesAWorker(transaction.links())) {
            return;
        }
        SqlError refusal = SqlError.unsupported(
                "a permanent object cannot be defined in terms of a temporary one", "Drop the temporary object first.");
        try {
            change.finish(List.of(onWorkers));
        } catch (SqlError e) {
            boolean missing = e.is(SqlState.UNDEFINED_TABLE) || e.is(SqlState.UNDEFINED_OBJECT);
            throw missing ? refusal.withDetail(e.fields().message()) : e;
        }
        if (!Fingerprint.matchesWorkers(transaction.links())) {
            throw refusal;
        }
    }

    /** An enum hashes by its label. */
    private static void refuseRenamingKeys(Links links, String type) {
        for (Table table : new Tables(links).where(KEYED_BY_ENUM, type)) {
            throw SqlError.unsupported(
                    "cannot rename a value of the type that \"" + table.label() + "\" is distributed by",
                    "Call undistribute_table('" + table.label() + "') first.");
        }
    }
}
