package io.howdah.planner.plan;

import java.util.List;

/** Part of a plan. */
public sealed interface Step permits Stage, Step.Repeat, SteppedWrite {
    /**
     * Locks the first rows of a query. Some candidates turn out to be locked or changed, so the stages run again with
     * more of them until there are enough rows or no more candidates.
     *
     * @param wanted the parameter that says how many rows are needed
     * @param tried the parameter that says how many candidates to take
     * @param candidates the input that receives those
     * @param locked the input that receives the rows that were locked
     */
    record Repeat(List<Stage> stages, int wanted, int tried, int candidates, int locked) implements Step {}
}
