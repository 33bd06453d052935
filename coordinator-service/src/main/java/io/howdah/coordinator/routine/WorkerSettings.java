package io.howdah.coordinator.routine;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.SettingUse.Assignment;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.CodeText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** Keeps the settings that code on the workers reads and changes in step with the session's. */
@Component
public final class WorkerSettings {
    private static final String FUNCTIONS = """
            SELECT function::oid FROM howdah.shard_local
            UNION
            SELECT refobjid FROM pg_catalog.pg_policy p JOIN pg_catalog.pg_depend ON (classid, objid) = (p.tableoid, p.oid)
            WHERE refclassid = 'pg_catalog.pg_proc'::regclass
            UNION
            SELECT tgfoid FROM pg_catalog.pg_trigger WHERE NOT tgisinternal AND NOT starts_with(tgname, 'howdah_')
              AND EXISTS (SELECT FROM howdah.placed_table WHERE relation = tgrelid AND colocation_group IS NOT NULL OFFSET 0)
            """;

    private static final String VALUES = """
            SELECT coalesce(pg_catalog.current_setting(name, true), '')
            FROM pg_catalog.unnest($1::text[]) WITH ORDINALITY s (name, place) ORDER BY place
            """;

    private record Known(long version, Reach reach) {}

    private volatile Known known = new Known(-1, Reach.NOTHING);

    /** Notes whether a statement that runs on the catalog may make a setting whose name nothing spells. */
    public static void noteComputedNames(Links links, Tokens statement) {
        if ((statement.is(0, "do") || statement.contains("set_config"))
                && !setsListedName(statement)
                && CodeText.layers(statement).stream()
                        .anyMatch(code ->
                                new CodeScan(code.sql()).own().traits().contains(Reach.Trait.SETS_COMPUTED_SETTING))) {
            links.session().noteComputedName();
        }
    }

    /** As pg_dump does, in {@code SELECT set_config(name, …) FROM pg_settings}. That view lists no custom setting. */
    private static boolean setsListedName(Tokens statement) {
        return statement.matches(0, "select", "set_config", "(", "name", ",")
                && statement.matches(statement.skip(2), "from", "pg_settings", "where")
                && IntStream.range(2, statement.size()).noneMatch(i -> statement.is(i, "set_config"));
    }

    /** Comes before a statement that needs the workers. */
    public void requireAllKnown(Transaction transaction) {
        if (transaction.links().session().hasComputedName()
                && reach(transaction).traits().contains(Reach.Trait.READS_COMPUTED_SETTING)) {
            throw SqlError.unsupported(
                    "code on the workers reads settings by computed names, and this session has set one by such a name",
                    "Give set_config() the name as a constant or a parameter.");
        }
    }

    /** Comes after a statement's last row. It asks no server unless some such code sets something. */
    public void bringBack(Transaction transaction) {
        List<Server> workers = transaction.links().takeWorkersThatRanCode();
        if (workers.isEmpty()) {
            return;
        }
        Set<SettingUse> uses = reach(transaction).settings();
        Map<String, List<Assignment>> assignments = uses.stream()
                .filter(Assignment.class::isInstance)
                .map(Assignment.class::cast)
                .collect(Collectors.groupingBy(Assignment::name));
        if (assignments.isEmpty()) {
            return;
        }
        List<String> names = List.copyOf(assignments.keySet());
        List<Row> before = transaction.links().query(Server.CATALOG, VALUES, Quote.array(names));
        List<List<Row>> after = transaction
                .links()
                .inParallel(workers, worker -> transaction.links().query(worker, VALUES, Quote.array(names)));
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            List<String> changed = new ArrayList<>();
            for (List<Row> values : after) {
                changed.add(values.get(i).text(0));
            }
            changed.removeAll(List.of(before.get(i).text(0)));
            if (!changed.isEmpty()) {
                List<Assignment> own = Objects.requireNonNull(assignments.get(name));
                requireOneValue(own, changed, workers.size(), uses.contains(new SettingUse.Read(name)));
                set(transaction, own.getFirst(), changed.getFirst());
            }
        }
    }

    private static void requireOneValue(
            List<Assignment> assignments, List<String> values, int workers, boolean isRead) {
        Assignment first = assignments.getFirst();
        // A flag that is raised and lowered again, or a mark that no code reads, ends alike in any order of rows.
        boolean inAnyOrder = values.stream().distinct().count() == 1
                && assignments.stream()
                        .noneMatch(assignment -> assignment.value().isEmpty())
                && (assignments.size() > 1 || !isRead);
        if ((workers > 1 && !inAnyOrder)
                || assignments.stream().anyMatch(assignment -> assignment.local() != first.local())) {
            throw SqlError.unsupported(
                    "code on the workers gave the setting \"" + first.name() + "\" no one value",
                    "Set it in a statement of its own, or keep the statement to one distribution key.");
        }
    }

    private static void set(Transaction transaction, Assignment first, String value) {
        transaction
                .links()
                .query(
                        Server.CATALOG,
                        "SELECT pg_catalog.set_config($1, $2, $3)",
                        first.name(),
                        value,
                        Boolean.toString(first.local()));
        transaction.links().session().watch(first.name().contains(".") ? List.of(first.name()) : List.of());
        transaction.settings().read();
    }

    private Reach reach(Transaction transaction) {
        Known last = known;
        if (last.version == transaction.schema().expected()
                && !transaction.schema().hasChanged()) {
            return last.reach;
        }
        long version = transaction.schema().read();
        List<String> functions = transaction.links().query(Server.CATALOG, FUNCTIONS).stream()
                .map(row -> row.text(0))
                .toList();
        Reach reach = new RoutineFacts(transaction.links()).reachOnWorker(functions, List.of());
        if (!transaction.schema().hasChanged()) {
            known = new Known(version, reach);
        }
        return reach;
    }
}
