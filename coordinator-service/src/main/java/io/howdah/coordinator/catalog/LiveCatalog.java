package io.howdah.coordinator.catalog;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.planner.Catalog;
import io.howdah.coordinator.routine.ReachFinder;
import io.howdah.coordinator.routine.SettingUse;
import io.howdah.coordinator.sql.AfterEvents;
import io.howdah.coordinator.sql.CycleMarks;
import io.howdah.coordinator.sql.ForeignTable;
import io.howdah.coordinator.sql.Query;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.sql.Routine;
import io.howdah.coordinator.sql.Routine.Reach;
import io.howdah.coordinator.sql.SqlWriter;
import io.howdah.coordinator.sql.Template;
import io.howdah.coordinator.sql.ValueType;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the planner's questions from the statement's own transaction, and leaves no trace in it. */
public final class LiveCatalog implements Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(LiveCatalog.class);
    private static final Pattern ESTIMATE = Pattern.compile("rows=([0-9]+) width=");

    /** The C functions of trusted extensions read no tables, but for tablefunc's. An aggregate is as volatile as its parts. */
    private static final String ROUTINE = """
            SELECT bool_or(p.prokind = 'a'), bool_or(p.proretset), max(part.provolatile::text),
                bool_and(coalesce(x.extname <> 'tablefunc' AND l.lanname = 'c', false)), bool_and(x.extname IN ('uuid-ossp', 'pgcrypto')),
                bool_and(EXISTS (SELECT FROM howdah.shard_local WHERE function = p.oid AND digest = howdah.body_digest(p.oid))),
                array_agg(DISTINCT p.oid) FILTER (WHERE p.oid >= 16384 AND (l.lanname <> 'c' OR p.prokind = 'a'))
            FROM pg_proc p
            JOIN pg_language l ON l.oid = p.prolang
            LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid AND p.pronamespace <> 'pg_catalog'::regnamespace
            JOIN pg_proc part ON part.oid IN (p.oid, a.aggtransfn, a.aggfinalfn)
            LEFT JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
            LEFT JOIN pg_extension x ON x.oid = d.refobjid
            WHERE p.proname = $2::name AND p.pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1::name)
            """;

    private final Transaction transaction;
    private final SchemaFacts known;
    private final SchemaFacts learned = new SchemaFacts();
    private final Function<Template.Parameter, String> sampleValues;
    private final Map<String, Optional<List<ValueType>>> types = new HashMap<>();
    private final Map<String, OptionalDouble> estimates = new HashMap<>();

    /** @param sampleValues parameters' values to estimate with */
    public LiveCatalog(Transaction transaction, SchemaFacts known, Function<Template.Parameter, String> sampleValues) {
        this.transaction = transaction;
        this.known = known;
        this.sampleValues = sampleValues;
    }

    public SchemaFacts learned() {
        return learned;
    }

    @Override
    public Relation relation(String schema, String name) {
        return remembered(
                Relation.class, () -> RelationReader.read(transaction, schema, name), "relation", schema, name);
    }

    @Override
    public String definition(Relation view) {
        // PostgreSQL prints a view's columns bare if it has one table, but a procedure's always with their alias.
        return remembered(
                String.class,
                () -> {
                    String text = lookUp("SELECT pg_get_viewdef($1::regclass)", view.sql())
                            .text(0)
                            .strip();
                    return Canonical.of(transaction, CycleMarks.readable(text.substring(0, text.length() - 1)));
                },
                "view",
                view.sql());
    }

    @Override
    public Routine routine(String schema, String name) {
        return remembered(Routine.class, () -> readRoutine(schema, name), "routine", schema, name);
    }

    private Routine readRoutine(String schema, String name) {
        Row row = lookUp(ROUTINE, schema.isEmpty() ? "pg_catalog" : schema, name);
        Routine.Kind kind =
                row.flag(0) ? Routine.Kind.AGGREGATE : row.flag(1) ? Routine.Kind.SET_RETURNING : Routine.Kind.SCALAR;
        String volatility = row.nullable(2);
        Reach reach;
        if (volatility == null) {
            // Without a schema it is a type in a column definition; with one, a temporary function.
            reach = schema.isEmpty() ? Reach.PURE : Reach.CATALOG_VOLATILE;
        } else if (schema.startsWith("pg_temp")) {
            reach = Reach.CATALOG_VOLATILE;
        } else if (row.flag(5)) {
            reach = shardLocal(name, row.list(6));
        } else if (volatility.equals("i")) {
            reach = suitsWorkers(row.list(6)) ? Reach.PURE : Reach.CATALOG;
        } else if (schema.isEmpty()) {
            reach = BuiltInFunctions.reach(name, volatility.equals("v"));
        } else if (volatility.equals("s")) {
            reach = row.flag(3) ? Reach.PURE : Reach.CATALOG;
        } else {
            reach = row.flag(3) && row.flag(4) ? Reach.VOLATILE : Reach.CATALOG_VOLATILE;
        }
        return new Routine(name, kind, reach);
    }

    private Reach shardLocal(String name, List<String> functions) {
        var reach = new ReachFinder(transaction, true).from(functions, List.of());
        reach.hazard().ifPresent(hazard -> {
            throw SqlError.unsupported("shard-local function \"" + name + "\" " + hazard, reach.remedy());
        });
        return Reach.SHARD_LOCAL;
    }

    /** IMMUTABLE is only a claim, and a worker would take its share of a table for the whole. */
    private boolean suitsWorkers(List<String> functions) {
        var reach = new ReachFinder(transaction, true).from(functions, List.of());
        return reach.hazard().isEmpty() && reach.settings().stream().allMatch(SettingUse.Read.class::isInstance);
    }

    @Override
    public boolean isImmutableOperator(String schema, String name) {
        String sql = """
                SELECT bool_and(f.provolatile = 'i' OR (f.provolatile = 's' AND l.lanname = 'c')),
                    array_agg(f.oid) FILTER (WHERE l.lanname NOT IN ('c', 'internal'))
                FROM pg_operator o JOIN pg_proc f ON f.oid = o.oprcode JOIN pg_language l ON l.oid = f.prolang
                WHERE o.oprname = $2::name AND o.oprnamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1::name)
                """;
        Supplier<Boolean> read = () -> {
            Row row = lookUp(sql, schema, name);
            return row.flag(0) && suitsWorkers(row.list(1));
        };
        return remembered(Boolean.class, read, "operator", schema, name);
    }

    @Override
    public boolean hasMutableCastTo(String type) {
        String sql = """
                SELECT format_type(c.casttarget, NULL), f.provolatile = 'i', f.oid
                FROM pg_cast c JOIN pg_proc f ON f.oid = c.castfunc JOIN pg_language l ON l.oid = f.prolang
                WHERE c.oid >= 16384 AND l.lanname NOT IN ('c', 'internal') AND NOT EXISTS (
                    SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e') AND f.provolatile = 'i')
                """;
        return remembered(
                        List.class,
                        () -> Canonical.lookUp(transaction, List.of(), sql).stream()
                                .filter(cast -> !cast.flag(1) || !suitsWorkers(List.of(cast.text(2))))
                                .map(cast -> cast.text(0))
                                .toList(),
                        "casts")
                .contains(type);
    }

    /** Whether users have written any function that can change something. */
    public boolean hasVolatileFunctions() {
        String sql = """
                SELECT EXISTS (
                    SELECT FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
                    WHERE p.oid >= 16384 AND p.provolatile = 'v' AND l.lanname <> 'c' AND p.prorettype <> 'trigger'::regtype
                      AND p.pronamespace <> 'howdah'::regnamespace)
                """;
        return remembered(Boolean.class, () -> lookUp(sql).flag(0), "volatile");
    }

    @Override
    public AfterEvents.Keys foreignKeys(long root) {
        return remembered(
                AfterEvents.Keys.class, () -> AfterEventReader.keys(transaction, root), "keys", Long.toString(root));
    }

    @Override
    public AfterEvents.Triggers triggers(long root) {
        return remembered(
                AfterEvents.Triggers.class,
                () -> AfterEventReader.triggers(transaction, root),
                "triggers",
                Long.toString(root));
    }

    @Override
    public AfterEvents.Tables usedByVolatile(Routine routine) {
        return remembered(
                AfterEvents.Tables.class,
                () -> AfterEventReader.usedByVolatile(transaction, routine),
                "used",
                routine.sql());
    }

    @Override
    public boolean hasUnvalidatedCheck(String domain) {
        String sql = """
                WITH RECURSIVE up (type) AS (
                    SELECT to_regtype($1)::oid UNION ALL SELECT typbasetype FROM up JOIN pg_type ON oid = type AND typtype = 'd')
                SELECT EXISTS (SELECT FROM up JOIN pg_constraint ON contypid = type WHERE NOT convalidated)
                """;
        return remembered(Boolean.class, () -> lookUp(sql, domain).flag(0), "unvalidated", domain);
    }

    @Override
    public ForeignTable foreignTable(Relation table) {
        return remembered(
                ForeignTable.class, () -> ForeignTableReader.read(transaction, table), "foreign", table.sql());
    }

    @Override
    public List<Integer> workers() {
        return transaction.plannedWorkers().stream().map(Server::id).toList();
    }

    @Override
    public Optional<List<ValueType>> types(Query query) {
        String columns =
                IntStream.range(0, query.width()).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));
        String view = "CREATE TEMPORARY VIEW howdah_shape(" + columns + ") AS "
                + SqlWriter.whole(query)
                        .render(parameter ->
                                "(howdah.parameter(" + parameter.number() + ", NULL::" + parameter.type() + "))");
        return types.computeIfAbsent(
                view,
                sql -> unlessRefused(() ->
                        Canonical.lookUp(transaction, List.of(view), RelationReader.ATTRIBUTES, "pg_temp.howdah_shape")
                                .stream()
                                .map(row -> RelationReader.attribute(row).type())
                                .toList()));
    }

    @Override
    public OptionalDouble rows(Query query, boolean onWorker) {
        Server server = onWorker ? transaction.workers().getFirst() : Server.CATALOG;
        return estimates.computeIfAbsent("EXPLAIN " + SqlWriter.whole(query).render(sampleValues), sql -> {
            Optional<String> plan = unlessRefused(() -> transaction.inspect(
                    server, () -> transaction.query(server, sql).getFirst().text(0)));
            Matcher estimate = ESTIMATE.matcher(plan.orElse(""));
            return estimate.find() ? OptionalDouble.of(Double.parseDouble(estimate.group(1))) : OptionalDouble.empty();
        });
    }

    /** The planner has a way to go on without an answer. If the fault is the statement's, running it will tell. */
    private <T> Optional<T> unlessRefused(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (SqlError e) {
            transaction.cancellation().check();
            if (e.sqlState().matches("(08|40|53|55|57).*")
                    && e.failure().getNode().equals("catalog")) {
                throw e;
            }
            LOG.debug("PostgreSQL refused a question of the planner's", e);
            return Optional.empty();
        }
    }

    private Row lookUp(String sql, String... parameters) {
        return Canonical.lookUp(transaction, List.of(), sql, parameters).getFirst();
    }

    private <T> T remembered(Class<T> type, Supplier<T> read, String... question) {
        String key = String.join("\0", question);
        Object answer = known.answers.getOrDefault(key, learned.answers.get(key));
        if (answer == null) {
            answer = read.get();
            learned.answers.put(key, answer);
        }
        return type.cast(answer);
    }
}
