package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.execution.merge.HeapMerge;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.tree.Template;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;

/** Says where a plan's stages would run and what they would be sent, without running any. */
public final class PlanPreview {
    private final PlanRun run;
    private final Links links;
    private final List<Stage> stages;
    private final boolean generic;
    private final Exchange exchange;

    /** @param exact false if rows or parameters will decide which of the servers run it, so that these are the most */
    public record Placing(SortedSet<Server> servers, int tasks, boolean exact) {}

    /** @param generic whether the values of the statement's own parameters are unknown */
    public PlanPreview(PlanRun run, Plan.Stages plan, boolean generic) {
        this.run = run;
        this.links = run.transaction().links();
        this.stages = plan.stages();
        this.generic = generic;
        this.exchange = new Exchange(run, plan.stages());
        for (Stage stage : stages) {
            if (stage.output() instanceof Output.Send send) {
                exchange.declare(send);
            }
        }
        plan.steppedWrites().stream()
                .map(SteppedWrite::returned)
                .filter(Objects::nonNull)
                .forEach(exchange::declare);
    }

    /** A run whose values can be added to without touching the given one's. It lacks the first {@code unknown}. */
    public static PlanRun trial(PlanRun run, int unknown) {
        return new PlanRun(
                run.transaction(), run.arguments().without(unknown), run.schemaVersion(), false, new RunTotals());
    }

    public Placing placing(Stage stage) {
        return switch (stage.sites()) {
            case Sites.Catalog catalog -> oneEach(List.of(Server.CATALOG), true);
            case Sites.Workers workers -> oneEach(Server.all(workers.ids()), true);
            case Sites.Owners owners ->
                generic ? oneEach(links.workers(), false) : oneEach(run.owners(owners.keys()), true);
            case Sites.Receivers(int input) -> oneEach(receivers(input), false);
            case Sites.Segments segments ->
                new Placing(
                        new TreeSet<>(links.workers()), scans(segments).size(), !generic || segments.chosen() == null);
            case Sites.Shards shards -> {
                int most = links.session().number(HowdahSetting.MAX_TASKS_PER_WORKER);
                int tasks = shards.map().workers().stream()
                        .mapToInt(worker -> Math.min(
                                most, Collections.frequency(shards.map().owners(), worker)))
                        .sum();
                yield new Placing(run.sites(shards), tasks, true);
            }
        };
    }

    private Collection<Server> receivers(int input) {
        for (Stage stage : stages) {
            if (stage.output() instanceof Output.Send send && send.input() == input) {
                return switch (send.route()) {
                    case Output.Keep keep -> placing(stage).servers();
                    case Output.ByHash byHash -> Server.all(byHash.shards().workers());
                    case Output.ToOwner toOwner -> links.workers();
                    case Output.Broadcast broadcast -> List.of(Server.CATALOG);
                    case Output.ToOne toOne -> List.of(Server.CATALOG);
                };
            }
        }
        throw new IllegalStateException("no stage fills input " + input);
    }

    /** The stage's SQL for a reader: with the values that are known, and the given names for its inputs. */
    public String sql(Stage stage, IntFunction<String> inputs) {
        return sql(stage.sql(), inputs);
    }

    /** The SQL for each foreign segment that the stage would read, by the name of its server. */
    public SortedMap<String, String> segments(Stage stage, IntFunction<String> inputs) {
        SortedMap<String, String> sql = new TreeMap<>();
        if (stage.sites() instanceof Sites.Segments segments) {
            scans(segments).forEach(scan -> sql.put(scan.server(), sql(scan.sql(), inputs)));
        }
        return sql;
    }

    private List<Sites.Scan> scans(Sites.Segments segments) {
        return generic ? segments.scans() : run.scans(segments);
    }

    private String sql(Template template, IntFunction<String> inputs) {
        Arguments arguments = run.arguments();
        return template.render(
                parameter -> arguments.has(parameter.number())
                        ? arguments.literal(parameter)
                        : "($" + parameter.number() + "::" + parameter.type() + ")",
                inputs);
    }

    /** The lines that a server gives for this EXPLAIN command and the stage's SQL, whose inputs it finds empty. */
    public List<String> explain(Stage stage, Server server, String command) {
        TaskSql sql = run.arguments().written(stage.sql().wrap(command + " ", ""), exchange::input);
        return links
                .inspect(
                        server,
                        () -> links.as(
                                stage.rights(),
                                () -> links.call(server, List.of(Op.query(sql))).rows()))
                .stream()
                .map(row -> row.text(0))
                .toList();
    }

    /** How the rows of so many tasks would become one result. */
    public QueryStats.Merge merge(Output.Client output, int tasks) {
        return ClientRows.merge(run, output, tasks);
    }

    /** Whether the coordinator compares these keys itself, and so does not ask the catalog. */
    public static boolean comparesInJava(Output.Merge merge) {
        return HeapMerge.canCompare(merge.keys());
    }

    private static Placing oneEach(Collection<Server> servers, boolean exact) {
        return new Placing(new TreeSet<>(servers), servers.size(), exact);
    }
}
