package io.howdah.planner.stage;

import io.howdah.planner.plan.Output;
import io.howdah.planner.rewrite.GuardBranches;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the inputs that only {@link GuardBranches guarded} subqueries need, directly or through further stages. */
final class InputGuards {
    /**
     * @param guard the parameter of the subquery that reads it, if one does
     * @param output what the reading stage gives
     */
    private record Use(int input, @Nullable Integer guard, Output output) {}

    private final List<Use> uses = new ArrayList<>();

    /** The guard of all that is noted meanwhile, unless it has its own. */
    @Nullable
    Integer assumed;

    /** Stages are noted in the order in which they run. */
    void note(Statement stage, Output output) {
        new Rewriter() {
            private @Nullable Integer guard = assumed;

            @Override
            public Expr expr(Expr expr) {
                Integer outer = guard;
                guard = Optional.ofNullable(GuardBranches.parameterOf(expr)).orElse(outer);
                super.expr(expr);
                guard = outer;
                return expr;
            }

            @Override
            public From from(From from) {
                if (from instanceof From.Moved moved) {
                    uses.add(new Use(moved.id(), guard, output));
                }
                return super.from(from);
            }
        }.statement(stage);
    }

    /** For each such input, the parameters that take an error of its stage. */
    Map<Integer, Set<Integer>> errorParameters() {
        Map<Integer, Set<Integer>> guarded = new HashMap<>();
        Set<Integer> needed = new HashSet<>();
        for (Use use : uses.reversed()) {
            Set<Integer> parameters = use.guard != null
                    ? Set.of(use.guard)
                    : use.output instanceof Output.Send send ? guarded.get(send.input()) : null;
            if (parameters == null || needed.contains(use.input)) {
                needed.add(use.input);
                guarded.remove(use.input);
            } else {
                guarded.computeIfAbsent(use.input, input -> new HashSet<>()).addAll(parameters);
            }
        }
        return guarded;
    }
}
