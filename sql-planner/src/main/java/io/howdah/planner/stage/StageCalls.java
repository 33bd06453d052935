package io.howdah.planner.stage;

import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the calls that a stage on the catalog leaves to the coordinator. */
final class StageCalls {
    private StageCalls() {}

    /** Null if it has none. */
    static Stage.@Nullable Calls of(Statement statement, Contents contents, StageBuilder.Parts parts) {
        if (!(parts.sites() instanceof Sites.Catalog) || !contents.hasSteppedCalls()) {
            return null;
        }
        List<Routine> routines = in(contents).stream().distinct().toList();
        if (!(statement instanceof Query query)
                || parts.role() != Stage.Role.READ
                || contents.locksRows()
                || !contents.writes().isEmpty()) {
            throw Refusals.steppedCallInWrite(
                    routines.stream().filter(Routine::stepped).findFirst().orElseThrow());
        }
        return new Stage.Calls(routines, areIndependent(query));
    }

    private static List<Routine> in(Contents contents) {
        return contents.calls().stream()
                .map(Expr.Call::routine)
                .filter(routine -> routine.stepped() || routine.reach().isVolatile())
                .toList();
    }

    /** They are if each stands alone in an output of one block, whose rows are only passed on. */
    private static boolean areIndependent(Query query) {
        return switch (query) {
            case Query.Values(List<List<Expr>> rows) ->
                rows.stream().flatMap(List::stream).allMatch(StageCalls::standsAlone);
            case Query.Select select
            when in(Contents.of(select.outputs())).isEmpty() ->
                select.from() instanceof From.Derived inner
                        && select.equals(new Query.Select(select.outputs(), inner, List.of()))
                        && areIndependent(inner.query());
            case Query.Select select ->
                select.outputs().stream().allMatch(StageCalls::standsAlone)
                        && in(Contents.of(select.withOutputs(List.of()))).isEmpty()
                        && select.grouping() == null
                        && select.finish().distinctOn() == null
                        && select.finish().order().stream()
                                .allMatch(key -> in(Contents.of(select.resolve(key.value())))
                                        .isEmpty());
            default -> false;
        };
    }

    private static boolean standsAlone(Expr output) {
        Contents contents = Contents.of(output);
        int calls = in(contents).size();
        return calls == 0 || (calls == 1 && !contents.hasSubLink() && !contents.returnsSet());
    }
}
