package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Row;
import java.util.List;

/** Has PostgreSQL analyse SQL and print it back, with names qualified, stars expanded, and casts and brackets explicit. */
public final class Canonical {

    private Canonical() {}

    /** The statement must have no parameters, and must be one that a Describe has accepted. */
    public static String of(Links links, String statement) {
        return NeutralQuery.analysing(links, () -> last(links, statement)).sql();
    }

    /**
     * @param needs its privileges, for {@code howdah.denied}; empty for the tokens' role, which has those of every owner
     * @param authors as {@code howdah.authors} gives them
     */
    public record Analysed(String sql, String needs, List<String> authors) {}

    /** The same as the last step of an inspection, which saves the transaction id that a savepoint would take. */
    public static Analysed last(Links links, String statement) {
        // Making the temporary schema, and undoing that, would have the connection plan all of its statements again.
        String name = "howdah_scratch.statement_" + links.id();
        String rights = links.session().runsAsTokens()
                ? "'', NULL"
                : "howdah.needs(prosqlbody::text), howdah.authors('pg_proc', oid, true)";
        Row stored = NeutralQuery.last(
                        links,
                        List.of("CREATE PROCEDURE " + name + "() BEGIN ATOMIC " + statement + "\n; END"),
                        "SELECT pg_get_function_sqlbody(oid), " + rights
                                + " FROM pg_proc WHERE oid = $1::text::regproc",
                        name)
                .getFirst();
        String body = stored.text(0);
        return new Analysed(
                body.substring("BEGIN ATOMIC".length(), body.lastIndexOf(';')), stored.text(1), stored.list(2));
    }
}
