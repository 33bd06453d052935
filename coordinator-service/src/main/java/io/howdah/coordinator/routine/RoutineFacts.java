package io.howdah.coordinator.routine;

import com.google.common.collect.Maps;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Routine;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one answer to "what can this code reach?", for functions, operators, casts, triggers, policies and checks. It asks
 * the catalog in the caller's transaction, and remembers nothing beyond its own life.
 */
public final class RoutineFacts {
    /** For a row of {@code pg_depend}, the function that it leads to, if any. */
    public static final String FUNCTION_USED = ReachFinder.FUNCTION_USED;

    /** The C functions of trusted extensions read no tables, but for tablefunc's. An aggregate is as volatile as its parts. */
    private static final String ROUTINE = """
            SELECT bool_or(p.prokind = 'a'), bool_or(p.proretset), max(part.provolatile::text),
                bool_and(coalesce(x.extname <> 'tablefunc' AND l.lanname = 'c', false)), bool_and(x.extname IN ('uuid-ossp', 'pgcrypto')),
                bool_and(EXISTS (SELECT FROM howdah.shard_local WHERE function = p.oid AND digest = howdah.body_digest(p.oid))),
                array_agg(DISTINCT p.oid) FILTER (WHERE p.oid >= 16384 AND (l.lanname <> 'c' OR p.prokind = 'a')),
                bool_or(l.lanname IN ('sql', 'plpgsql')), bool_or(p.oid < 16384 OR l.lanname = 'c')
            FROM pg_proc p
            JOIN pg_language l ON l.oid = p.prolang
            LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid AND p.pronamespace <> 'pg_catalog'::regnamespace
            JOIN pg_proc part ON part.oid IN (p.oid, a.aggtransfn, a.aggfinalfn)
            LEFT JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
            LEFT JOIN pg_extension x ON x.oid = d.refobjid
            WHERE p.proname = $2::name AND p.pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1::name)
            """;

    private static final String OPERATOR = """
                SELECT bool_and(f.provolatile = 'i' OR (f.provolatile = 's' AND l.lanname = 'c')),
                    array_agg(f.oid) FILTER (WHERE l.lanname NOT IN ('c', 'internal'))
                FROM pg_operator o JOIN pg_proc f ON f.oid = o.oprcode JOIN pg_language l ON l.oid = f.prolang
                WHERE o.oprname = $2::name AND o.oprnamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1::name)
                """;
    private static final String LONE_OPERATOR = """
            WITH named AS (SELECT oprcode FROM pg_operator
                           WHERE oprname = $2::name AND oprnamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1::name))
            SELECT nspname, proname, format('%I.%I', nspname, proname)
            FROM named JOIN pg_proc f ON f.oid = oprcode JOIN pg_namespace n ON n.oid = pronamespace
            WHERE (SELECT count(*) FROM named) = 1 AND provariadic = 0
              AND (SELECT count(*) FROM pg_proc WHERE (proname, pronamespace) = (f.proname, f.pronamespace)) = 1
            """;
    private static final String CASTS = """
                SELECT format_type(c.casttarget, NULL), f.provolatile = 'i', f.oid
                FROM pg_cast c JOIN pg_proc f ON f.oid = c.castfunc JOIN pg_language l ON l.oid = f.prolang
                WHERE c.oid >= 16384 AND l.lanname NOT IN ('c', 'internal') AND NOT EXISTS (
                    SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e') AND f.provolatile = 'i')
                """;
    private static final String ANY_VOLATILE = """
                SELECT EXISTS (
                    SELECT FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
                    WHERE p.oid >= 16384 AND p.provolatile = 'v' AND l.lanname <> 'c' AND p.prorettype <> 'trigger'::regtype
                      AND p.pronamespace <> 'howdah'::regnamespace)
                """;

