package io.howdah.coordinator.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach.Trait;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.statement.ClockNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out a {@link Reach}, through functions, operators, casts and views. PostgreSQL records what a view or an
 * SQL-standard body uses. For other bodies, each name counts as all that it could stand for.
 */
final class ReachFinder {
    /** For a row of {@code pg_depend}, the function that it leads to, if any. */
    static final String FUNCTION_USED = """
            CASE refclassid WHEN 'pg_proc'::regclass THEN refobjid
                WHEN 'pg_operator'::regclass THEN (SELECT oprcode::oid FROM pg_operator WHERE oid = refobjid) END""";

    private static final String FUNCTION = """
            WITH used AS (SELECT * FROM pg_depend WHERE (classid, objid) = ('pg_proc'::regclass, $1))
            SELECT lanname, CASE WHEN prosqlbody IS NULL THEN prosrc
                    WHEN prosqlbody::text ~ $2 OR prosqlbody::text !~ ':relid [1-9]' THEN pg_get_function_sqlbody(p.oid) ELSE '' END,
                p.oid IN (SELECT function FROM howdah.shard_local),
                array_remove(ARRAY(SELECT %s FROM used), NULL),
                ARRAY(SELECT refobjid FROM used WHERE refclassid = 'pg_class'::regclass), prosqlbody::text ~ ':commandType [2-5] ',
                provolatile = 'i' OR lanname IN ('sql', 'plpgsql') AND concat(proargdefaults) !~ 'FUNC'
            FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid = $1 AND pronamespace <> 'howdah'::regnamespace
            """.formatted(FUNCTION_USED);

    /** PostgreSQL records no use of its own functions. Printing a body locks its tables, so few are printed. */
    private static final String CALLS_ANY = "SELECT ':funcid (' || string_agg(oid::text, '|') || ') ' FROM pg_proc"
            + " WHERE oid < 16384 AND (proname ~ $1 OR proname IN ('current_setting', 'set_config'))";

    private static final String RELATION = """
            WITH rule AS (SELECT oid, ev_action FROM pg_rewrite WHERE ev_class = $1 AND (SELECT relkind FROM pg_class WHERE oid = $1) = 'v'),
                used AS (SELECT refclassid, refobjid FROM rule JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, rule.oid))
            SELECT (SELECT relname FROM pg_class WHERE oid = $1 AND (
                    EXISTS (SELECT FROM howdah.placed_table WHERE relation = $1 AND kind <> 'reference')
                    OR EXISTS (SELECT FROM howdah.placed_view WHERE view = $1))),
                array_remove(ARRAY(SELECT %s FROM used), NULL),
                ARRAY(SELECT refobjid FROM used WHERE refclassid = 'pg_class'::regclass),
                coalesce(pg_partition_root($1)::oid, $1),
                EXISTS (SELECT FROM rule WHERE ev_action::text ~ %s)
            """.formatted(FUNCTION_USED, ClockNames.IN_STORED_TREE);

    private static final String NAMED = """
            WITH space AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_(?!temp).*|information_schema|howdah)$'),
                type AS (SELECT oid FROM pg_type WHERE typname = ANY ($4::name[]) AND typnamespace IN (TABLE space))
            SELECT ARRAY(
                    SELECT oid FROM pg_proc WHERE pronamespace IN (TABLE space) AND proname = ANY ($1::name[] || $4::name[])
                      AND (proname = ANY ($1::name[]) OR pronargs = 1 AND (SELECT typtype FROM pg_type WHERE oid = proargtypes[0]) = 'c')
                    UNION SELECT oprcode::oid FROM pg_operator JOIN pg_proc f ON f.oid = oprcode
                    WHERE oprname = ANY ($3::name[]) AND oprnamespace IN (TABLE space) AND prolang NOT IN (12, 13)
                      AND (oprname NOT IN (SELECT oprname FROM pg_operator WHERE oid < 16384)
                           OR oprleft IN (TABLE type) OR oprright IN (TABLE type) OR greatest(oprleft, oprright) < 16384
                           OR EXISTS (SELECT FROM pg_attribute WHERE atttypid IN (oprleft, oprright) AND attname = ANY ($4::name[])))
                    UNION SELECT castfunc FROM pg_cast WHERE castsource IN (TABLE type) OR casttarget IN (TABLE type)
                    UNION SELECT refobjid FROM pg_constraint c JOIN pg_depend ON (classid, objid) = (c.tableoid, c.oid)
                    WHERE contypid IN (TABLE type) AND refclassid = 'pg_proc'::regclass),
                ARRAY(SELECT oid FROM pg_class WHERE relname = ANY ($2::name[]) AND relnamespace IN (TABLE space)),
                ARRAY(SELECT oid FROM pg_class WHERE relname = ANY ($5::name[]) AND relnamespace IN (TABLE space)),
                EXISTS (SELECT FROM pg_class WHERE relname = ANY ($2::name[] || $5::name[])),
                ARRAY(SELECT concat(provolatile, proname) FROM pg_proc WHERE proname = ANY ($1::name[]) AND oid < 16384 AND provolatile <> 'i')
            """;

