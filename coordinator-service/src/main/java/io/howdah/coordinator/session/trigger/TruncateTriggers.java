package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Fires the triggers of a TRUNCATE, if one of them needs the cluster. Otherwise the catalog does. */
final class TruncateTriggers {
    private static final String ANY =
            "SELECT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgtype & 32 <> 0 AND NOT starts_with(tgname, 'howdah_'))";

    private static final String WITH_DESCENDANTS = """
            WITH RECURSIVE tree (oid, depth) AS (
                SELECT pg_catalog.to_regclass($1)::oid, 0
                UNION ALL SELECT inhrelid, depth + 1 FROM tree JOIN pg_catalog.pg_inherits ON inhparent = oid AND $2::boolean)
            SELECT oid::regclass FROM tree WHERE oid IS NOT NULL ORDER BY depth, tree.oid
            """;

    private static final String REFERRING = """
            SELECT DISTINCT conrelid::regclass FROM pg_catalog.pg_constraint
            WHERE contype = 'f' AND confrelid = ANY ($1::text[]::regclass[]) ORDER BY 1
            """;

    private final SessionTriggers session;
    private final Links links;
    private final List<TableTriggers> tables = new ArrayList<>();

    TruncateTriggers(SessionTriggers session, Tokens statement) {
        this.session = session;
        this.links = session.transaction().links();
        if (links.fixedQuery(Server.CATALOG, ANY).getFirst().flag(0)) {
            tablesOf(statement).forEach(name -> tables.add(session.table(name)));
        }
    }

    /** In PostgreSQL's order. */
    private Set<String> tablesOf(Tokens statement) {
        Set<String> names = new LinkedHashSet<>();
        for (Tokens.Range item : statement.split(Syntax.after(statement, 1, "table"), statement.size())) {
            int name = Syntax.after(statement, Syntax.after(statement, item.from(), "only"), "(");
            if (statement.isName(name)) {
                add(names, WITH_DESCENDANTS, Syntax.name(statement, name), Boolean.toString(name == item.from()));
            }
        }
        for (int before = 0; statement.is(statement.size() - 1, "cascade") && names.size() > before; ) {
            before = names.size();
            add(names, REFERRING, Quote.array(names));
        }
        return names;
    }

    private void add(Set<String> names, String query, String... parameters) {
        links.query(Server.CATALOG, query, parameters).forEach(row -> names.add(row.text(0)));
    }

    boolean needCluster() {
        List<StoredTrigger> triggers = tables.stream()
                .flatMap(table -> table.triggers().stream())
                .map(UserTrigger::stored)
                .filter(trigger -> trigger.firesOn(Operation.TRUNCATE))
                .toList();
        RoutineFacts facts = new RoutineFacts(links);
        return !triggers.isEmpty()
                && triggers.stream()
                        .allMatch(trigger -> trigger.language().equals("plpgsql")
                                && trigger.enabled() == 'O'
                                && !trigger.borrowsRights())
                && facts.needsCluster(facts.reach(
                        triggers.stream().map(StoredTrigger::function).toList(), List.of()));
    }

    void fire(boolean after) {
        for (TableTriggers table : tables) {
            RowEvent event = new RowEvent(table, Operation.TRUNCATE, null, null);
            for (UserTrigger trigger : table.triggers()) {
                if (trigger.stored().firesOn(Operation.TRUNCATE)
                        && trigger.stored().isAfter() == after
                        && session.meet(trigger, List.of(event)).getFirst()) {
                    session.fire(trigger, event, Map.of());
                }
            }
        }
    }
}
