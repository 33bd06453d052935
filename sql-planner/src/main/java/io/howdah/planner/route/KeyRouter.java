package io.howdah.planner.route;

import io.howdah.model.Placement;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.write.InsertPlanner;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the keys whose owner, if they have just one, can run a statement whole. */
public final class KeyRouter {
    private final PlanDraft planning;

    public KeyRouter(PlanDraft planning) {
        this.planning = planning;
    }

    /** Null if there are no such keys. */
    public @Nullable List<RoutingKeys> keys(Statement statement) {
        Contents contents = Contents.of(statement);
        boolean plainWrite = statement instanceof Write && contents.writes().size() == 1;
        if (contents.needsCatalog() || !(contents.writes().isEmpty() || plainWrite) || locksOutsideShards(contents)) {
            return null;
        }
        List<Optional<RoutingKeys>> keys = new ArrayList<>(KeyedCalls.constants(contents, planning.facts));
        for (From.Table table : contents.tables()) {
            if (!(planning.locusOf(table) instanceof Locus.Replicated)) {
                keys.add(planning.facts.keys(table));
            }
        }
        if (statement instanceof Write write) {
            keys.add(
                    write instanceof Write.Insert insert
                            ? new InsertPlanner(planning).keys(insert)
                            : planning.facts.keys(write.target().table()));
        }
        if (statement instanceof Write.Merge merge
                && merge.target().relation().placement() instanceof Placement.Hashed hashed) {
            merge.whens().stream()
                    .filter(when -> when.action() == Write.Action.INSERT)
                    .forEach(when -> keys.add(inserted(merge, when, hashed)));
        }
        return keys.isEmpty() || keys.contains(Optional.<RoutingKeys>empty())
                ? null
                : keys.stream().flatMap(Optional::stream).distinct().toList();
    }

    private Optional<RoutingKeys> inserted(Write.Merge merge, Write.When when, Placement.Hashed hashed) {
        Relation table = merge.target().relation();
        List<Write.Field> fields = when.assignments().stream()
                .map(assignment -> assignment.fields().getFirst())
                .toList();
        Expr key =
                when.assignments().get(InsertPlanner.keyPosition(table, fields)).value();
        return InsertPlanner.keysOf(table, hashed.group(), planning.facts.about(key, merge.source(), List.of()));
    }

    /** A reference table's rows are locked on the catalog, where they are written first. */
    private static boolean locksOutsideShards(Contents contents) {
        for (Query.Select block : contents.blocks()) {
            for (From.Named leaf : block.from() == null ? List.<From.Named>of() : Contents.leaves(block.from())) {
                if (block.locks().stream().anyMatch(lock -> lock.alias().equals(leaf.alias()))
                        && Contents.of(leaf).tables().stream()
                                .anyMatch(table -> !table.relation().isSharded())) {
                    return true;
                }
            }
        }
        return false;
    }
}
