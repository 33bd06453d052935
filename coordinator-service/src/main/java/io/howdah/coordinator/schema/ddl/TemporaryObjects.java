package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.TableRules;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import java.util.List;

/** Temporary objects, which are only on the session's connection to the catalog. */
final class TemporaryObjects {
    private static final String NAMED = """
            SELECT FROM pg_catalog.pg_class WHERE relname = ANY ($1::name[]) AND relnamespace = pg_my_temp_schema()
            UNION ALL
            SELECT FROM pg_catalog.pg_type WHERE typname = ANY ($1::name[]) AND typnamespace = pg_my_temp_schema()
            """;

    private TemporaryObjects() {}

    /** Whether it is CREATE TEMPORARY. */
    static boolean isDeclared(Tokens statement) {
        for (int i = 1, kind = Classifier.objectKind(statement); i < kind; i++) {
            if (statement.isAny(i, "temp", "temporary")) {
                return true;
            }
        }
        return false;
    }

    /** Whether a statement may concern a temporary object, though it does not say so. */
    static boolean mayConcern(Links links, Tokens statement) {
        String path = links.session().settings().getOrDefault("search_path", "");
        for (int i = 0; i < statement.size(); i++) {
            if (statement.isName(i)
                    && statement.is(i + 1, ".")
                    && statement.name(i).startsWith("pg_temp")) {
                return true;
            }
        }
        return path.contains("pg_temp")
                || (links.session().hasTemporaryObjects()
                        && !links.query(Server.CATALOG, NAMED, Quote.array(Syntax.names(statement)))
                                .isEmpty());
    }

    /** Runs a statement that concerns only temporary objects. */
    static void run(Transaction transaction, Tokens statement) {
        transaction.links().execute(Server.CATALOG, statement.sql());
        if (statement.contains("inherits") || statement.contains("inherit")) {
            List<Table> parents = new Tables(transaction.links())
                    .where("c.oid IN (SELECT inhparent FROM pg_inherits JOIN pg_class child ON child.oid = inhrelid"
                            + " WHERE child.relnamespace = pg_my_temp_schema())");
            TableRules.check(transaction.links(), parents);
        }
        changed(transaction);
    }

    /** Keeps the session's connection, and lets it know whether it has temporary objects now. */
    static void changed(Transaction transaction) {
        CodeWatch.refuseShadows(transaction.links());
        transaction.links().declare(Server.CATALOG, ServerEffects.RUNS_CODE);
        transaction.settings().read();
    }
}
