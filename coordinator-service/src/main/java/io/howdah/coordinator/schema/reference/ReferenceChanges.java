package io.howdah.coordinator.schema.reference;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.placement.Departures;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.GroupLock;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.CodeText;
import io.howdah.sql.tree.Relation;
import java.util.Comparator;
import java.util.List;
import org.springframework.stereotype.Component;

/** Keeps the workers' copies of reference tables equal to the catalog's, where triggers capture each changed row. */
@Component
public final class ReferenceChanges {
    private static final String OWN = "howdah.reference_change WHERE transaction = pg_current_xact_id_if_assigned()";
    private static final Op CHANGED_TABLES = Op.prepared("SELECT * FROM howdah.changed_references()");
    private static final int FEW_CHANGES = 32;

    /** The functions and relations that a table's triggers, checks and policies use at the statement's own snapshot. */
    private static final String STABLE_CODE = """
            SELECT array_agg(refobjid) FILTER (WHERE (SELECT provolatile FROM pg_proc WHERE (tableoid, oid) = (refclassid, refobjid)) <> 'v'),
                array_agg(refobjid) FILTER (WHERE classid = 'pg_policy'::regclass AND refclassid = 'pg_class'::regclass)
            FROM (SELECT tableoid, oid, tgrelid FROM pg_trigger WHERE NOT tgisinternal
                  UNION ALL SELECT tableoid, oid, conrelid FROM pg_constraint WHERE contype = 'c'
                  UNION ALL SELECT tableoid, oid, polrelid FROM pg_policy) hook (class, object, relation)
            JOIN pg_depend ON (classid, objid) = (class, object)
            WHERE coalesce(pg_partition_root(relation)::oid, relation) = $1::oid
            """;

    /** What has made the changes. */
    private enum Origin {
        STATEMENT,
        /** One with more writes to come, which a foreign key's action must wait for. */
        PART_OF_STATEMENT,
        CODE,
        /** One whose foreign keys the coordinator sees to. */
        STEPPED_WRITE
    }

    /** Applies on every worker what the transaction has changed since the last call. It is cheap if that is nothing. */
    public void apply(Transaction transaction) {
        apply(transaction, Origin.STATEMENT);
    }

    /** The same, with no foreign key in force. */
    public void applyQuietly(Transaction transaction) {
        apply(transaction, Origin.STEPPED_WRITE);
    }

    /** The same, for the checks and triggers of a distributed table that the statement goes on to write. */
    public void applyBefore(Transaction transaction, Relation target) {
        List<Row> changed = transaction
                .links()
                .call(Server.CATALOG, List.of(CHANGED_TABLES))
                .rows();
        if (changed.isEmpty()) {
            return;
        }
        Row stable = transaction
                .links()
                .query(Server.CATALOG, STABLE_CODE, Long.toString(target.root()))
                .getFirst();
        Reach reach = new RoutineFacts(transaction.links()).reach(stable.list(0), stable.list(1));
        if (changed.stream().anyMatch(table -> reach.roots().contains(table.number(1)))) {
            throw SqlError.unsupported(
                    "a policy or a STABLE function of \"" + target.name()
                            + "\" would see this statement's own change to a reference table",
                    "Write the reference table in a statement of its own.");
        }
        apply(transaction, Origin.PART_OF_STATEMENT);
    }

    /**
     * The same, for changes that users' code may have made in several statements, which PostgreSQL would check one by one.
     *
     * @param statement the one that ran the code; empty if it wrote the tables itself
     */
    public void applyAfter(Transaction transaction, String statement) {
        try {
            apply(transaction, statement.isEmpty() ? Origin.STATEMENT : Origin.CODE);
        } catch (SqlError e) {
            if (e.is(SqlState.FOREIGN_KEY_VIOLATION)
                    && !statement.isEmpty()
                    && handlesErrors(transaction.links(), statement)) {
                throw SqlError.unsupported(
                                "code cannot catch the violation of a distributed table's foreign key",
                                "Send the statement on the reference table by itself.")
                        .withDetail(e.fields().message());
            }
            throw e;
        }
    }

    private static boolean handlesErrors(Links links, String statement) {
        RoutineFacts facts = new RoutineFacts(links);
        return CodeText.layers(new Tokens(statement)).stream()
                .anyMatch(code -> facts.reachOfCalls(code.sql()).traits().contains(Reach.Trait.HANDLES_ERRORS));
    }

    private static void apply(Transaction transaction, Origin origin) {
        // A deferred trigger may still write a reference table.
        transaction.beforeCommit(
                "reference tables",
                () -> apply(
                        transaction,
                        List.of(Op.execute("SET CONSTRAINTS ALL IMMEDIATE"), CHANGED_TABLES),
                        Origin.STATEMENT));
        apply(transaction, List.of(CHANGED_TABLES), origin);
    }

    private static void apply(Transaction transaction, List<Op> findChanges, Origin origin) {
        List<Row> counts = transaction.links().call(Server.CATALOG, findChanges).rows();
        List<String> changed = counts.stream().map(row -> row.text(0)).toList();
        if (changed.isEmpty()) {
            return;
        }
        transaction.links().declare(Server.CATALOG, ServerEffects.WRITES);
        List<NetChange> changes = new Tables(transaction.links())
                .where("c.oid = ANY ($1)", Quote.array(changed)).stream()
                        .map(table -> new NetChange(transaction, table))
                        .toList();
        List<ReferringKeys> referrers =
                changes.stream().flatMap(change -> change.referrers().stream()).toList();
        if (origin == Origin.PART_OF_STATEMENT && referrers.stream().anyMatch(ReferringKeys::losesKeys)) {
            return;
        }
        // A worker may have joined while the statement waited for its table.
        transaction.links().cluster().refresh();
        lock(transaction.links(), changes);
        List<Integer> groups =
                changes.stream().flatMap(NetChange::locks).map(GroupLock::group).toList();
        List<Server> watched = referrers.stream().anyMatch(ReferringKeys::losesKeys)
                ? transaction.links().workers()
                : List.of();
        watched.forEach(worker -> transaction.links().later(worker, Op.prepared(Departures.WATCH)));
        changes.forEach(NetChange::lockEqualRows);
        referrers.forEach(ReferringKeys::lockRemoved);
        if (origin == Origin.CODE) {
            referrers.forEach(ReferringKeys::refuseIfKeysReturn);
        }
        boolean few = counts.stream().allMatch(row -> row.number(2) <= FEW_CHANGES);
        List<Server> quiet =
                origin == Origin.STEPPED_WRITE ? transaction.links().workers() : List.of();
        quiet.forEach(worker -> transaction.links().quieten(worker, true));
        changes.forEach(change -> change.apply(few));
        quiet.forEach(worker -> transaction.links().quieten(worker, false));
        if (Departures.since(transaction.links(), watched, groups)) {
            throw new SqlError(
                    SqlState.SERIALIZATION_FAILURE,
                    "a row that may refer to a changed key has moved to another worker");
        }
        transaction.links().asSystem(Server.CATALOG, "DELETE FROM " + OWN);
    }

    private static void lock(Links links, List<NetChange> changes) {
        String[] locks = changes.stream()
                .flatMap(NetChange::locks)
                .distinct()
                .sorted(Comparator.comparingInt(GroupLock::group))
                .map(GroupLock::sql)
                .toArray(String[]::new);
        if (locks.length > 0) {
            links.execute(Server.CATALOG, locks);
            links.workers().forEach(worker -> links.execute(worker, locks));
        }
    }
}