    private static final String SETTERS = """
            SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) FROM pg_proc
            WHERE oid >= 16384 AND pronamespace <> 'howdah'::regnamespace
              AND (prosrc ILIKE '%set_config%' OR prosqlbody::text LIKE '%:funcid 2078 %')
            """;

    private enum Use {
        CALL,
        READ,
        WRITE
    }

    private record Node(Use use, String oid) {}

    /** What one function or relation does itself, and what it uses. */
    private record Facts(Reach own, List<Node> uses, boolean declared) {}

    private record Visit(Node node, boolean vouchedFor) {}

    private final Links links;
    private final Map<Node, Facts> known = new HashMap<>();
    private @Nullable String worthPrinting;

    /**
     * @param declared whether it was declared shard-local
     * @param writes whether its SQL-standard body changes rows
     * @param showsAll whether its body is all that could differ between servers
     */
    private record StoredFunction(
            String language,
            String body,
            boolean declared,
            List<String> functions,
            List<String> relations,
            boolean writes,
            boolean showsAll) {}

    /** @param sharded its name, if it is distributed */
    private record StoredRelation(
            @Nullable String sharded, List<String> functions, List<String> relations, long root, boolean asksTime) {}

    /** @param builtIn the functions of PostgreSQL's that are not immutable, each after the letter of its volatility */
    private record Named(
            List<String> functions,
            List<String> read,
            List<String> written,
            boolean anyRelation,
            List<String> builtIn) {}

    ReachFinder(Links links) {
        this.links = links;
    }

    /** @param trustDeclared whether to leave out the tables that are reached through a shard-local function */
    Reach from(List<String> functions, List<String> relations, boolean trustDeclared) {
        return follow(new Facts(Reach.NOTHING, nodes(functions, relations, Use.READ), false), trustDeclared);
    }

    Reach fromCode(String code) {
        return follow(read(code, false), false);
    }

    /** Of some code, without the tables that it names itself. */
    Reach fromCallsIn(String code) {
        Facts facts = read(code, false);
        return follow(
                new Facts(
                        facts.own,
                        facts.uses.stream().filter(node -> node.use == Use.CALL).toList(),
                        false),
                true);
    }

    private Reach follow(Facts start, boolean trustDeclared) {
        Reach all = start.own;
        Set<Visit> seen = new HashSet<>();
        Deque<Visit> pending = new ArrayDeque<>();
        start.uses.forEach(node -> pending.add(new Visit(node, false)));
        while (!pending.isEmpty()) {
            Visit visit = pending.remove();
            if (seen.add(visit)) {
                Facts facts = known.computeIfAbsent(visit.node, this::lookUp);
                boolean vouchedFor = visit.vouchedFor || (trustDeclared && facts.declared);
                all = all.and(vouchedFor ? facts.own.vouchedFor() : facts.own);
                facts.uses.forEach(node -> pending.add(new Visit(node, vouchedFor)));
            }
        }
        // PostgreSQL does not list custom settings, so one reaches the workers only if some code spells its name.
        boolean missesSettings = all.traits().contains(Trait.READS_COMPUTED_SETTING)
                && links.query(Server.CATALOG, SETTERS).stream()
                        .anyMatch(
                                row -> new CodeScan(row.text(0)).own().traits().contains(Trait.SETS_COMPUTED_SETTING));
        return missesSettings ? all.and(onlyOnCatalog("a setting by a name that other code computes too")) : all;
    }

