package io.howdah.coordinator.catalog;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.RowSecuritySetting;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Row;
import io.howdah.model.Steps;
import io.howdah.rpc.Sql;
import io.howdah.rpc.Step;
import java.util.ArrayList;
import java.util.List;

/** Has PostgreSQL analyse SQL and print it back, with names qualified, stars expanded, and casts and brackets explicit. */
public final class Canonical {
    /** Under these, what PostgreSQL prints means the same in every session. */
    private static final List<String> NEUTRAL = List.of(
            "SET LOCAL search_path = pg_catalog",
            "SET LOCAL IntervalStyle = iso_8601",
            "SET LOCAL quote_all_identifiers = off");

    private Canonical() {}

    /** The statement must have no parameters, and must be one that a Describe has accepted. */
    public static String of(Transaction transaction, String statement) {
        String body = lookUp(
                        transaction,
                        List.of("CREATE PROCEDURE pg_temp.howdah_statement() BEGIN ATOMIC " + statement + "\n; END"),
                        "SELECT pg_get_function_sqlbody('pg_temp.howdah_statement'::regproc)")
                .getFirst()
                .text(0);
        return body.substring("BEGIN ATOMIC".length(), body.lastIndexOf(';'));
    }

    /** Runs statements under the session's settings and then a query under neutral ones, and undoes them all. */
    static List<Row> lookUp(Transaction transaction, List<String> first, String query, String... parameters) {
        List<Step> steps = new ArrayList<>();
        first.forEach(statement -> steps.add(Steps.execute(statement)));
        NEUTRAL.forEach(statement -> steps.add(Steps.execute(statement)));
        Sql sql = Steps.sql(query, List.of(parameters));
        steps.add(Steps.query(sql.toBuilder().setPrepare(parameters.length > 0).build()));
        return new RowSecuritySetting(transaction).inspect(() -> Steps.rows(transaction.call(Server.CATALOG, steps)));
    }
}