    /** A policy's subquery may read another table, whose policies then run too. */
    private static final String USED_BY_POLICIES = """
            WITH RECURSIVE used (refclassid, refobjid) AS (
                SELECT 'pg_class'::regclass::oid, $1::oid
                UNION
                SELECT d.refclassid, d.refobjid FROM used JOIN pg_policy p ON polrelid = used.refobjid
                JOIN pg_depend d ON (d.classid, d.objid) = (p.tableoid, p.oid)
                WHERE used.refclassid = 'pg_class'::regclass AND NOT starts_with(polname, 'howdah_'))
            SELECT array_remove(array_agg(%s), NULL) FROM used
            """.formatted(FUNCTION_USED);

    /** Whether dynamic SQL could meet a distributed table or a placed view, or one of these tables has stepped triggers or distributed children. */
    private static final String CONCERNS_WORKERS = """
            SELECT $1::boolean AND EXISTS (
                SELECT FROM howdah.placement WHERE kind <> 'reference' UNION ALL SELECT FROM howdah.placed_view) OR EXISTS (
                SELECT FROM pg_catalog.pg_constraint JOIN howdah.placement ON relation = conrelid
                WHERE confrelid = ANY ($2::oid[]) AND colocation_group IS NOT NULL)
                OR EXISTS (SELECT FROM howdah.stepped_write WHERE relation = ANY ($2::oid[]))
            """;

    private static final String ONLY_ON_CATALOG = """
            SELECT EXISTS (
                SELECT FROM pg_catalog.pg_class c LEFT JOIN howdah.placement ON relation = c.oid
                WHERE c.oid = ANY ($1::oid[]) AND c.oid >= 16384 AND relkind <> 'v'
                  AND (kind IS NULL OR kind = 'reference' AND c.oid = ANY ($2::oid[])))
            """;

    private static final String VOLATILE = """
            SELECT array_agg(p.oid) FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
            WHERE proname = $2::name AND nspname = $1::name AND provolatile = 'v'
            """;

    /** It reads expressions as they are stored, since printing one locks its table. */
    private static final String CLOCK_USE = """
            WITH clock (node, word) AS (
                VALUES (%s, '[[:<:]]%s[[:>:]]')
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
            """.formatted(ClockNames.IN_STORED_TREE, ClockNames.ANY);

    private final Links links;
    private final ReachFinder finder;

    /**
     * What the functions of one name have in common.
     *
     * @param volatility the highest, as in {@code pg_proc}; null if there is no such function
     * @param written the OIDs of those that users wrote
     * @param steppable whether any is in SQL or PL/pgSQL
     * @param hasOthers whether any is not among {@code written}
     */
    private record Overloads(
            boolean aggregate,
            boolean returnsSet,
            @Nullable String volatility,
            boolean readsNoTables,
            boolean onlyRandom,
            boolean shardLocal,
            List<String> written,
            boolean steppable,
            boolean hasOthers) {}

    public RoutineFacts(Links links) {
        this.links = links;
        this.finder = new ReachFinder(links);
    }

    /** Of the functions and relations with these OIDs. */
    public Reach reach(List<String> functions, List<String> relations) {
        return finder.from(functions, relations, false);
    }

    /** The same, without the tables that are reached through a function which was declared shard-local. */
    public Reach reachOnWorker(List<String> functions, List<String> relations) {
        return finder.from(functions, relations, true);
    }

    /** Like {@link #reachOnWorker}, for some code, and without the tables that it names itself. */
    public Reach reachOfCalls(String code) {
        return finder.fromCallsIn(code);
    }

    /** Of the shard-local functions that a statement can call. Those for triggers are known by running in one. */
    public Reach reachOfDeclared() {
        String sql = """
                SELECT array_agg(oid) FROM howdah.shard_local JOIN pg_catalog.pg_proc ON oid = function
                WHERE prorettype <> 'trigger'::regtype
                """;
        return reach(links.query(Server.CATALOG, sql).getFirst().list(0), List.of());
    }

    /** Where the functions of this name may run. Without a schema, they are built in. */
    public Routine routine(String schema, String name) {
        Overloads all = NeutralQuery.lookUp(
                        links, Overloads.class, ROUTINE, schema.isEmpty() ? "pg_catalog" : schema, name)
                .getFirst();
        Routine.Kind kind = all.aggregate
                ? Routine.Kind.AGGREGATE
                : all.returnsSet ? Routine.Kind.SET_RETURNING : Routine.Kind.SCALAR;
        boolean stepped = all.steppable
                && !all.aggregate
                && !all.written.isEmpty()
                && needsCluster(reach(all.written, List.of()));
        Routine.Place place = place(schema, name, all);
        return new Routine(name, kind, stepped && place == Routine.Place.PURE ? Routine.Place.CATALOG : place, stepped);
    }

