package io.howdah.planner.route;

import io.howdah.model.ColocationGroup;
import io.howdah.model.Placement;
import io.howdah.planner.Catalog;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets the functions that keep to {@linkplain OneKey one key} run on its worker, and not be stepped. The key must be a constant,
 * which then routes the statement, or the distribution key of the row at hand.
 */
public final class KeyedCalls extends Rewriter {
    private final Catalog catalog;
    private boolean hasOuterJoin;

    private KeyedCalls(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Null unless the statement has stepped calls, and all of them are such. */
    public static @Nullable Statement mark(Statement statement, Catalog catalog) {
        if (!Contents.of(statement).hasSteppedCalls()) {
            return null;
        }
        KeyedCalls marker = new KeyedCalls(catalog);
        Statement marked = marker.statement(statement);
        Contents contents = Contents.of(marked);
        // An outer join or a grouping set gives a key of NULL, on any worker.
        boolean makesNulls = marker.hasOuterJoin
                || contents.blocks().stream()
                        .anyMatch(block ->
                                block.grouping() != null && block.grouping().sets() != null);
        boolean allKnown = keyed(contents).stream()
                .allMatch(
                        call -> Contents.of(keyOf(call)).isConstant() || (!makesNulls && isForOwnRow(call, contents)));
        return allKnown && !contents.hasSteppedCalls() ? marked : null;
    }

    @Override
    public From from(From from) {
        hasOuterJoin |= from instanceof From.Join join && join.type() != From.Join.Type.INNER;
        return super.from(from);
    }

    @Override
    public Expr expr(Expr original) {
        Expr expr = super.expr(original);
        if (!(expr instanceof Expr.Call call) || !call.routine().stepped()) {
            return expr;
        }
        Routine routine = call.routine();
        OneKey proof = catalog.oneKey(routine).orElse(null);
        if (proof == null
                || proof.parameter() >= call.arguments().size()
                || call.arguments().stream().anyMatch(KeyedCalls::isNamed)) {
            return call;
        }
        Routine.Place place = routine.reach().isVolatile() ? Routine.Place.SHARD_LOCAL : Routine.Place.KEYED;
        return new Expr.Call(
                new Routine(routine.sql(), routine.kind(), place, false, proof),
                call.arguments().toArray(Expr[]::new));
    }

    private static boolean isNamed(Expr argument) {
        return argument instanceof Expr.Phrase(List<Expr> parts) && parts.contains(new Expr.Text("=>"));
    }

    private static List<Expr.Call> keyed(Contents contents) {
        return contents.calls().stream()
                .filter(call -> call.routine().keyed() != null)
                .toList();
    }

    private static Expr keyOf(Expr.Call call) {
        return call.arguments()
                .get(Objects.requireNonNull(call.routine().keyed()).parameter());
    }

    private static ColocationGroup groupOf(Expr.Call call) {
        return Objects.requireNonNull(
                Objects.requireNonNull(call.routine().keyed()).group());
    }

    /** Whether its key is that of a row which is stored on the same worker. */
    private static boolean isForOwnRow(Expr.Call call, Contents contents) {
        List<From.Table> tables = new ArrayList<>(contents.tables());
        contents.writes().forEach(write -> tables.add(write.target().table()));
        return tables.stream()
                .anyMatch(table -> table.relation().placement() instanceof Placement.Hashed hashed
                        && hashed.group().id() == groupOf(call).id()
                        && table.key().orElseThrow().equals(Predicates.bare(keyOf(call))));
    }

    /** The keys that are constants. One is empty if it cannot be routed by. */
    static List<Optional<RoutingKeys>> constants(Contents contents, KeyFacts facts) {
        return keyed(contents).stream()
                .filter(call -> !isForOwnRow(call, contents))
                .map(call -> Optional.ofNullable(facts.about(keyOf(call), null, List.of()))
                        .filter(fact -> fact.type().equals(groupOf(call).keyType()))
                        .map(fact -> KeyValues.of(groupOf(call), fact)))
                .toList();
    }

    /** Whether a stage that is not a whole routed statement may make its calls. How often a volatile one is made would show. */
    public static boolean areForOwnRows(Contents contents) {
        return keyed(contents).stream()
                .allMatch(call -> call.routine().reach() == Routine.Place.KEYED
                        && contents.moved().isEmpty()
                        && isForOwnRow(call, contents));
    }
}
