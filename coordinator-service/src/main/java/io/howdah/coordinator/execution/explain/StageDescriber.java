package io.howdah.coordinator.execution.explain;

import com.google.common.base.Ascii;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.explain.Explanation.Actual;
import io.howdah.coordinator.execution.explain.Explanation.Flow;
import io.howdah.coordinator.execution.explain.Explanation.Method;
import io.howdah.coordinator.execution.explain.Explanation.Movement;
import io.howdah.coordinator.execution.explain.Explanation.Part;
import io.howdah.coordinator.execution.explain.Explanation.ServerPlan;
import io.howdah.coordinator.execution.explain.Explanation.Sort;
import io.howdah.coordinator.execution.stage.PlanPreview;
import io.howdah.coordinator.execution.stage.Rehearsals;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.Step;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes a plan's stages. It asks the servers when it is made, since a run may leave them unable to answer. */
final class StageDescriber {
    private final Links links;
    private final ExplainOptions options;
    private final Plan.Stages plan;
    private final List<Stage> stages;
    private final PlanPreview preview;
    private final List<PlanPreview.Placing> placings;
    private final List<@Nullable ServerPlan> serverPlans = new ArrayList<>();

    /** The id of the stage that fills each input. */
    private final Map<Integer, Integer> producers = new HashMap<>();

    StageDescriber(PlanRun trial, Plan.Stages plan, ExplainOptions options) {
        this.links = trial.transaction().links();
        this.options = options;
        this.plan = plan;
        this.stages = plan.stages();
        this.preview = new PlanPreview(trial, plan, options.isGeneric());
        this.placings = stages.stream().map(preview::placing).toList();
        for (SteppedWrite write : plan.steppedWrites()) {
            if (write.returned() != null) {
                producers.put(
                        write.returned().input(), stages.indexOf(write.stages().getLast()) + 1);
            }
        }
        for (int i = 0; i < stages.size(); i++) {
            if (stages.get(i).output() instanceof Output.Send send) {
                producers.put(send.input(), i + 1);
            }
            serverPlans.add(
                    options.showsServerPlans() && !(stages.get(i).sites() instanceof Sites.Segments)
                            ? serverPlan(i)
                            : null);
        }
    }

    Plan.Stages plan() {
        return plan;
    }

    /** @param tally what the stages did, if they ran */
    List<Part> parts(RunTotals tally) {
        return IntStream.range(0, stages.size()).mapToObj(i -> part(i, tally)).toList();
    }

    private Part part(int index, RunTotals tally) {
        Stage stage = stages.get(index);
        PlanPreview.Placing placing = placings.get(index);
        String sql = preview.sql(stage, input -> "stage_" + producers.get(input));
        SortedMap<String, String> segments = preview.segments(stage, input -> "stage_" + producers.get(input));
        boolean foreign = stage.sites() instanceof Sites.Segments;
        return new Part(
                index + 1,
                foreign ? "read segments" : role(stage),
                foreign
                        ? List.copyOf(segments.keySet())
                        : placing.servers().stream().map(this::name).toList(),
                placing.tasks(),
                placing.exact(),
                stage.sql().inputs().stream().map(producers::get).sorted().toList(),
                plan.steps().stream()
                        .anyMatch(step -> step instanceof Step.Repeat repeat
                                && repeat.stages().contains(stage)),
                foreign ? "" : sql,
                segments,
                flow(stage),
                sort(stage, placing, sql),
                serverPlans(index, tally.rehearsals()),
                options.analyzes() ? actual(tally.of(stage).orElse(new RunTotals.StageTotals(0, 0, 0, 0))) : null);
    }

    private static String role(Stage stage) {
        return switch (stage.role()) {
            case READ -> stage.calls() == null ? "read" : "read, and step through " + stepped(stage.calls());
            case LOCK -> "lock";
            case REREAD -> "read locked rows";
            case RECHECK -> "recheck";
            case DIRECT, APPLY, APPLY_IN_ORDER ->
                stage.target() == null
                        ? "read and lock"
                        : Ascii.toLowerCase(stage.target().command());
        };
    }

    private static String stepped(Stage.Calls calls) {
        return calls.routines().stream()
                .filter(Routine::stepped)
                .map(Routine::sql)
                .collect(Collectors.joining(", "));
    }

    private Flow flow(Stage stage) {
        if (plan.steppedWrites().stream().anyMatch(write -> write.stages().contains(stage))) {
            return new Flow(Movement.STEP, List.of(), "");
        }
        if (!(stage.output() instanceof Output.Send send)) {
            return new Flow(stage.output() instanceof Output.Client ? Movement.RESULT : Movement.NONE, List.of(), "");
        }
        List<Integer> readers = IntStream.range(0, stages.size())
                .filter(i -> stages.get(i).sql().inputs().contains(send.input()))
                .mapToObj(i -> i + 1)
                .toList();
        boolean toCatalog =
                readers.stream().allMatch(id -> placings.get(id - 1).servers().contains(Server.CATALOG));
        Movement movement = switch (send.route()) {
            case Output.Keep keep -> Movement.KEEP;
            case Output.ByHash byHash -> Movement.REPARTITION;
            case Output.ToOwner toOwner -> Movement.RETURN;
            case Output.ToOne toOne -> Movement.SINGLE;
            case Output.Broadcast broadcast when !toCatalog -> Movement.BROADCAST;
            case Output.Broadcast broadcast -> stage.sites() instanceof Sites.Catalog ? Movement.KEEP : Movement.GATHER;
        };
        return new Flow(movement, readers, send.why());
    }

    private @Nullable Sort sort(Stage stage, PlanPreview.Placing placing, String sql) {
        if (!(stage.output() instanceof Output.Client client)) {
            return null;
        }
        if (stage.sites() instanceof Sites.Catalog) {
            Tokens tokens = new Tokens(sql);
            boolean sorts = tokens.find(0, tokens.size(), "order", "by") < tokens.size();
            return sorts ? new Sort(Method.CATALOG_SORT, true) : null;
        }
        boolean onCatalog = client.merge() != null && !PlanPreview.comparesInJava(client.merge());
        return switch (preview.merge(client, placing.tasks())) {
            case STREAMING -> new Sort(Method.STREAMING, onCatalog);
            case EAGER -> new Sort(Method.EAGER, onCatalog);
            case NONE -> null;
        };
    }

    private ServerPlan serverPlan(int index) {
        Server server = placings.get(index).servers().first();
        List<String> lines = preview.explain(stages.get(index), server, options.estimatingCommand());
        return new ServerPlan(name(server), String.join("\n", lines), false, null);
    }

    private List<ServerPlan> serverPlans(int index, @Nullable Rehearsals rehearsals) {
        List<Rehearsals.TaskPlan> real = rehearsals == null ? List.of() : rehearsals.of(stages.get(index));
        if (real.isEmpty()) {
            return Stream.ofNullable(serverPlans.get(index)).toList();
        }
        return real.stream()
                .sorted(Comparator.comparingLong(task -> options.showsTiming() ? -task.nanos() : 0))
                .map(task -> new ServerPlan(
                        name(task.server()),
                        task.output(),
                        true,
                        options.showsTiming() ? Explainer.millis(task.nanos()) : null))
                .toList();
    }

    private Actual actual(RunTotals.StageTotals totals) {
        return new Actual(
                totals.tasks(),
                totals.rows(),
                totals.bytes(),
                options.showsTiming() ? Explainer.millis(totals.nanos()) : null);
    }

    private String name(Server server) {
        return server.isCatalog() ? "catalog" : links.cluster().worker(server).name();
    }
}