    /** Whether the current role can call the functions of this name, and each {@link Reach#needsOnlySettings}. */
    public boolean needsOnlySettings(Routine routine) {
        Tokens name = new Tokens(routine.sql());
        if (name.size() < 3 || name.name(0).startsWith("pg_temp")) {
            return false;
        }
        Overloads all = NeutralQuery.lookUp(links, Overloads.class, ROUTINE, name.name(0), name.name(2))
                .getFirst();
        return all.steppable
                && !all.aggregate
                && !all.hasOthers
                && reach(all.written, List.of()).needsOnlySettings()
                && NeutralQuery.row(links, "SELECT has_schema_privilege($1::text, 'USAGE')", name.name(0))
                        .flag(0);
    }

    public Reach reachOfCode(String code) {
        return finder.fromCode(code);
    }

    /** Whether code uses a local table or a sequence, or writes a reference table. A worker refuses those when it meets them. */
    public boolean needsCatalogRows(Reach reach) {
        return reach.traits().contains(Reach.Trait.DRAWS)
                || (!reach.roots().isEmpty()
                        && links.query(Server.CATALOG, ONLY_ON_CATALOG, array(reach.roots()), array(reach.written()))
                                .getFirst()
                                .flag(0));
    }

    private static String array(Set<Long> oids) {
        return Quote.array(oids.stream().map(String::valueOf).toList());
    }

    /** Whether code may do something that is wrong, or refused, if the catalog runs it alone. */
    public boolean needsCluster(Reach reach) {
        if (!reach.tables().isEmpty()
                || reach.traits().contains(Reach.Trait.DEFINES)
                || reach.traits().contains(Reach.Trait.ENDS_TRANSACTION)
                || reach.traits().contains(Reach.Trait.READS_DEPTH)) {
            return true;
        }
        boolean anyTable = reach.dynamic() || reach.traits().contains(Reach.Trait.TAKES_CURSOR);
        return (anyTable || !reach.written().isEmpty())
                && links.query(Server.CATALOG, CONCERNS_WORKERS, Boolean.toString(anyTable), array(reach.written()))
                        .getFirst()
                        .flag(0);
    }

    private Routine.Place place(String schema, String name, Overloads all) {
        String volatility = all.volatility;
        if (volatility == null || schema.startsWith("pg_temp")) {
            // Without a schema it is a type in a column definition; with one, a temporary function.
            return schema.isEmpty() ? Routine.Place.PURE : Routine.Place.CATALOG_VOLATILE;
        }
        if (schema.equals("howdah") && name.equals("next_identity")) {
            return Routine.Place.SEQUENCE;
        }
        if (all.shardLocal) {
            Reach reach = reachOnWorker(all.written, List.of());
            reach.hazard().ifPresent(hazard -> {
                throw SqlError.unsupported("shard-local function \"" + name + "\" " + hazard, reach.remedy());
            });
            return Routine.Place.SHARD_LOCAL;
        }
        if (!volatility.equals("v") && mayChangeSomething(all.written)) {
            return Routine.Place.CATALOG_VOLATILE;
        }
        if (volatility.equals("i")) {
            return suitsWorkers(all.written) ? Routine.Place.PURE : Routine.Place.CATALOG;
        }
        if (all.steppable
                && !all.aggregate
                && !all.hasOthers
                && reach(all.written, List.of()).needsOnlyArguments()) {
            return volatility.equals("v") ? Routine.Place.VOLATILE : Routine.Place.PURE;
        }
        if (schema.isEmpty()) {
            return BuiltInFunctions.reach(name, volatility.equals("v"));
        }
        if (volatility.equals("s")) {
            return all.readsNoTables ? Routine.Place.PURE : Routine.Place.CATALOG;
        }
        return all.readsNoTables && all.onlyRandom ? Routine.Place.VOLATILE : Routine.Place.CATALOG_VOLATILE;
    }

