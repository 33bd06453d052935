package io.howdah.coordinator.catalog;

import io.howdah.coordinator.sql.Relation.ClockUse;
import io.howdah.coordinator.transaction.Transaction;
import java.util.List;

/**
 * Finds whether a table's policies and checks may ask the time, which a worker must then be told. That costs a call to
 * the catalog, so other tables do without. It reads expressions as stored, since printing one locks its table.
 */
final class ClockUses {
    private static final String FIND = """
            WITH clock (node, word) AS (
                VALUES (format('SQLVALUEFUNCTION :op [0-8] |:funcid (%s|%s|%s) ',
                        'now'::regproc::oid, 'transaction_timestamp'::regproc::oid, 'statement_timestamp'::regproc::oid),
                    '[[:<:]](now|(transaction|statement)_timestamp|current_date|(current_|local)time(stamp)?)[[:>:]]')
            ), rule (relation, use, tree) AS NOT MATERIALIZED (
                SELECT polrelid, 'ALL', concat(polqual, polwithcheck) FROM pg_policy WHERE NOT starts_with(polname, 'howdah_')
                UNION ALL
                SELECT conrelid, 'WRITES', conbin::text FROM pg_constraint WHERE contype = 'c' AND oid >= 16384
            )
            SELECT use FROM rule, clock
            -- A domain, a partition or a table that a cascade reaches may have the rule.
            WHERE (relation IN ($1::oid, 0) OR pg_partition_root(relation) = pg_partition_root($1::oid)
                   OR (use = 'WRITES' AND EXISTS (SELECT FROM pg_constraint WHERE confrelid = $1::oid)))
              -- A subquery or a user's function may lead to any other policy or function.
              AND (tree ~ node OR (tree ~ 'SUBLINK|funcid [0-9]{5}' AND (
                  EXISTS (SELECT FROM rule other WHERE other.use = 'ALL' AND other.tree ~ node)
                  OR EXISTS (
                      SELECT FROM pg_proc
                      WHERE oid >= 16384 AND pronamespace <> 'howdah'::regnamespace AND prorettype <> 'trigger'::regtype
                        AND (prosrc ~* word OR prosqlbody::text ~ node)))))
            ORDER BY use LIMIT 1
            """;

    private ClockUses() {}

    static ClockUse of(Transaction transaction, String oid) {
        return Canonical.lookUp(transaction, List.of(), FIND, oid).stream()
                .map(row -> ClockUse.valueOf(row.text(0)))
                .findFirst()
                .orElse(ClockUse.NONE);
    }
}
