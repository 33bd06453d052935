package io.howdah.coordinator.schema.reference;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Columns;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.placement.Transfer;
import io.howdah.coordinator.schema.placement.UnfilteredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.ServerEffects.Code;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.GroupLock;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the captured changes to one reference table add up to: each row as it was and as it is. Each worker applies that
 * in one statement, with foreign keys from distributed tables in force, so that they check and cascade as they would
 * have for the user's statement.
 */
final class NetChange {
    /** The columns of a unique key without NULLs, the groups of the distributed tables that refer to the table, and whether policies apply. */
    private static final String KEY_AND_REFERRERS = """
            SELECT (
                SELECT array_agg(attname) FROM pg_index
                JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[:indnkeyatts - 1])
                WHERE indrelid = $1 AND indisunique AND indisvalid AND indimmediate AND NOT indisexclusion
                  AND indpred IS NULL AND indexprs IS NULL AND NOT EXISTS (
                    SELECT FROM pg_opclass WHERE oid = ANY (indclass) AND NOT (opcdefault AND pg_opclass_is_visible(oid)))
                GROUP BY indexrelid, indisprimary HAVING bool_and(attnotnull) ORDER BY indisprimary DESC LIMIT 1
            ), ARRAY(
                SELECT DISTINCT colocation_group FROM pg_constraint JOIN howdah.placed_table ON relation = conrelid
                WHERE confrelid = $1 AND conenforced AND colocation_group IS NOT NULL ORDER BY 1),
                howdah.is_filtered($1, (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = $1))
            """;

    /** Follows each row from its first version to its last. No ctid is reused while its transaction runs. */
    private static final String COLLAPSED = """
            WITH RECURSIVE change AS NOT MATERIALIZED (
                SELECT * FROM howdah.owned_change WHERE transaction = pg_current_xact_id() AND relation = $1::oid
            ), chain AS (
                SELECT old_row, new_tuple, new_row, false AS last FROM change
                WHERE old_tuple IS NULL
                   OR old_tuple IN (SELECT old_tuple FROM change EXCEPT SELECT new_tuple FROM change)
                UNION ALL
                SELECT chain.old_row, next.new_tuple,
                    CASE WHEN next.old_tuple IS NULL THEN chain.new_row ELSE next.new_row END, next.old_tuple IS NULL
                FROM chain
                LEFT JOIN LATERAL (SELECT * FROM change WHERE old_tuple = chain.new_tuple LIMIT 1) next ON true
                WHERE NOT chain.last
            )
            SELECT old_row, new_row FROM chain WHERE last AND old_row IS DISTINCT FROM new_row
            """;

    private final Transaction transaction;
    private final Links links;
    private final Table table;
    private final Columns columns;
    private final List<String> key;
    private final List<Integer> referringGroups;
    private final boolean filtered;