    /** Any function can call a VOLATILE one, or {@code set_config}. */
    private boolean mayChangeSomething(List<String> functions) {
        Reach reach = functions.isEmpty() ? Reach.NOTHING : reach(functions, List.of());
        return !reach.written().isEmpty()
                || reach.traits().contains(Reach.Trait.DRAWS)
                || reach.settings().stream().anyMatch(SettingUse.Assignment.class::isInstance);
    }

    /** IMMUTABLE is only a claim, and a worker would take its share of a table for the whole. */
    private boolean suitsWorkers(List<String> functions) {
        Reach reach = reachOnWorker(functions, List.of());
        return reach.hazard().isEmpty() && reach.settings().stream().allMatch(SettingUse.Read.class::isInstance);
    }

    public boolean isImmutableOperator(String schema, String name) {
        Row row = NeutralQuery.row(links, OPERATOR, schema, name);
        return row.flag(0) && suitsWorkers(row.list(1));
    }

    public Optional<Routine> steppedOperator(String schema, String name) {
        record Named(String schema, String name, String sql) {}
        return NeutralQuery.lookUp(links, Named.class, LONE_OPERATOR, schema, name).stream()
                .findFirst()
                .flatMap(function -> Optional.of(routine(function.schema, function.name))
                        .filter(Routine::stepped)
                        .map(routine -> new Routine(function.sql, routine.kind(), routine.reach(), true)));
    }

    /** The types to which users have defined a cast that a worker cannot run. */
    public List<String> mutableCasts() {
        record Cast(String target, boolean immutable, String function) {}
        return NeutralQuery.lookUp(links, Cast.class, CASTS).stream()
                .filter(cast -> !cast.immutable || !suitsWorkers(List.of(cast.function)))
                .map(Cast::target)
                .toList();
    }

    /** Whether users have written any function that can change something. */
    public boolean hasVolatileFunctions() {
        return NeutralQuery.row(links, ANY_VOLATILE).flag(0);
    }

    /** Whether a table's policies and checks may ask the time. Telling it to a worker costs a call to the catalog. */
    public Relation.ClockUse clockUse(String table) {
        return NeutralQuery.after(links, List.of(), CLOCK_USE, table).stream()
                .map(row -> Relation.ClockUse.valueOf(row.text(0)))
                .findFirst()
                .orElse(Relation.ClockUse.NONE);
    }

    public boolean policiesWrite(String table) {
        Row used = links.query(Server.CATALOG, USED_BY_POLICIES, table).getFirst();
        return !used.list(0).isEmpty()
                && !reach(used.list(0), List.of()).written().isEmpty();
    }

    public AfterEvents.Triggers triggers(long root) {
        List<StoredTrigger> triggers = StoredTrigger.under(links, root);
        Function<Predicate<StoredTrigger>, AfterEvents.Tables> usedBy = which -> tables(triggers.stream()
                .filter(which)
                .map(StoredTrigger::function)
                .distinct()
                .toList());
        return new AfterEvents.Triggers(
                Maps.toMap(
                        List.of(Operation.INSERT, Operation.DELETE, Operation.UPDATE),
                        operation -> usedBy.apply(trigger ->
                                trigger.isAfter() && !trigger.initiallyDeferred() && trigger.firesOn(operation))),
                usedBy.apply(trigger -> true));
    }

    public AfterEvents.Tables usedByVolatile(Routine routine) {
        Tokens name = new Tokens(routine.sql());
        return name.size() < 3
                ? AfterEvents.Tables.NONE
                : tables(NeutralQuery.row(links, VOLATILE, name.name(0), name.name(2))
                        .list(0));
    }

    private AfterEvents.Tables tables(List<String> functions) {
        Reach reach = reach(functions, List.of());
        return new AfterEvents.Tables(
                reach.roots(),
                reach.written(),
                reach.dynamic(),
                reach.traits().contains(Reach.Trait.READS_DRAWN_VALUE));
    }
}
