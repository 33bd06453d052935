package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.ddl.CodeWatch;
import io.howdah.coordinator.schema.ddl.Reconciler;
import io.howdah.coordinator.schema.ddl.ViewPlacer;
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

    /** The caller's own transaction must hold nothing that the job would wait for, or that a failure should undo. */
    private static final String WORTH_A_JOB = """
        SELECT FROM pg_catalog.pg_class c
        WHERE oid = $1::oid AND pg_catalog.pg_has_role(relowner, 'USAGE') AND pg_catalog.pg_current_xact_id_if_assigned() IS NULL
          AND NOT EXISTS (SELECT FROM howdah.locked_relation JOIN pg_catalog.pg_class held ON held.oid = relation
                          WHERE held.relkind IN ('r', 'p') AND held.relnamespace::pg_catalog.regnamespace::text NOT IN ('pg_catalog', 'howdah'))
        """;

    /** A smaller table is locked for less time than a job takes to start. */
    private static final String IS_LARGE = """
        SELECT pg_catalog.sum(pg_catalog.pg_relation_size(member)) > 4000000
        FROM (SELECT $1::oid::pg_catalog.regclass UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::oid)) tree (member)
        """;

    private final Transaction transaction;
    private final OnlinePlacing online;
    private final Links links;
    private final Tables tables;

    public PlacingCalls(Transaction transaction, OnlinePlacing online) {
        this.online = online;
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
        requests.forEach(request -> carryOut(request.list(0), requests.size() == 1));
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

    private void carryOut(List<String> request, boolean alone) {
        links.characteristics().requireWritable(request.getFirst() + "()");
        long target = Long.parseLong(request.get(1));
        switch (request.getFirst()) {
            case "create_distributed_table" -> {
                OptionalInt shardCount = request.get(4).isEmpty()
                        ? OptionalInt.empty()
                        : OptionalInt.of(Integer.parseInt(request.get(4)));
                distribute(
                        tables.require(target),
                        new Distribution.ByKey(request.get(2), request.get(3), shardCount),
                        alone);
            }
            case "create_reference_table" -> distribute(tables.require(target), new Distribution.Replicated(), alone);
            case "undistribute_table" -> undistribute(tables.require(target));
            default -> declareShardLocal(request.get(1));
        }
    }

    private void distribute(Table table, Distribution distribution, boolean alone) {
        if (table.isMaterializedView()) {
            new ViewPlacer(transaction).distribute(table, distribution);
        } else if (!(alone && isWorthAJob(table) && online.tryPlace(links, table, wanted(distribution)))) {
            new Placer(transaction).distribute(table, distribution);
        }
    }

    private void undistribute(Table table) {
        if (table.isMaterializedView()) {
            new ViewPlacer(transaction).undistribute(table);
        } else {
            new Placer(transaction).undistribute(table);
        }
    }

    private boolean isWorthAJob(Table table) {
        return transaction.isSingle()
                && !links.characteristics().isolation().keepsSnapshot()
                && table.isTable()
                && table.isLocal()
                && !table.temporary()
                && !table.partition()
                && !links.query(Server.CATALOG, WORTH_A_JOB, table.id()).isEmpty()
                && links.inspect(() -> links.query(Server.CATALOG, IS_LARGE, table.id())
                        .getFirst()
                        .flag(0));
    }

    /** The job has neither this session's search path nor its settings. */
    private Redistribution.Wanted wanted(Distribution distribution) {
        if (!(distribution instanceof Distribution.ByKey(String column, String colocateWith, OptionalInt shardCount))) {
            return new Redistribution.Wanted(Redistribution.Kind.REFERENCE, null, null, null, false);
        }
        if (Distribution.ByKey.namesTable(colocateWith)) {
            String other = tables.requireStorage(colocateWith).name();
            // The job would not check the caller's rights on it.
            links.inspect(
                    () -> links.call(Server.CATALOG, List.of(Op.execute("LOCK " + other + " IN ACCESS SHARE MODE"))));
            return new Redistribution.Wanted(
                    Redistribution.Kind.HASHED,
                    column,
                    shardCount.isPresent() ? shardCount.getAsInt() : null,
                    other,
                    false);
        }
        int shards = shardCount.orElseGet(() -> links.session().number(HowdahSetting.SHARD_COUNT));
        return new Redistribution.Wanted(Redistribution.Kind.HASHED, column, shards, colocateWith, false);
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
