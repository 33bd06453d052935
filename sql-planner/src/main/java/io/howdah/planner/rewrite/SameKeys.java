package io.howdah.planner.rewrite;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.write.WritePlanner;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Has a statement's assignments to distribution keys fail unless they leave the key as it is, as an ORM's often do. It is
 * then no key update, and needs none of a key update's locks.
 *
 * <pre>
 * SET k = $1   becomes   SET k = howdah.same_key($1, t.k)
 * </pre>
 */
public final class SameKeys extends Rewriter {
    public static final Routine SAME_KEY = Routine.scalar("howdah.same_key");

    private final List<Integer> parameters = new ArrayList<>();
    private int guards;
    private boolean likely = true;

    /** The two parameters of {@code SET k = $1 WHERE k = $2}, or none. */
    public List<Integer> parameters() {
        return guards == 1 ? List.copyOf(parameters) : List.of();
    }

    /** False for a value such as {@code k + 1}. */
    public boolean isLikely() {
        return likely;
    }

    @Override
    public Write write(Write original) {
        Write write = super.write(original);
        if (!WritePlanner.changesKey(write) || isBlindUnderPolicies(write)) {
            return write;
        }
        return switch (write) {
            case Write.Change change ->
                new Write.Change(
                        change.target(),
                        guarded(write, change.assignments(), change.where()),
                        change.from(),
                        change.where(),
                        change.returning());
            case Write.Insert insert -> {
                Write.OnConflict conflict = Objects.requireNonNull(insert.onConflict());
                yield new Write.Insert(
                        insert.target(),
                        insert.fields(),
                        insert.source(),
                        new Write.OnConflict(
                                conflict.arbiter(),
                                guarded(write, conflict.assignments(), List.of()),
                                conflict.where()),
                        insert.returning());
            }
            case Write.Merge merge ->
                new Write.Merge(
                        merge.target(),
                        merge.source(),
                        merge.on(),
                        merge.whens().stream()
                                .map(when -> when.action() != Write.Action.UPDATE
                                        ? when
                                        : new Write.When(
                                                when.match(),
                                                when.condition(),
                                                when.action(),
                                                guarded(write, when.assignments(), List.of())))
                                .toList(),
                        merge.returning());
        };
    }

    /** The guard reads the key, and PostgreSQL adds the policies for SELECT to a write that reads a column. */
    private static boolean isBlindUnderPolicies(Write write) {
        return write instanceof Write.Change
                && write.target().relation().access().isFiltered()
                && !WritePlanner.readsTarget(write);
    }

    private List<Write.Assignment> guarded(Write write, List<Write.Assignment> assignments, List<Expr> where) {
        Relation.Attribute attribute = write.target().relation().key().orElseThrow();
        Expr.Column key = write.target().table().column(attribute);
        List<Write.Assignment> all = new ArrayList<>(assignments);
        all.replaceAll(assignment -> {
            Expr value = assignment.value();
            if (!assignment.fields().equals(List.of(new Write.Field(attribute, null)))
                    || value.equals(Expr.Text.DEFAULT)) {
                return assignment;
            }
            likely &= !(value instanceof Expr.Binary
                    && Contents.of(value).columns().contains(key));
            noteParameters(value, key, where);
            String type = attribute.type().sql();
            return new Write.Assignment(
                    assignment.fields(), new Expr.Call(SAME_KEY, new Expr.Cast(value, type), new Expr.Cast(key, type)));
        });
        return all;
    }

    private void noteParameters(Expr value, Expr.Column key, List<Expr> where) {
        guards++;
        for (Predicates.Equality equality : Predicates.equalities(where)) {
            if (value instanceof Expr.Parameter given
                    && equality.left().equals(key)
                    && equality.right() instanceof Expr.Parameter wanted) {
                parameters.addAll(List.of(given.number(), wanted.number()));
                return;
            }
        }
    }
}
