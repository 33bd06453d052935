package io.howdah.planner.segment;

import io.howdah.model.SqlError;
import io.howdah.planner.rewrite.PushFilters;
import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.FallibleConditions;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.From.Join.Type;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the largest parts of a FROM clause that foreign segments can compute, with the conditions that they can apply. */
public final class RemoteFinder {
    private static final int NO_SOURCE = -1;

    private final PlanDraft planning;
    private final boolean checked;
    private final Predicate<Query> sendable;
    private final Function<RemoteFrom, From> fetch;

    /** A FROM item: one that segments compute whole, or one that reads its foreign tables' rows from inputs. */
    sealed interface Part {}

    record Whole(RemoteFrom rows) implements Part {}

    record Mixed(From from) implements Part {}

    /**
     * @param checked whether segments may be relied on for what {@link PortableSql} checks. If not, that is only a {@link Hint}
     * @param sendable the subqueries that may run before the segments do
     * @param fetch gives the input that brings a part's rows
     */
    RemoteFinder(PlanDraft planning, boolean checked, Predicate<Query> sendable, Function<RemoteFrom, From> fetch) {
        this.planning = planning;
        this.checked = checked;
        this.sendable = sendable;
        this.fetch = fetch;
    }

    public static boolean readsSegments(Contents contents) {
        return contents.tables().stream().anyMatch(table -> table.relation().isForeign());
    }

    /** For what the segments compute from the item's rows. */
    PortableSql values(From from) {
        return new PortableSql(planning, from, checked, subquery -> false);
    }

    private PortableSql conditions(From from) {
        return new PortableSql(planning, from, checked, sendable);
    }

    /** The same as {@link #find} for all of a clause's conditions. Hints that nothing has taken are dropped. */
    Part findFor(From from, List<Expr> conditions) {
        Part part = find(from, conditions);
        conditions.removeIf(Hint::is);
        return part;
    }

    From fetched(Part part) {
        return switch (part) {
            case Whole(RemoteFrom rows) -> fetch.apply(rows);
            case Mixed(From from) -> from;
        };
    }

    /** @param conditions what the item's rows must meet. Those that the result applies are taken out. */
    private Part find(From from, List<Expr> conditions) {
        if (!readsSegments(Contents.of(from))) {
            return new Mixed(from);
        }
        Part part = switch (from) {
            case From.Table table when table.relation().isForeign() -> table(table);
            case From.Join join ->
                join.type() == Type.INNER ? innerJoin(join, conditions) : outerJoin(join, conditions);
            case From.Derived derived -> derived(derived, conditions);
            default -> new Mixed(from);
        };
        return part instanceof Whole(RemoteFrom rows) ? new Whole(filtered(rows, conditions)) : part;
    }

    private Part table(From.Table table) {
        if (table.sample() != null) {
            throw SqlError.unsupported(
                    "TABLESAMPLE cannot be applied to a foreign table", "Filter on random() instead.");
        }
        return new Whole(RemoteFrom.of(table, planning.catalog.foreignTable(table.relation())));
    }

    private RemoteFrom filtered(RemoteFrom given, List<Expr> conditions) {
        RemoteFrom rows = given;
        PortableSql portable = conditions(rows.from());
        PortableSql possible = new PortableSql(planning, rows.from(), true, sendable);
        for (Expr condition : List.copyOf(conditions)) {
            Hint hint = Hint.of(condition);
            rows = hint == null ? rows.choosing(condition) : rows;
            if (hint instanceof Hint.Keys keys
                    ? possible.acceptsAll(keys.values()) && !mayFailEarly(keys, rows.from(), conditions)
                    : portable.accepts(condition)) {
                rows = rows.filter(condition);
                conditions.remove(condition);
            } else if (!checked && possible.accepts(condition)) {
                rows = rows.hinted(new Hint.Early(condition));
            }
        }
        return rows;
    }

    private Part innerJoin(From.Join join, List<Expr> above) {
        List<From> items = new ArrayList<>();
        List<Expr> own = new ArrayList<>();
        flatten(join, items, own);
        List<Expr> all = LocatedFrom.concat(above, own);
        List<Expr> open = new ArrayList<>(all);
        List<Part> parts = new ArrayList<>();
        for (From item : items) {
            // What only follows from the conditions need not be applied if the segments cannot.
            List<Expr> offered = new ArrayList<>(LocatedFrom.concat(open, implied(Contents.aliases(item), all)));
            parts.add(find(item, offered));
            open.retainAll(offered);
        }
        while (joinOnePair(parts, Predicates.withCommonTerms(all), open)) {
            // A joined pair may meet a further item.
        }
        above.retainAll(open);
        own.retainAll(open);
        if (parts.size() == 1 && own.isEmpty()) {
            return parts.getFirst();
        }
        From joined = fetched(parts.getFirst());
        for (int i = 1; i < parts.size() - 1; i++) {
            joined = From.cross(joined, fetched(parts.get(i)));
        }
        return new Mixed(new From.Join(
                Type.INNER, joined, parts.size() == 1 ? planning.oneRow() : fetched(parts.getLast()), own));
    }

    private static void flatten(From from, List<From> items, List<Expr> conditions) {
        if (from instanceof From.Join join && join.type() == Type.INNER) {
            flatten(join.left(), items, conditions);
            flatten(join.right(), items, conditions);
            conditions.addAll(join.on());
        } else {
            items.add(from);
        }
    }

