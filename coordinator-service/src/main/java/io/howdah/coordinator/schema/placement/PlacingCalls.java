package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.ddl.CodeWatch;
import io.howdah.coordinator.schema.ddl.Reconciler;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import java.util.List;
import java.util.OptionalInt;

/**
 * A SELECT that calls {@code create_distributed_table} or its kin. It runs on the catalog, where those functions only
 * take down their arguments; then each call is carried out in turn.
 */
public final class PlacingCalls {

    private static final String REQUESTS = """
            SELECT ARRAY(SELECT jsonb_array_elements_text(request))
            FROM jsonb_array_elements(current_setting('howdah.requests')::jsonb) request
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tables tables;

    public PlacingCalls(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.tables = new Tables(transaction.links());
    }

    public Result run(Tokens query, TypedValues parameters, CodeWatch userCode) {

        CodeWatch.Watch watch = userCode.watch(transaction);
        Answer reply;
        try {
            reply = links.call(
                    Server.CATALOG,
                    List.of(
                            Op.execute("SET LOCAL howdah.requests = '[]'"),
                            Op.query(parameters.forCatalog(qualified(query)))));
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
        List<Row> requests = links.fixedQuery(Server.CATALOG, REQUESTS);
        links.execute(Server.CATALOG, "SET LOCAL howdah.requests = ''");
        watch.finish();
        requests.forEach(request -> carryOut(request.list(0)));
        return ResultTypes.result(links, reply);
    }

    public static String qualified(Tokens query) {
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < query.size(); i++) {
            if (Classifier.isPlacingCall(query, i) && !query.is(i - 1, ".")) {
                sql.append(query.sql(), copied, query.start(i)).append(" howdah.");
                copied = query.start(i);
            }
        }
        return sql.append(query.sql().substring(copied)).toString();
    }

    private void carryOut(List<String> request) {
        links.characteristics().requireWritable(request.getFirst() + "()");
        long target = Long.parseLong(request.get(1));
        Placer placer = new Placer(transaction);
        switch (request.getFirst()) {
            case "create_distributed_table" -> {
                OptionalInt shardCount = request.get(4).isEmpty()
                        ? OptionalInt.empty()
                        : OptionalInt.of(Integer.parseInt(request.get(4)));
                placer.distribute(
                        tables.require(target), new Distribution.ByKey(request.get(2), request.get(3), shardCount));
            }
            case "create_reference_table" -> placer.distribute(tables.require(target), new Distribution.Replicated());
            case "undistribute_table" -> placer.undistribute(tables.require(target));
            default -> declareShardLocal(request.get(1));
        }
    }

    private void declareShardLocal(String function) {
        // Such a function runs where no guard can stop all that it might do.
        if (links.session().isRoleLogin()) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE,
                    "only the admin or the query token may declare a function shard-local");
        }
        String owned = """
                SELECT FROM pg_proc WHERE oid = $1 AND pg_has_role(proowner, 'USAGE') AND pronamespace <> pg_my_temp_schema()
                """;
        if (links.query(Server.CATALOG, owned, function).isEmpty()) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE, "only a permanent function of your own can be declared");
        }
        transaction.schema().change();

        links.asSystem(Server.CATALOG, """
                INSERT INTO howdah.shard_local VALUES ($1::oid, howdah.body_digest($1::oid))
                ON CONFLICT (function) DO UPDATE SET digest = excluded.digest
                """, function);
        Reach reach = new RoutineFacts(links).reachOfDeclared();
        String reached = Quote.array(
                reach.tables().keySet().stream().map(String::valueOf).toList());
        new Reconciler(transaction)
                .reconcile(tables.where(
                        "p.kind = 'hashed' AND ($1 OR ARRAY[c.oid, p.root] && $2)",
                        Boolean.toString(reach.dynamic()),
                        reached));
    }
}
