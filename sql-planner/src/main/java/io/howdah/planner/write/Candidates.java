package io.howdah.planner.write;

import io.howdah.planner.Refusals;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder.Parts;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation.Operation;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a write which goes row by row has to deal with.
 *
 * @param choice gives each one's place among the clauses, or NULL if none applies
 * @param oldRow its server, table OID, place, table and text
 * @param sites where its locked rows are; null if the query has yet to be placed
 */
record Candidates(
        From from,
        List<Expr> where,
        Expr choice,
        List<Expr> oldRow,
        List<Clause> clauses,
        @Nullable Sites sites) {
    private static final Expr FIRST = new Expr.Text("0");

    record Clause(Operation operation, List<Write.Assignment> assignments) {}

    static Candidates of(Ready ready, PlanDraft planning) {
        Write.Target target = ready.write().target();
        From.Derived view = target.viewRows();
        return switch (ready.write()) {
            case Write.Insert insert -> inserted(insert, RowValues.of(insert.source(), planning.aliases));
            case Write.Change change ->
                new Candidates(
                        From.cross(change.from(), target.scanned()),
                        change.where(),
                        FIRST,
                        oldRow(target),
                        List.of(new Clause(change.operations().getFirst(), change.assignments())),
                        view == null ? ready.sites() : null);
            case Write.Merge merge
            when view == null ->
                merged(
                        merge,
                        new From.Join(From.Join.Type.LEFT, merge.source(), target.table(), merge.on()),
                        Collections.nCopies(Write.Match.values().length, Expr.Text.TRUE),
                        ready.sites());
            case Write.Merge merge -> mergedIntoView(merge, planning);
        };
    }

    private static Candidates inserted(Write.Insert insert, RowValues values) {
        List<Clause> clauses = values.choices().stream()
                .map(choice -> new Clause(
                        Operation.INSERT,
                        IntStream.range(0, choice.size())
                                .mapToObj(i -> new Write.Assignment(
                                        List.of(insert.fields().get(i)), choice.get(i)))
                                .toList()))
                .toList();
        return new Candidates(
                values.rows(),
                List.of(),
                values.rows().columns().getFirst(),
                Collections.nCopies(5, Expr.Text.NULL),
                clauses,
                null);
    }

    private static Candidates mergedIntoView(Write.Merge merge, PlanDraft planning) {
        if (merge.whens().stream()
                .anyMatch(when -> Contents.of(when.condition()).isVolatile())) {
            throw Refusals.volatileMergeCondition();
        }
        From.Derived marker = planning.aliases.derive(new Select(List.of(Expr.Text.TRUE), null, List.of()), "source");
        Expr old = oldRow(merge.target()).getLast();
        Expr source = marker.columns().getFirst();
        return merged(
                merge,
                WriteRows.join(merge, From.cross(merge.source(), marker)),
                List.of(
                        Expr.of("(? IS NOT NULL AND ? IS NOT NULL)", old, source),
                        Expr.of("(? IS NULL)", old),
                        Expr.of("(? IS NULL)", source)),
                null);
    }

    /** @param matches a condition for each {@link Write.Match} */
    private static Candidates merged(Write.Merge merge, From pairs, List<Expr> matches, @Nullable Sites sites) {
        List<Clause> clauses = new ArrayList<>();
        List<Expr> cases = new ArrayList<>();
        for (Write.When when : merge.whens()) {
            boolean acts = when.action() != Write.Action.DO_NOTHING;
            cases.add(Expr.of(
                    "WHEN CASE WHEN ? THEN ? END THEN " + (acts ? clauses.size() : "NULL"),
                    matches.get(List.of(Write.Match.values()).indexOf(when.match())),
                    Expr.all(when.condition())));
            if (acts) {
                clauses.add(new Clause(Operation.valueOf(when.action().name()), when.assignments()));
            }
        }
        Expr choice = Expr.of("CASE ? END::integer", new Expr.Phrase(cases));
        return new Candidates(pairs, List.of(), choice, oldRow(merge.target()), clauses, sites);
    }

    static List<Expr> oldRow(Write.Target target) {
        String alias = target.table().alias();
        List<Expr> address = target.viewRows() != null
                ? Collections.nCopies(4, Expr.Text.NULL)
                : List.of(
                        Column.of(alias, Column.Form.SERVER),
                        Column.of(alias, Column.Form.TABLE_OID),
                        Column.of(alias, Column.Form.TID),
                        Column.of(alias, Column.Form.TABLE_NAME));
        return LocatedFrom.concat(address, List.of(SteppedWritePlanner.text(alias)));
    }

    /** The stage that gives the coordinator these outputs for each. */
    Stage read(List<Expr> outputs, PlanDraft planning) {
        Select rows = new Select(outputs, from, where);
        if (sites != null) {
            return planning.stages.stage(
                    rows, new Parts(Stage.Role.REREAD, sites, new Output.Client(rows.width(), 0, null), null));
        }
        LocatedQuery planned = new QueryPlanner(planning).plan(rows, QueryPlanner.Reader.CLIENT);
        Output output = new Output.Client(rows.width(), planned.query().width() - rows.width(), planned.merge());
        return planning.stages.stage(
                planned.query(),
                new Parts(Stage.Role.READ, planning.stages.sites(planned.query(), planned.locus()), output, null));
    }
}
