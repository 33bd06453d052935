package io.howdah.planner.stage;

import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.Refusals;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps a stage to the rows that its worker owns, while a move has left others there.
 *
 * <pre>FROM t  →  FROM (t JOIN (SELECT) ON the worker owns t.key)</pre>
 *
 * A routed statement needs none, since it reaches only keys that its worker owns.
 */
final class GhostFilter extends Rewriter {
    private final PlanDraft planning;
    private final Contents stage;
    private final boolean first;

    private GhostFilter(PlanDraft planning, Contents stage, boolean first) {
        this.first = first;
        this.planning = planning;
        this.stage = stage;
    }

    static Statement apply(Statement statement, Contents contents, PlanDraft planning) {
        boolean needed = planning.mode != PlanDraft.Mode.ROUTED
                && Stream.concat(
                                contents.tables().stream(),
                                contents.writes().stream()
                                        .map(write -> write.target().table()))
                        .anyMatch(table -> table.relation().hasGhosts());
        return needed
                ? new GhostFilter(planning, contents, FallibleConditions.areIn(statement)).statement(statement)
                : statement;
    }

    @Override
    public From from(From from) {
        return from instanceof From.Table table && !owned(table).isEmpty()
                ? new From.Join(From.Join.Type.INNER, super.from(table), planning.oneRow(), owned(table))
                : super.from(from);
    }

    @Override
    public Write write(Write original) {
        Write write = super.write(original);
        From.Table table = write.target().table();
        List<Expr> owned = owned(table);
        if (owned.isEmpty() || write instanceof Write.Insert) {
            return write;
        }
        // PostgreSQL adds the policies for SELECT to a write that reads a column.
        Access access = table.relation().access();
        if (access.isFiltered()
                && stage.columns().stream().noneMatch(column -> column.alias().equals(table.alias()))) {
            throw Refusals.blindWriteBesideMove(table.relation());
        }
        return switch (write) {
            case Write.Insert insert -> insert;
            case Write.Change change ->
                new Write.Change(
                        change.target(),
                        change.assignments(),
                        change.from(),
                        LocatedFrom.concat(change.where(), owned),
                        change.returning());
            case Write.Merge merge ->
                new Write.Merge(
                        merge.target(),
                        merge.source(),
                        LocatedFrom.concat(merge.on(), owned),
                        merge.whens().stream().map(when -> keptTo(owned, when)).toList(),
                        merge.returning());
        };
    }

    private static Write.When keptTo(List<Expr> owned, Write.When when) {
        return when.match() == Write.Match.NOT_MATCHED_BY_SOURCE
                ? new Write.When(
                        when.match(), LocatedFrom.concat(owned, when.condition()), when.action(), when.assignments())
                : when;
    }

    private List<Expr> owned(From.Table table) {
        if (!table.relation().hasGhosts() || !(table.relation().placement() instanceof Placement.Hashed hashed)) {
            return List.of();
        }
        String key = Quote.name(table.alias(), hashed.key());
        return List.of(new Expr.Text(
                first ? hashed.group().isOwnedFirstSql(key) : hashed.group().isOwnedSql(key)));
    }
}