    NetChange(Transaction transaction, Table table) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.table = table;
        this.columns = Columns.of(transaction.links(), table);
        Row facts = transaction
                .links()
                .query(Server.CATALOG, KEY_AND_REFERRERS, table.id())
                .getFirst();
        this.key = facts.list(0);
        this.filtered = facts.flag(2);
        this.referringGroups = facts.list(1).stream().map(Integer::valueOf).toList();
    }

    Optional<ReferringKeys> referrers() {
        return referringGroups.isEmpty() ? Optional.empty() : Optional.of(new ReferringKeys(transaction, table));
    }

    /** A cascade writes distributed tables on every worker, and so must keep their rows from moving meanwhile. */
    Stream<GroupLock> locks() {
        return referringGroups.stream().map(group -> new GroupLock(group, false));
    }

    /**
     * Without a key, two transactions that changed equal rows on the catalog could pick the same one on a worker. So they
     * take turns. The rows share a bounded number of locks.
     */
    void lockEqualRows() {
        if (key.isEmpty()) {
            links.as(table.owner(), () -> links.query(Server.CATALOG, """
                    SELECT count(pg_advisory_xact_lock(hashtext('howdah.equal_rows') # $1::oid::integer, bucket)) FROM (
                        SELECT DISTINCT hashtext(old_row) & 127 AS bucket FROM howdah.owned_change
                        WHERE transaction = pg_current_xact_id() AND relation = $1::oid ORDER BY 1) buckets
                    """, table.id()));
        }
    }

    /** @param few whether so few rows have changed that any plan will do */
    void apply(boolean few) {
        links.runAs(table.owner(), () -> applyAsOwner(few));
    }

    private void applyAsOwner(boolean few) {
        TaskSql changes = TaskSql.of(COLLAPSED, List.of(table.id()));
        Transfer transfer = Transfer.fromCatalog(links, links.workers(), 2, few ? changes.prepared() : changes);
        links.inParallel(
                transfer.receivers(),
                worker -> UnfilteredRows.use(links, worker, table, filtered, rows -> apply(transfer, worker, rows)));
    }

    private boolean apply(Transfer transfer, Server worker, UnfilteredRows rows) {
        // The copy's checks must pass where the catalog's did, and a cascade may fire triggers.
        links.declare(worker, ServerEffects.WRITES.running(referringGroups.isEmpty() ? Code.ASKS_TIME : Code.ANY));
        links.later(worker, Op.execute("SET LOCAL howdah.maintaining = on"));
        String changes = """
                WITH change AS MATERIALIZED (
                    SELECT c1::%1$s AS old_row, c2::%1$s AS new_row, c1 IS NOT NULL AS has_old, c2 IS NOT NULL AS has_new
                    FROM\s""".formatted(table.name());
        long missed;
        try {
            missed = transfer.read(worker, changes, " " + statement(rows))
                    .rows()
                    .getFirst()
                    .number(0);
        } catch (SqlError e) {
            throw isOwnConflict(e) ? notInOneStep().withDetail(e.fields().message()) : e;
        }
        if (missed != 0) {
            throw concurrentChange();
        }
        links.later(worker, Op.execute("SET LOCAL howdah.maintaining = off"));
        return true;
    }

    /**
     * A changed row is deleted and inserted, which no order of rows can make collide with another. Only where foreign
     * keys would take that for a delete is it updated.
     */
    private String statement(UnfilteredRows rows) {
        boolean inPlace = !referringGroups.isEmpty();
        String update = inPlace
                ? "UPDATE %s t SET (%s) = ROW(%s) FROM found WHERE t.%s = found.tuple AND found.has_new RETURNING 1"
                        .formatted(
                                rows.name(),
                                Quote.names(columns.stored()),
                                Columns.fields("(found.new_row)", columns.stored()),
                                rows.tuple())
                : "SELECT WHERE false";
        // The subqueries at the end run the three writes in that order.
        return """
                i), found AS MATERIALIZED (%s
                ), deleted AS (DELETE FROM %s t USING found WHERE t.%s = found.tuple AND %s RETURNING 1
                ), updated AS (%s
                ), inserted AS (%s FROM change WHERE %s RETURNING 1)
                SELECT (SELECT count(*) FROM change WHERE has_old) - (SELECT count(*) FROM deleted)
                    - (SELECT count(*) FROM updated), (SELECT count(*) FROM inserted)
                """.formatted(
                        key.isEmpty() ? findByText(rows) : findByKey(rows),
                        rows.name(),
                        rows.tuple(),
                        inPlace ? "NOT found.has_new" : "true",
                        update,
                        columns.insert(rows.name(), "(new_row)"),
                        inPlace ? "NOT has_old" : "has_new");
    }

    private String findByKey(UnfilteredRows rows) {
        String equal = key.stream()
                .map(name -> "t.%1$s = (change.old_row).%1$s".formatted(Quote.name(name)))
                .collect(Collectors.joining(" AND "));
        return "SELECT t.%s AS tuple, change.* FROM change JOIN %s t ON %s".formatted(rows.tuple(), rows.name(), equal);
    }

    /** Equal rows are numbered on both sides, so that each change finds a row of its own. */
    private String findByText(UnfilteredRows rows) {
        return """
                SELECT tuple, new_row, has_new FROM (
                    SELECT *, row_number() OVER (PARTITION BY text) AS twin
                    FROM (SELECT %1$s COLLATE "C" AS text, * FROM change WHERE has_old) c) wanted
                JOIN (
                    SELECT *, row_number() OVER (PARTITION BY text) AS twin
                    FROM (SELECT %2$s COLLATE "C" AS text, t.%3$s AS tuple FROM %4$s t) t
                    WHERE text IN (SELECT %1$s FROM change WHERE has_old)) present USING (text, twin)
                WHERE EXISTS (SELECT FROM change WHERE has_old)""".formatted(columns.text("(old_row)"), columns.text("t"), rows.tuple(), rows.name());
    }

    /** The catalog has accepted the rows, so this is only about the order in which they were changed. */
    private boolean isOwnConflict(SqlError error) {
        return (error.is(SqlState.UNIQUE_VIOLATION) || error.is(SqlState.EXCLUSION_VIOLATION))
                && error.fields().table().equals(table.label());
    }

    private SqlError notInOneStep() {
        return SqlError.unsupported(
                "the workers cannot repeat this change to reference table \"" + table.label() + "\"",
                "Exchange unique values in separate statements.");
    }

    /** A SERIALIZABLE transaction's snapshot on a worker may be of another moment than that on the catalog. */
    private SqlError concurrentChange() {
        return new SqlError(
                        SqlState.SERIALIZATION_FAILURE,
                        "another transaction changed the same row of reference table \"" + table.label() + "\"")
                .withHint("Run the transaction again.");
    }
}
