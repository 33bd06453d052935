package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Canonical;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Relation;

/** The WHERE clause of a COPY, as the workers can evaluate it. */
final class WorkerCondition {
    private WorkerCondition() {}

    static String of(Transaction transaction, Relation table, String condition) {
        Links links = transaction.links();
        String timeless = withTheCatalogsTime(links, new Tokens(condition));
        String canonical = Canonical.of(links, "SELECT FROM " + table.sql() + " WHERE " + timeless);
        LiveCatalog catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
        if (Contents.of(StatementParser.parse(canonical, catalog, new Aliases()))
                .needsCatalog()) {
            throw SqlError.unsupported(
                    "the WHERE clause of a COPY into a distributed table cannot call a function that runs only on the catalog",
                    "Use immutable functions, or copy into a temporary table and INSERT from that.");
        }
        return timeless;
    }

    private static String withTheCatalogsTime(Links links, Tokens tokens) {
        StringBuilder rewritten = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int first = tokens.matches(i - 2, "pg_catalog", ".") ? i - 2 : i;
            if (ClockNames.isAt(tokens, i) && !tokens.is(first - 1, ".")) {
                int end = tokens.is(i + 1, "(") ? tokens.skip(i + 1) : i + 1;
                String sql = "SELECT pg_catalog.format('(%L::%s)', t, pg_catalog.pg_typeof(t)) FROM (SELECT "
                        + tokens.text(first, end) + ") clock (t)";
                rewritten
                        .append(tokens.sql(), copied, tokens.start(first))
                        .append(links.query(Server.CATALOG, sql).getFirst().text(0));
                copied = tokens.end(end - 1);
            }
        }
        return rewritten.append(tokens.sql(), copied, tokens.sql().length()).toString();
    }
}