    private Facts lookUp(Node node) {
        return node.use == Use.CALL ? function(node.oid) : relation(node.oid, node.use);
    }

    private Facts relation(String oid, Use use) {
        StoredRelation row = links.lookUp(StoredRelation.class, RELATION, oid).getFirst();
        String sharded = row.sharded;
        Reach own = new Reach(
                sharded == null ? Map.of() : Map.of(Long.valueOf(oid), sharded),
                Set.of(row.root),
                use == Use.WRITE ? Set.of(row.root) : Set.of(),
                Set.of(),
                Set.of(),
                row.asksTime ? Optional.of("the time in a view") : Optional.empty());
        return new Facts(own, nodes(row.functions, row.relations, use), false);
    }

    private Facts function(String oid) {
        if (worthPrinting == null) {
            worthPrinting = links.query(Server.CATALOG, CALLS_ANY, "^(" + CodeScan.OF_ONE_SERVER.pattern() + ")$")
                    .getFirst()
                    .text(0);
        }
        List<StoredFunction> found = links.lookUp(StoredFunction.class, FUNCTION, oid, worthPrinting);
        if (found.isEmpty()) {
            return new Facts(Reach.of(Trait.ASKS_CATALOG), List.of(), false);
        }
        StoredFunction row = found.getFirst();
        Facts body = switch (row.language) {
            case "sql", "plpgsql" -> read(row.body, row.declared);
            case "c", "internal" -> new Facts(Reach.NOTHING, List.of(), row.declared);
            default -> new Facts(Reach.of(Trait.DYNAMIC), List.of(), row.declared);
        };
        List<Node> uses = nodes(row.functions, row.relations, row.writes ? Use.WRITE : Use.READ);
        uses.addAll(body.uses);
        boolean hidden = !row.showsAll || row.body.isEmpty();
        return new Facts(hidden ? body.own.and(Reach.of(Trait.ASKS_CATALOG)) : body.own, uses, body.declared);
    }

    private Facts read(String text, boolean declared) {
        CodeScan body = new CodeScan(text);
        Named named = links.lookUp(
                        Named.class,
                        NAMED,
                        Quote.array(body.functions),
                        Quote.array(body.read),
                        Quote.array(body.operators),
                        Quote.array(body.words),
                        Quote.array(body.written))
                .getFirst();
        List<Node> uses = nodes(named.functions, named.read, Use.READ);
        uses.addAll(nodes(List.of(), named.written, Use.WRITE));
        Reach own = named.builtIn.stream().anyMatch(each -> each.startsWith("v"))
                ? body.own().and(Reach.of(Trait.VARIES))
                : body.own();
        boolean asksCatalog = named.anyRelation
                || named.builtIn.stream()
                        .filter(each -> !each.equals("scurrent_setting")
                                || own.settings().isEmpty())
                        .anyMatch(each -> BuiltInFunctions.reach(each.substring(1), each.startsWith("v"))
                                .needsCatalog());
        return new Facts(asksCatalog ? own.and(Reach.of(Trait.ASKS_CATALOG)) : own, uses, declared);
    }

    private static Reach onlyOnCatalog(String what) {
        return new Reach(Map.of(), Set.of(), Set.of(), Set.of(), Set.of(), Optional.of(what));
    }

    private static List<Node> nodes(Collection<String> functions, Collection<String> relations, Use use) {
        List<Node> nodes = new ArrayList<>();
        functions.forEach(oid -> nodes.add(new Node(Use.CALL, oid)));
        relations.forEach(oid -> nodes.add(new Node(use, oid)));
        return nodes;
    }
}
