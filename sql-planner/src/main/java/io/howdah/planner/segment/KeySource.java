package io.howdah.planner.segment;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A part of a FROM clause that can be read by itself, with the conditions on it alone. It has all of that part's rows that
 * matter to the statement, and perhaps more.
 */
record KeySource(From from, List<Expr> filters) {
    Set<String> aliases() {
        return Contents.aliases(from);
    }

    boolean isForeign() {
        return RemoteFinder.readsSegments(Contents.of(from));
    }

    /** The largest parts: the cluster's own tables stay joined, since any of them may be what makes the rows few. */
    static List<KeySource> joined(From from, List<Expr> conditions) {
        List<From> parts = new ArrayList<>();
        for (From item : items(from, true)) {
            From grown = item;
            for (From earlier : List.copyOf(parts)) {
                if (canRepeat(earlier) && canRepeat(grown) && areJoined(earlier, grown, conditions)) {
                    parts.remove(earlier);
                    grown = From.cross(earlier, grown);
                }
            }
            parts.add(grown);
        }
        return parts.stream().map(part -> of(part, conditions, canRepeat(part))).toList();
    }

    /**
     * Single items with their plain conditions, which is all that PostgreSQL is sure to apply before it runs a subquery for a
     * row. With fewer keys, that subquery could miss its rows and fail, as by a division by zero.
     */
    static List<KeySource> single(From from, List<Expr> conditions) {
        return items(from, false).stream()
                .map(item -> of(item, conditions, false))
                .toList();
    }

    private static KeySource of(From from, List<Expr> conditions, boolean withSubqueries) {
        Set<String> aliases = Contents.aliases(from);
        return new KeySource(
                from,
                conditions.stream()
                        .filter(condition -> Predicates.isOver(condition, aliases) && !Hint.is(condition))
                        .filter(condition -> Contents.of(condition).isPlain()
                                || (withSubqueries && canRepeat(Contents.of(condition))))
                        .toList());
    }

    /** Those that no outer join around them fills with NULLs. */
    private static List<From> items(From from, boolean outerJoinsToo) {
        Contents contents = Contents.of(from);
        if (!(from instanceof From.Join join)) {
            boolean once = from instanceof From.Derived || RemoteFinder.readsSegments(contents);
            return !contents.isCorrelated() && (once ? hasNoEffects(contents) : canRepeat(contents))
                    ? List.of(from)
                    : List.of();
        }
        if (join.type() == From.Join.Type.INNER) {
            return LocatedFrom.concat(items(join.left(), outerJoinsToo), items(join.right(), outerJoinsToo));
        }
        if (outerJoinsToo && canRepeat(contents) && !contents.isCorrelated()) {
            return List.of(from);
        }
        return join.type() == From.Join.Type.LEFT ? items(join.left(), outerJoinsToo) : List.of();
    }

    private static boolean areJoined(From first, From second, List<Expr> conditions) {
        return Predicates.equalities(conditions).stream()
                .anyMatch(equality -> Predicates.isOver(equality.left(), Contents.aliases(first))
                        && Predicates.isOver(equality.right(), Contents.aliases(second)));
    }

    private static boolean canRepeat(From from) {
        return canRepeat(Contents.of(from));
    }

    /** Whether the cluster can compute it a second time, and get the same rows. */
    private static boolean canRepeat(Contents contents) {
        return !RemoteFinder.readsSegments(contents)
                && hasNoEffects(contents)
                && !contents.hasSteppedCalls()
                && isRepeatable(contents);
    }

    /** A view that the planner does not look into may have a LIMIT, or call random(). */
    static boolean isRepeatable(Contents contents) {
        return PlanDraft.isRepeatable(contents)
                && contents.tables().stream()
                        .noneMatch(table ->
                                table.relation().opaque() || table.relation().policiesWrite());
    }

    /** Whether nobody can tell if it is computed early, or for nothing. */
    static boolean hasNoEffects(Contents contents) {
        return !contents.isVolatile()
                && !contents.locksRows()
                && contents.writes().isEmpty()
                && contents.keyed().isEmpty();
    }
}
