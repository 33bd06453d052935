package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Columns;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Relation;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores one row under ON CONFLICT. It first reserves the row's claim in each global arbiter. If another row has one, the insert
 * goes to that row's worker, where PostgreSQL meets the conflict by itself.
 */
final class Speculation {
    private static final JsonMapper JSON = new JsonMapper();

    /** Each try means that another transaction has changed the conflicting row. */
    private static final int MOST_TRIES = 1000;

    private final SessionTriggers session;
    private final TableTriggers target;
    private final BiFunction<TableTriggers, GlobalIndex, Claims> claimsOf;
    private final Access access;

    Speculation(SessionTriggers session, SteppedWrite write, BiFunction<TableTriggers, GlobalIndex, Claims> claimsOf) {
        this.session = session;
        this.target = session.table(write.table().sql());
        this.claimsOf = claimsOf;
        this.access = write.table().access();
    }

    /** As {@link TriggerQueue#speculate}. */
    @Nullable
    Server run(String arbiter, boolean updates, String row, Server owner, Predicate<Server> store) {
        TableTriggers table = target.partitionFor(row, session);
        Map<Claims, List<@Nullable String>> wanted = new LinkedHashMap<>();
        if (table != null) {
            for (GlobalIndex index : table.indexes()) {
                if (!index.deferrable()
                        && (arbiter.isBlank() || !Collections.disjoint(index.lineage(), arbiters(arbiter)))) {
                    Claims claims = claimsOf.apply(table, index);
                    List<@Nullable String> claim = claims.of(Collections.singletonList(table.from(target, row)))
                            .getFirst();
                    if (claim != null) {
                        wanted.put(claims, claim);
                    }
                }
            }
        }
        Server worker = reserve(wanted, updates, owner);
        if (worker == null) {
            checkConstraints(row, owner);
        }
        boolean conflicts = worker != null && !store.test(worker);
        wanted.keySet().forEach(Claims::releaseReserved);
        return conflicts ? worker : null;
    }

    /** Returns the worker to run the insert on, or null if there is nothing to do. */
    private @Nullable Server reserve(Map<Claims, List<@Nullable String>> wanted, boolean updates, Server owner) {
        for (var each : wanted.entrySet()) {
            Claims claims = each.getKey();
            for (int tries = 0; !claims.reserve(each.getValue()); tries++) {
                Server holder = updates ? claims.lockHolder(each.getValue(), owner) : null;
                if (holder != null || !updates) {
                    return holder;
                }
                if (tries == MOST_TRIES) {
                    throw new SqlError(
                            SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update");
                }
            }
        }
        return owner;
    }

    /** PostgreSQL checks even a row that it then skips. */
    private void checkConstraints(String row, Server owner) {
        Links links = session.transaction().links();
        TableTriggers.Shape shape = target.shape();
        List<String> stored = shape.columns().stream()
                .filter(column ->
                        shape.generated().get(shape.columns().indexOf(column)).isEmpty())
                .toList();
        String insert = new Columns(shape.columns(), stored).insert(shape.sql(), "(r)") + " FROM (SELECT $1::"
                + shape.sql() + " AS r) s ON CONFLICT DO NOTHING";
        boolean ownPolicies = access.filtersRole()
                && access.rights().isEmpty()
                && access.granted().contains(Relation.Operation.INSERT);
        links.declare(owner, ServerEffects.READS.running(ServerEffects.Code.ASKS_TIME));
        try {
            links.inspect(owner, () -> {
                links.quieten(owner, true);
                return links.as(ownPolicies ? "" : shape.owner(), () -> links.query(owner, insert, row));
            });
        } catch (SqlError e) {
            // These come after the checks, from indexes that may not be arbiters.
            if (!e.is(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE) && !e.is(SqlState.SERIALIZATION_FAILURE)) {
                throw e;
            }
        }
    }

    /** The names of the indexes that PostgreSQL infers. */
    private List<String> arbiters(String arbiter) {
        String explain = "EXPLAIN (FORMAT JSON) INSERT INTO %s SELECT WHERE false ON CONFLICT %s DO NOTHING"
                .formatted(target.shape().sql(), arbiter);
        return session.memo().get("arbiters", explain, () -> {
            Links links = session.transaction().links();
            String plan = links.as(
                            target.shape().owner(),
                            () -> links.query(links.workers().getFirst(), explain))
                    .getFirst()
                    .text(0);
            return JSON.readTree(plan)
                    .at("/0/Plan/Conflict Arbiter Indexes")
                    .valueStream()
                    .map(JsonNode::asString)
                    .toList();
        });
    }
}
