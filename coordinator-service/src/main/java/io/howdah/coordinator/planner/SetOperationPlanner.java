package io.howdah.coordinator.planner;

import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.planner.Locus.Hashed;
import io.howdah.coordinator.sql.Expr;
import io.howdah.coordinator.sql.Query;
import io.howdah.coordinator.sql.SqlWriter;
import io.howdah.coordinator.sql.ValueType;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Plans UNION, INTERSECT and EXCEPT. All but UNION ALL need equal rows of every arm on one server. */
final class SetOperationPlanner {
    private static final String WHY = "a set operation's arms are not hashed alike";

    private final Planning planning;

    SetOperationPlanner(Planning planning) {
        this.planning = planning;
    }

    Planned plan(Query.SetOperation operation) {
        List<Planned> arms = withOneCollation(
                operation,
                operation.arms().stream().map(new QueryPlanner(planning)::plan).toList());
        if (arms.stream().noneMatch(arm -> arm.locus().isOnWorkers())) {
            boolean anywhere = arms.stream().allMatch(arm -> arm.locus() instanceof Locus.Replicated);
            boolean ordered = arms.stream().anyMatch(arm -> arm.locus().equals(new Locus.OnCatalog(true)));
            return new Planned(of(operation, arms), anywhere ? Locus.replicated() : new Locus.OnCatalog(ordered));
        }
        Locus shared = shared(arms);
        if (operation.isUnionAll() ? arms.stream().allMatch(arm -> arm.locus().isOnWorkers()) : hasKey(shared)) {
            return new Planned(of(operation, arms), shared);
        }
        if (operation.isUnionAll()) {
            // An arm that is not on the workers must appear on just one.
            return new Planned(
                    of(
                            operation,
                            each(
                                    arms,
                                    rows -> rows.locus().isOnWorkers()
                                            ? rows
                                            : new Placed(
                                                    planning.move(rows, new Output.ToOne(), null, List.of(), WHY),
                                                    Locus.strewn()))),
                    Locus.strewn());
        }
        List<Planned> together = together(arms);
        return new Planned(
                of(operation, together),
                together.getFirst().locus().isOnWorkers() ? shared(together) : Locus.catalog());
    }

    /** An arm's COLLATE wins over the others' collations, but not once its rows have moved. So all arms get it. */
    private List<Planned> withOneCollation(Query.SetOperation operation, List<Planned> arms) {
        List<ValueType> types =
                SqlWriter.whole(operation).render(parameter -> "").contains(" COLLATE ")
                        ? planning.catalog.types(operation).orElse(List.of())
                        : List.of();
        if (types.stream().allMatch(type -> type.collation().isEmpty())) {
            return arms;
        }
        List<Planned> collated = new ArrayList<>();
        for (Planned arm : arms) {
            Placed rows = planning.place(arm, "arm");
            List<Expr> outputs = new ArrayList<>(StageBuilder.columns(rows));
            for (int i = 0; i < outputs.size(); i++) {
                ValueType type = types.get(i);
                if (!type.collation().isEmpty()) {
                    Expr value = new Expr.Cast(outputs.get(i), type.sql());
                    outputs.set(i, Expr.of("(? ?)", value, new Expr.Text("COLLATE " + type.collation())));
                }
            }
            collated.add(new Planned(rows.select(outputs), rows.locus().project(outputs)));
        }
        return collated;
    }

    private List<Planned> together(List<Planned> arms) {
        List<Placed> placed =
                arms.stream().map(arm -> planning.place(arm, "arm")).toList();
        for (int output = 0; output < arms.getFirst().query().width(); output++) {
            int position = output;
            Set<KeyType> types = new HashSet<>();
            placed.forEach(arm ->
                    types.add(planning.types.keyType(StageBuilder.columns(arm).get(position), arm)));
            if (types.size() == 1 && !types.contains(null)) {
                ColocationGroup group = planning.groupFor(types.iterator().next());
                return each(arms, rows -> {
                    Expr key = StageBuilder.columns(rows).get(position);
                    boolean there = rows.locus() instanceof Hashed hashed
                            && hashed.group().id() == group.id()
                            && hashed.keys().contains(key);
                    return there ? rows : planning.repartition(rows, key, group, List.of(), WHY);
                });
            }
        }
        return each(arms, rows -> planning.gather(rows, "a set operation has no column to repartition by"));
    }

    private List<Planned> each(List<Planned> arms, UnaryOperator<Placed> move) {
        List<Planned> moved = new ArrayList<>();
        for (Planned arm : arms) {
            Placed rows = planning.place(arm, "arm");
            List<Expr> columns = List.copyOf(StageBuilder.columns(rows));
            Placed there = move.apply(rows);
            moved.add(new Planned(there.select(columns), there.locus().project(columns)));
        }
        return moved;
    }

    /** The keys that every arm has at the same output. */
    private static Locus shared(List<Planned> arms) {
        if (!(arms.getFirst().locus() instanceof Hashed first)) {
            return Locus.strewn();
        }
        Set<Expr> keys = new HashSet<>(first.keys());
        for (Planned arm : arms) {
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

    private static Query of(Query.SetOperation operation, List<Planned> arms) {
        return new Query.SetOperation(
                operation.operator(), arms.stream().map(Planned::query).toList());
    }
}
