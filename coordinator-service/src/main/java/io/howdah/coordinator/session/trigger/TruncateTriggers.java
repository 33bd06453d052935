package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.schema.catalog.NamedTables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Fires the triggers of a TRUNCATE, if one of them needs the cluster. Otherwise the catalog does. */
final class TruncateTriggers {
    private static final String ANY =
            "SELECT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgtype & 32 <> 0 AND NOT starts_with(tgname, 'howdah_'))";

    private final SessionTriggers session;
    private final Links links;
    private final List<TableTriggers> tables = new ArrayList<>();

    TruncateTriggers(SessionTriggers session, Tokens statement) {
        this.session = session;
        this.links = session.transaction().links();
        if (links.fixedQuery(Server.CATALOG, ANY).getFirst().flag(0)) {
            NamedTables.of(links, statement).forEach(name -> tables.add(session.table(name)));
        }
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
