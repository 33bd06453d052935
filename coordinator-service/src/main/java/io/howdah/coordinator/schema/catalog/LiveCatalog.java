package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.planner.Catalog;
import io.howdah.sql.canonical.CycleMarks;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.AfterEvents;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.GlobalKey;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Template;
import io.howdah.sql.tree.ValueType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the planner's questions from the statement's own transaction, and leaves no trace in it. */
public final class LiveCatalog implements Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(LiveCatalog.class);
    private static final Pattern ESTIMATE = Pattern.compile("rows=([0-9]+) width=");

    private static final String DEFINITION = """
            SELECT coalesce(
                (SELECT format('SELECT * FROM %s;', storage::regclass) FROM howdah.placed_view WHERE view = $1::oid), pg_get_viewdef($1::oid))
            """;

    private final Transaction transaction;
    private final Links links;
    private final String role;
    private final RoutineFacts routines;
    private final SchemaFacts known;
    private final SchemaFacts learned = new SchemaFacts();
    private final Function<Template.Parameter, String> sampleValues;
    private final Map<String, Optional<List<ValueType>>> types = new HashMap<>();
    /** Those of the relations' columns so far, other than the database's own. */
    private final Set<String> collations = new HashSet<>();

    private final Map<String, OptionalDouble> estimates = new HashMap<>();

    /** @param sampleValues parameters' values to estimate with */
    public LiveCatalog(Transaction transaction, SchemaFacts known, Function<Template.Parameter, String> sampleValues) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.role = links.session().currentRole();
        this.routines = new RoutineFacts(transaction.links());
        this.known = known;
        this.sampleValues = sampleValues;
    }

    public SchemaFacts learned() {
        return learned;
    }

    @Override
    public Relation relation(String schema, String name, String rights) {
        Relation relation = remembered(
                Relation.class,
                () -> RelationReader.read(links, schema, name, rights),
                "relation",
                schema,
                name,
                rights);
        relation.attributes().stream()
                .map(column -> column.type().collation())
                .filter(collation -> !collation.isEmpty())
                .forEach(collations::add);
        return relation;
    }

    @Override
    public String definition(Relation view) {
        // PostgreSQL prints a view's columns bare if it has one table, but a procedure's always with their alias.
        return remembered(
                String.class,
                () -> links.as(
                        view.access().granted().contains(Relation.Operation.SELECT)
                                        && Objects.requireNonNull(view.view())
                                                .rights()
                                                .isEmpty()
                                ? ""
                                : view.access().owner(),
                        () -> {
                            String text = lookUp(DEFINITION, Long.toString(view.root()))
                                    .text(0)
                                    .strip();
                            return Canonical.of(links, CycleMarks.readable(text.substring(0, text.length() - 1)));
                        }),
                "view",
                view.sql());
    }

    @Override
    public Routine routine(String schema, String name) {
        return remembered(Routine.class, () -> routines.routine(schema, name), "routine", schema, name);
    }

    @Override
    public boolean isImmutableOperator(String schema, String name) {
        return remembered(Boolean.class, () -> routines.isImmutableOperator(schema, name), "operator", schema, name);
    }

    @Override
    public Optional<Routine> steppedOperator(String schema, String name) {
        Optional<?> found = remembered(
                Optional.class, () -> routines.steppedOperator(schema, name), "operator's call", schema, name);
        return found.map(Routine.class::cast);
    }

    @Override
    public boolean hasMutableCastTo(String type) {
        return remembered(List.class, routines::mutableCasts, "casts").contains(type);
    }

    /** The first object that the role lacks a privilege on, as PostgreSQL's error names it. */
    public Optional<String> denied(String needs) {
        return Optional.ofNullable(
                lookUp("SELECT howdah.denied($1, current_user)", needs).nullable(0));
    }

    public boolean hasVolatileFunctions() {
        return remembered(Boolean.class, routines::hasVolatileFunctions, "volatile");
    }

    @Override
    public AfterEvents.Keys foreignKeys(long root) {
        return remembered(
                AfterEvents.Keys.class, () -> KeyReader.foreignKeys(links, root), "keys", Long.toString(root));
    }

    @Override
    public AfterEvents.Checks checks(long root) {
        return remembered(AfterEvents.Checks.class, () -> KeyReader.checks(links, root), "checks", Long.toString(root));
    }

    @Override
    public GlobalKey.All globalKeys(long table) {
        return remembered(
                GlobalKey.All.class, () -> KeyReader.globalKeys(links, table), "global keys", Long.toString(table));
    }

    @Override
    public AfterEvents.Triggers triggers(long root) {
        return remembered(AfterEvents.Triggers.class, () -> routines.triggers(root), "triggers", Long.toString(root));
    }

    @Override
    public AfterEvents.Stepping stepping(long root) {
        return remembered(
                AfterEvents.Stepping.class, () -> SteppingReader.read(links, root), "stepping", Long.toString(root));
    }

    @Override
    public AfterEvents.Tables usedByVolatile(Routine routine) {
        return remembered(AfterEvents.Tables.class, () -> routines.usedByVolatile(routine), "used", routine.sql());
    }

    @Override
    public boolean needsOnlySettings(Routine routine) {
        return remembered(Boolean.class, () -> routines.needsOnlySettings(routine), "only settings", routine.sql());
    }

    @Override
    public Optional<String> policies(Relation table, Relation.Operation operation) {
        Optional<?> found = remembered(
                Optional.class,
                () -> unlessRefused(() -> PolicyReader.read(links, table, operation))
                        .flatMap(query -> query),
                "policies",
                table.sql(),
                table.access().rights(),
                operation.name());
        return found.map(String.class::cast);
    }

    /** The answer depends on the session's search path, so the session keeps it. */
    @Override
    public Optional<OneKey> oneKey(Routine routine) {
        Stepper stepper = links.session().helper(Stepper.class);
        return stepper == null ? Optional.empty() : stepper.oneKey(routine);
    }

    @Override
    public boolean triggersKeepToRow(long root, Relation.Operation operation) {
        Stepper stepper = links.session().helper(Stepper.class);
        return stepper != null
                && StoredTrigger.under(links, root).stream()
                        .filter(trigger -> trigger.statements().contains(operation))
                        .allMatch(stepper::keepsToRow);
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
        return remembered(ForeignTable.class, () -> ForeignTableReader.read(links, table), "foreign", table.sql());
    }

    @Override
    public List<Integer> workers() {
        return transaction.schema().workers().stream().map(Server::id).toList();
    }

    @Override
    public Optional<List<ValueType>> types(Query query) {
        String sql = SqlWriter.whole(OutputTypes.withoutForbiddenTables(query))
                .render(parameter -> "(howdah.parameter(" + parameter.number() + ", NULL::" + parameter.type() + "))");
        boolean mayClash = collations.size() > 1 || sql.contains("COLLATE");
        return types.computeIfAbsent(
                sql,
                key -> unlessRefused(() -> OutputTypes.of(links, sql, query.width(), mayClash))
                        .flatMap(found -> found));
    }

    @Override
    public OptionalDouble rows(Query query, boolean onWorker) {
        Server server = onWorker ? links.workers().getFirst() : Server.CATALOG;
        return estimates.computeIfAbsent("EXPLAIN " + SqlWriter.whole(query).render(sampleValues), sql -> {
            Optional<String> plan = unlessRefused(() -> links.inspect(
                    server, () -> links.query(server, sql).getFirst().text(0)));
            Matcher estimate = ESTIMATE.matcher(plan.orElse(""));
            return estimate.find() ? OptionalDouble.of(Double.parseDouble(estimate.group(1))) : OptionalDouble.empty();
        });
    }

    /** The planner has a way to go on without an answer. If the fault is the statement's, running it will tell. */
    private <T> Optional<T> unlessRefused(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (SqlError e) {
            links.cancellation().check();
            if (e.sqlState().matches("(08|40|53|55|57).*") && e.fields().node().equals("catalog")) {
                throw e;
            }
            LOG.debug("PostgreSQL refused a question of the planner's", e);
            return Optional.empty();
        }
    }

    private Row lookUp(String sql, String... parameters) {
        return NeutralQuery.row(links, sql, parameters);
    }

    private <T> T remembered(Class<T> type, Supplier<T> read, String... question) {
        String key = role + "\0" + String.join("\0", question);
        Object answer = known.answers.getOrDefault(key, learned.answers.get(key));
        if (answer == null) {
            answer = read.get();
            learned.answers.put(key, answer);
        }
        return type.cast(answer);
    }
}
