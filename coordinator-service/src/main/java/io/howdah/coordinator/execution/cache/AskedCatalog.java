package io.howdah.coordinator.execution.cache;

import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.planner.Catalog;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.GlobalKey;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Notes what the planner asks and is told. The same statement, bound alike, would get the same plan from any catalog
 * that gives the same answers.
 */
final class AskedCatalog implements Catalog {
    record Question(Function<LiveCatalog, Object> ask, Object answer) {
        boolean holdsIn(LiveCatalog catalog) {
            return ask.apply(catalog).equals(answer);
        }
    }

    private final LiveCatalog live;
    private final Map<List<Object>, Question> questions = new LinkedHashMap<>();

    AskedCatalog(LiveCatalog live) {
        this.live = live;
    }

    /** In the order in which they were asked, since one may make sense only after the answer to another. */
    List<Question> questions() {
        return List.copyOf(questions.values());
    }

    Optional<String> denied(String needs) {
        return ask(catalog -> catalog.denied(needs), "denied");
    }

    boolean hasVolatileFunctions() {
        return ask(LiveCatalog::hasVolatileFunctions, "volatile");
    }

    @Override
    public Relation relation(String schema, String name, String rights) {
        return ask(catalog -> catalog.relation(schema, name, rights), "relation", schema, name, rights);
    }

    @Override
    public String definition(Relation view) {
        return ask(catalog -> catalog.definition(view), "view", view.sql());
    }

    @Override
    public Routine routine(String schema, String name) {
        return ask(catalog -> catalog.routine(schema, name), "routine", schema, name);
    }

    @Override
    public boolean isImmutableOperator(String schema, String name) {
        return ask(catalog -> catalog.isImmutableOperator(schema, name), "operator", schema, name);
    }

    @Override
    public Optional<Routine> steppedOperator(String schema, String name) {
        return ask(catalog -> catalog.steppedOperator(schema, name), "operator's call", schema, name);
    }

    @Override
    public boolean hasMutableCastTo(String type) {
        return ask(catalog -> catalog.hasMutableCastTo(type), "cast", type);
    }

    @Override
    public List<Integer> workers() {
        return ask(LiveCatalog::workers, "workers");
    }

    @Override
    public ForeignTable foreignTable(Relation table) {
        return ask(catalog -> catalog.foreignTable(table), "foreign", table.sql());
    }

    @Override
    public AfterEvents.Keys foreignKeys(long root) {
        return ask(catalog -> catalog.foreignKeys(root), "keys", root);
    }

    @Override
    public AfterEvents.Checks checks(long root) {
        return ask(catalog -> catalog.checks(root), "checks", root);
    }

    @Override
    public GlobalKey.All globalKeys(long table) {
        return ask(catalog -> catalog.globalKeys(table), "global keys", table);
    }

    @Override
    public AfterEvents.Triggers triggers(long root) {
        return ask(catalog -> catalog.triggers(root), "triggers", root);
    }

    @Override
    public AfterEvents.Stepping stepping(long root) {
        return ask(catalog -> catalog.stepping(root), "stepping", root);
    }

    @Override
    public AfterEvents.Tables usedByVolatile(Routine routine) {
        return ask(catalog -> catalog.usedByVolatile(routine), "used", routine.sql());
    }

    @Override
    public boolean needsOnlySettings(Routine routine) {
        return ask(catalog -> catalog.needsOnlySettings(routine), "only settings", routine.sql());
    }

    @Override
    public Optional<String> policies(Relation table, Relation.Operation operation) {
        return ask(catalog -> catalog.policies(table, operation), "policies", table.sql(), table.access(), operation);
    }

    @Override
    public Optional<OneKey> oneKey(Routine routine) {
        return ask(catalog -> catalog.oneKey(routine), "one key", routine.sql());
    }

    @Override
    public boolean triggersKeepToRow(long root, Relation.Operation operation) {
        return ask(catalog -> catalog.triggersKeepToRow(root, operation), "row's key", root, operation);
    }

    @Override
    public boolean hasUnvalidatedCheck(String domain) {
        return ask(catalog -> catalog.hasUnvalidatedCheck(domain), "unvalidated", domain);
    }

    /** These follow from the relations' columns and from how names are bound. */
    @Override
    public Optional<List<ValueType>> types(Query query) {
        return live.types(query);
    }

    /** An estimate cannot make a plan wrong. */
    @Override
    public OptionalDouble rows(Query query, boolean onWorker) {
        return live.rows(query, onWorker);
    }

    private <T> T ask(Function<LiveCatalog, T> question, Object... name) {
        T answer = question.apply(live);
        questions.putIfAbsent(List.of(name), new Question(question::apply, answer));
        return answer;
    }
}
