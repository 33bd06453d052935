package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import java.util.List;

/** Has PostgreSQL analyse SQL and print it back, with names qualified, stars expanded, and casts and brackets explicit. */
public final class Canonical {

    private Canonical() {}

    /** The statement must have no parameters, and must be one that a Describe has accepted. */
    public static String of(Links links, String statement) {
        return NeutralQuery.analysing(links, () -> last(links, statement));
    }

    /** The same as the last step of an inspection, which saves the transaction id that a savepoint would take. */
    public static String last(Links links, String statement) {
        // Making the temporary schema, and undoing that, would have the connection plan all of its statements again.
        String name = "howdah_scratch.statement_" + links.id();
        String body = NeutralQuery.last(
                        links,
                        List.of("CREATE PROCEDURE " + name + "() BEGIN ATOMIC " + statement + "\n; END"),
                        "SELECT pg_get_function_sqlbody($1::text::regproc)",
                        name)
                .getFirst()
                .text(0);
        return body.substring("BEGIN ATOMIC".length(), body.lastIndexOf(';'));
    }
}
