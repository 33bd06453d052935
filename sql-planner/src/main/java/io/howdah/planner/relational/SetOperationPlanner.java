package io.howdah.planner.relational;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.planner.plan.Output;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.Locus.Hashed;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Plans UNION, INTERSECT and EXCEPT. All but UNION ALL need equal rows of every arm on one server. */
final class SetOperationPlanner {
    private static final String WHY = "a set operation's arms are not hashed alike";

    private final PlanDraft planning;

    SetOperationPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    LocatedQuery plan(Query.SetOperation operation) {
        List<LocatedQuery> arms = withOneCollation(
                operation,
                operation.arms().stream().map(new QueryPlanner(planning)::plan).toList());
        if (arms.stream().noneMatch(arm -> arm.locus().isOnWorkers())) {
            boolean anywhere = arms.stream().allMatch(arm -> arm.locus() instanceof Locus.Replicated);
            boolean ordered = arms.stream().anyMatch(arm -> arm.locus().equals(new Locus.OnCatalog(true)));
            return new LocatedQuery(of(operation, arms), anywhere ? Locus.replicated() : new Locus.OnCatalog(ordered));
        }
        Locus shared = shared(arms);
        if (operation.isUnionAll() ? arms.stream().allMatch(arm -> arm.locus().isOnWorkers()) : hasKey(shared)) {
            return new LocatedQuery(of(operation, arms), shared);
        }
        if (operation.isUnionAll()) {
            // An arm that is not on the workers must appear on just one.
            return new LocatedQuery(
                    of(
                            operation,
                            each(
                                    arms,
                                    rows -> rows.locus().isOnWorkers()
                                            ? rows
                                            : new LocatedFrom(
                                                    planning.move(rows, new Output.ToOne(), null, List.of(), WHY),
                                                    Locus.strewn()))),
                    Locus.strewn());
        }
        List<LocatedQuery> together = together(arms, !operation.operator().endsWith("ALL"));
        return new LocatedQuery(
                of(operation, together),
                together.getFirst().locus().isOnWorkers() ? shared(together) : Locus.catalog());
    }

    /** An arm's COLLATE wins over the others' collations, but not once its rows have moved. So all arms get it. */
    private List<LocatedQuery> withOneCollation(Query.SetOperation operation, List<LocatedQuery> arms) {
        List<ValueType> types =
                SqlWriter.whole(operation).render(parameter -> "").contains(" COLLATE ")
                        ? planning.catalog.types(operation).orElse(List.of())
                        : List.of();
        if (types.stream().allMatch(type -> type.collation().isEmpty())) {
            return arms;
        }
        List<LocatedQuery> collated = new ArrayList<>();
        for (LocatedQuery arm : arms) {
            LocatedFrom rows = planning.place(arm, "arm");
            List<Expr> outputs = new ArrayList<>(StageBuilder.columns(rows));
            for (int i = 0; i < outputs.size(); i++) {
                ValueType type = types.get(i);
                if (!type.collation().isEmpty()) {
                    Expr value = new Expr.Cast(outputs.get(i), type.sql());
                    outputs.set(i, Expr.of("(? ?)", value, new Expr.Text("COLLATE " + type.collation())));
                }
            }
            collated.add(new LocatedQuery(rows.select(outputs), rows.locus().project(outputs)));
        }
        return collated;
    }

    private LocatedFrom asSet(LocatedFrom rows, boolean dropsDuplicates) {
        if (dropsDuplicates && rows.from() instanceof From.Moved moved) {
            planning.readAsSet(moved);
        }
        return rows;
    }

    private List<LocatedQuery> together(List<LocatedQuery> arms, boolean dropsDuplicates) {
        List<LocatedFrom> placed =
                arms.stream().map(arm -> planning.place(arm, "arm")).toList();
        List<Expr> candidates = new ArrayList<>();
        List<Expr.Column> first = StageBuilder.columns(placed.getFirst());
        for (int output = 0; output < first.size(); output++) {
            int position = output;
            Set<KeyType> types = new HashSet<>();
            placed.forEach(arm ->
                    types.add(planning.types.keyType(StageBuilder.columns(arm).get(position), arm)));
            if (types.size() == 1 && !types.contains(null)) {
                candidates.add(first.get(position));
            }
        }
        Expr best = planning.bestKey(placed.getFirst(), candidates);
        if (best == null) {
            return each(
                    arms,
                    rows -> asSet(
                            planning.gather(rows, "a set operation has no column to repartition by"), dropsDuplicates));
        }
        ColocationGroup group =
                planning.groupFor(Objects.requireNonNull(planning.types.keyType(best, placed.getFirst())));
        return each(arms, rows -> {
            Expr key = StageBuilder.columns(rows).get(first.indexOf(best));
            boolean there = rows.locus() instanceof Hashed hashed
                    && hashed.group().id() == group.id()
                    && hashed.keys().contains(key);
            return there ? rows : asSet(planning.repartition(rows, key, group, List.of(), WHY), dropsDuplicates);
        });
    }

    private List<LocatedQuery> each(List<LocatedQuery> arms, UnaryOperator<LocatedFrom> move) {
        List<LocatedQuery> moved = new ArrayList<>();
        for (LocatedQuery arm : arms) {
            LocatedFrom rows = planning.place(arm, "arm");
            List<Expr> columns = List.copyOf(StageBuilder.columns(rows));
            LocatedFrom there = move.apply(rows);
            moved.add(new LocatedQuery(there.select(columns), there.locus().project(columns)));
        }
        return moved;
    }

    /** The keys that every arm has at the same output. */
    private static Locus shared(List<LocatedQuery> arms) {
        if (!(arms.getFirst().locus() instanceof Hashed first)) {
            return Locus.strewn();
        }
        Set<Expr> keys = new HashSet<>(first.keys());
        for (LocatedQuery arm : arms) {
            if (!(arm.locus() instanceof Hashed other)
                    || other.group().id() != first.group().id()) {
                return Locus.strewn();
            }
            keys.retainAll(other.keys());
        }
        return new Hashed(first.group(), keys, Set.of());
    }

    private static boolean hasKey(Locus locus) {
        return locus instanceof Hashed hashed && !hashed.keys().isEmpty();
    }

    private static Query of(Query.SetOperation operation, List<LocatedQuery> arms) {
        return new Query.SetOperation(
                operation.operator(), arms.stream().map(LocatedQuery::query).toList());
    }
}