    /** What ORs say about one item, and the constants that its columns equal by way of another's. */
    private static List<Expr> implied(Set<String> aliases, List<Expr> conditions) {
        List<Expr> implied = new ArrayList<>(Predicates.impliedFor(
                aliases,
                conditions.stream()
                        .filter(condition -> !Predicates.isOver(condition, aliases))
                        .toList()));
        List<Predicates.Equality> equalities = Predicates.equalities(conditions);
        for (Predicates.Equality link : equalities) {
            if (link.left() instanceof Column own
                    && aliases.contains(own.alias())
                    && link.right() instanceof Column other
                    && own.form() == other.form()
                    && Objects.equals(own.type(), other.type())
                    && (own.type() != null || own.form() == Column.Form.FOREIGN_SERVER)) {
                equalities.stream()
                        .filter(fixed -> fixed.left().equals(other)
                                && Contents.of(fixed.right()).isConstant())
                        .forEach(fixed -> implied.add(new Expr.Binary("=", own, fixed.right())));
            }
        }
        return implied;
    }

    private boolean joinOnePair(List<Part> parts, List<Expr> all, List<Expr> open) {
        for (int first = 0; first < parts.size(); first++) {
            for (int second = first + 1; second < parts.size(); second++) {
                if (parts.get(first) instanceof Whole(RemoteFrom left)
                        && parts.get(second) instanceof Whole(RemoteFrom right)
                        && left.meets(Type.INNER, right, all)
                        && !multiplies(left, right, open)) {
                    parts.remove(second);
                    parts.set(first, new Whole(filtered(left.join(Type.INNER, right, List.of()), open)));
                    return true;
                }
            }
        }
        return false;
    }

    /** PostgreSQL computes a join's keys only for the rows that pass their own filters, and those may stay on the workers. */
    private boolean mayFailEarly(Hint.Keys keys, From from, List<Expr> conditions) {
        return !keys.values().stream().allMatch(value -> FallibleConditions.isSafeOver(value, from))
                && conditions.stream()
                        .anyMatch(condition -> !Hint.is(condition)
                                && Predicates.isOver(condition, Contents.aliases(from))
                                && !conditions(from).accepts(condition));
    }

    /** Whether the segments would send every pair of rows, for want of a condition that they cannot apply. */
    private boolean multiplies(RemoteFrom left, RemoteFrom right, List<Expr> conditions) {
        From both = From.cross(left.from(), right.from());
        PortableSql portable = conditions(both);
        List<Expr> joining = conditions.stream()
                .filter(condition -> Predicates.isOver(condition, Contents.aliases(both)))
                .filter(condition -> Contents.of(condition).uses(left.aliases())
                        && Contents.of(condition).uses(right.aliases()))
                .filter(condition -> !left.meets(Type.INNER, right, List.of(condition)))
                .toList();
        return !portable.acceptsAll(joining)
                && Predicates.equalities(
                                joining.stream().filter(portable::accepts).toList())
                        .isEmpty();
    }

    private Part outerJoin(From.Join join, List<Expr> above) {
        boolean full = join.type() == Type.FULL;
        List<Expr> on = new ArrayList<>(join.on());
        Part left = find(join.left(), full ? new ArrayList<>() : above);
        Part right = findFor(join.right(), full ? new ArrayList<>() : on);
        if (left instanceof Whole(RemoteFrom kept)
                && right instanceof Whole(RemoteFrom nullable)
                && kept.meets(join.type(), nullable, on)
                && conditions(From.cross(kept.from(), nullable.from())).acceptsAll(on)) {
            return new Whole(kept.join(join.type(), nullable, on));
        }
        return new Mixed(new From.Join(join.type(), fetched(left), fetched(right), on));
    }

    /** Null if the condition has to stay outside. One with subqueries follows a plain one that has the same columns. */
    private From.@Nullable Derived into(From.Derived derived, Expr condition) {
        Contents contents = Contents.of(condition);
        if (!contents.hasSubLink()) {
            return PushFilters.into(derived, condition);
        }
        // Each arm of a set operation would run the subquery anew.
        if (!conditions(derived).accepts(condition)
                || !(derived.query() instanceof Select || KeySource.isRepeatable(contents))) {
            return null;
        }
        List<Expr> columns = contents.columns().stream()
                .filter(column -> column.alias().equals(derived.alias()))
                .<Expr>map(column -> column)
                .toList();
        From.Derived marked = PushFilters.into(derived, new Hint.Keys(NO_SOURCE, columns).expr());
        Rewriter restoring = new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                if (!(Hint.of(expr) instanceof Hint.Keys(int source, List<Expr> inside)) || source != NO_SOURCE) {
                    return expr;
                }
                Map<Expr, Expr> names = new HashMap<>();
                IntStream.range(0, columns.size()).forEach(i -> names.put(columns.get(i), inside.get(i)));
                return Rewriter.replacing(names).expr(condition);
            }
        };
        return marked == null ? null : (From.Derived) restoring.from(marked);
    }

    /** A subquery that does more than pick rows and compute columns is left for {@link CutFetches}'s next visit. */
    private Part derived(From.Derived original, List<Expr> conditions) {
        From.Derived derived = original;
        for (Expr condition : List.copyOf(conditions)) {
            From.Derived filtered =
                    Predicates.isOver(condition, Set.of(derived.alias())) ? into(derived, condition) : null;
            if (filtered != null) {
                derived = filtered;
                conditions.remove(condition);
            }
        }
        if (planning.mode != PlanDraft.Mode.GATHER
                && derived.query() instanceof Select select
                && select.from() != null
                && select.grouping() == null
                && select.finish().equals(Finish.NONE)) {
            List<Expr> where = new ArrayList<>(select.where());
            if (findFor(select.from(), where) instanceof Whole(RemoteFrom rows)
                    && where.isEmpty()
                    && select.outputs().stream().allMatch(values(rows.from())::outputs)) {
                return new Whole(rows.as(derived, select.outputs()));
            }
        }
        return new Mixed(derived);
    }
}
