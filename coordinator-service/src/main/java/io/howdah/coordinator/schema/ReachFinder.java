package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.sql.Tokens;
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

/**
 * Works out a {@link Reach}, through functions and views. PostgreSQL records what a view or an SQL-standard body uses.
 * For other bodies, each name that stands where a table or a function could counts as all that have this name.
 */
final class ReachFinder {
    private static final String FUNCTION = """
            SELECT lanname, prosrc, p.oid IN (SELECT function FROM howdah.shard_local),
                ARRAY(SELECT refobjid FROM pg_depend WHERE (classid, objid, refclassid) = (p.tableoid, p.oid, p.tableoid)),
                ARRAY(SELECT refobjid FROM pg_depend WHERE (classid, objid, refclassid) = (p.tableoid, p.oid, 'pg_class'::regclass))
            FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid = $1
            """;
    private static final String RELATION = """
            WITH used AS (
                SELECT refclassid, refobjid FROM pg_rewrite r JOIN pg_depend ON (classid, objid) = (r.tableoid, r.oid)
                WHERE ev_class = $1 AND (SELECT relkind FROM pg_class WHERE oid = $1) = 'v')
            SELECT (SELECT relname FROM howdah.placed_table JOIN pg_class ON oid = relation WHERE relation = $1 AND kind <> 'reference'),
                ARRAY(SELECT refobjid FROM used WHERE refclassid = 'pg_proc'::regclass),
                ARRAY(SELECT refobjid FROM used WHERE refclassid = 'pg_class'::regclass)
            """;
    private static final String NAMED = """
            WITH space AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|howdah)$')
            SELECT ARRAY(SELECT oid FROM pg_proc WHERE proname = ANY ($1::name[]) AND pronamespace IN (TABLE space)),
                ARRAY(SELECT oid FROM pg_class WHERE relname = ANY ($2::name[]) AND relnamespace IN (TABLE space))
            """;

    private static final String[] BEFORE_A_TABLE =
            "from join into update table using only truncate lock , (".split(" ");
    private static final Set<String> DYNAMIC = Set.of("""
            query_to_xml query_to_xml_and_xmlschema table_to_xml table_to_xml_and_xmlschema schema_to_xml
            schema_to_xml_and_xmlschema database_to_xml database_to_xml_and_xmlschema ts_stat ts_rewrite crosstab
            connectby""".split("\\s"));
    private static final Set<String> CATALOG_ONLY = Set.of("pg_notify", "setval", "currval", "lastval");

    private record Node(boolean function, String oid) {}

    /** What one function or relation does itself, and what it uses. */
    private record Facts(Reach own, List<Node> uses, boolean declared) {}

    private record Visit(Node node, boolean vouchedFor) {}

    private final Transaction transaction;
    private final boolean trustDeclared;
    private final Map<Node, Facts> known = new HashMap<>();

    /** @param trustDeclared whether to leave out the tables that are reached through a shard-local function */
    ReachFinder(Transaction transaction, boolean trustDeclared) {
        this.transaction = transaction;
        this.trustDeclared = trustDeclared;
    }

    /** Of the functions and relations with these OIDs. */
    Reach from(List<String> functions, List<String> relations) {
        return follow(new Facts(Reach.NOTHING, nodes(functions, relations), false));
    }

    /** Of the functions that an expression calls. */
    Reach fromCallsIn(String expression) {
        Facts facts = read(new Tokens(expression), false);
        return follow(
                new Facts(facts.own, facts.uses.stream().filter(Node::function).toList(), false));
    }

    private Reach follow(Facts start) {
        Map<Long, String> tables = new HashMap<>();
        boolean dynamic = start.own.dynamic();
        Optional<String> catalogOnly = start.own.catalogOnly();
        Set<Visit> seen = new HashSet<>();
        Deque<Visit> pending = new ArrayDeque<>();
        start.uses.forEach(node -> pending.add(new Visit(node, false)));
        while (!pending.isEmpty()) {
            Visit visit = pending.remove();
            if (seen.add(visit)) {
                Facts facts = known.computeIfAbsent(visit.node, this::lookUp);
                boolean vouchedFor = visit.vouchedFor || (trustDeclared && facts.declared);
                if (!vouchedFor) {
                    tables.putAll(facts.own.tables());
                    dynamic |= facts.own.dynamic();
                }
                catalogOnly = catalogOnly.or(facts.own::catalogOnly);
                facts.uses.forEach(node -> pending.add(new Visit(node, vouchedFor)));
            }
        }
        return new Reach(tables, dynamic, catalogOnly);
    }

    private Facts lookUp(Node node) {
        List<Row> found = transaction.query(Server.CATALOG, node.function ? FUNCTION : RELATION, node.oid);
        if (found.isEmpty()) {
            return new Facts(Reach.NOTHING, List.of(), false);
        }
        Row row = found.getFirst();
        if (!node.function) {
            String sharded = row.nullable(0);
            Map<Long, String> tables = sharded == null ? Map.of() : Map.of(Long.valueOf(node.oid), sharded);
            return new Facts(new Reach(tables, false, Optional.empty()), nodes(row.list(1), row.list(2)), false);
        }
        Facts body = switch (row.text(0)) {
            case "sql", "plpgsql" -> read(new Tokens(row.text(1)), row.flag(2));
            case "c", "internal" -> new Facts(Reach.NOTHING, List.of(), row.flag(2));
            default -> new Facts(new Reach(Map.of(), true, Optional.empty()), List.of(), row.flag(2));
        };
        List<Node> uses = nodes(row.list(3), row.list(4));
        uses.addAll(body.uses);
        return new Facts(body.own, uses, body.declared);
    }

    private Facts read(Tokens body, boolean declared) {
        Set<String> functions = new HashSet<>();
        Set<String> relations = new HashSet<>();
        for (int i = 0; i < body.size(); i++) {
            if (body.isName(i) && body.is(i + 1, "(")) {
                functions.add(body.name(i));
            }
            int end = Syntax.afterName(body, i + 1);
            if (end > i + 1 && body.isAny(i, BEFORE_A_TABLE) && !body.isAny(i + 1, "new", "old")) {
                relations.add(body.name(end - 1));
            }
        }
        boolean dynamic = body.contains("execute")
                || Syntax.hasEscapedName(body)
                || functions.stream().anyMatch(DYNAMIC::contains);
        Optional<String> catalogOnly = functions.stream()
                .filter(name -> CATALOG_ONLY.contains(name) || name.matches("pg_(try_)?advisory_.*"))
                .sorted()
                .findFirst()
                .map(name -> name + "()")
                .or(() -> notifies(body) ? Optional.of("NOTIFY") : Optional.empty());
        Row named = transaction
                .query(Server.CATALOG, NAMED, Quote.array(functions), Quote.array(relations))
                .getFirst();
        return new Facts(new Reach(Map.of(), dynamic, catalogOnly), nodes(named.list(0), named.list(1)), declared);
    }

    private static boolean notifies(Tokens body) {
        for (int i = 0; i < body.size(); i++) {
            if (body.is(i, "notify") && (i == 0 || body.isAny(i - 1, ";", "begin", "then", "else", "loop"))) {
                return body.isName(i + 1);
            }
        }
        return false;
    }

    private static List<Node> nodes(Collection<String> functions, Collection<String> relations) {
        List<Node> nodes = new ArrayList<>();
        functions.forEach(oid -> nodes.add(new Node(true, oid)));
        relations.forEach(oid -> nodes.add(new Node(false, oid)));
        return nodes;
    }
}
