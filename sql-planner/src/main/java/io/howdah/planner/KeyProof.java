package io.howdah.planner;

import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.rewrite.SessionValues;
import io.howdah.planner.route.KeyRouter;
import io.howdah.planner.route.KeyedCalls;
import io.howdah.planner.stage.Lending;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.write.StatementEffects;
import io.howdah.planner.write.WriteMode;
import io.howdah.planner.write.WriteModes;
import io.howdah.planner.write.WritePlanner;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.OneKey;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Proves that one statement of a routine can run as it stands, on the worker whose key one of its parameters gives. */
public final class KeyProof extends Rewriter {
    private boolean asksTime;

    private KeyProof() {}

    /**
     * The proof's parameter is one of the statement's own.
     *
     * @param twins for each parameter, the first that always has the same value, counted from 0
     */
    public static Optional<OneKey> of(String canonical, List<Integer> twins, Catalog catalog) {
        Aliases aliases = new Aliases();
        KeyProof proof = new KeyProof();
        Statement parsed = new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Expr.Parameter(int number, String type)
                        ? new Expr.Parameter(twins.get(number - 1) + 1, type)
                        : super.expr(expr);
            }
        }.statement(proof.statement(StatementParser.parse(canonical, catalog, aliases)));
        Statement statement = Objects.requireNonNullElse(KeyedCalls.mark(parsed, catalog), parsed);
        Contents contents = Contents.of(statement);
        StatementEffects.enforceRestrictions(contents);
        List<Relation> written = contents.writes().stream()
                .map(write -> write.target().relation())
                .toList();
        List<Relation> tables = Stream.of(
                        contents.tables().stream().map(From.Table::relation),
                        written.stream(),
                        contents.keyed().stream().flatMap(called -> called.tables().stream()))
                .flatMap(some -> some)
                .distinct()
                .toList();
        if (contents.needsCatalog()
                || contents.readsPlacedView()
                || tables.stream().anyMatch(table -> table.unlogged() || table.policiesWrite() || table.isForeign())
                || contents.writes().stream().anyMatch(WritePlanner::changesKey)
                || new WriteModes(statement, catalog, PlannerOptions.Caller.TRIGGER)
                        .choose(write -> false)
                        .isStepped()) {
            return Optional.empty();
        }
        boolean writes = !written.isEmpty() || contents.locksRows();
        OneKey own = new OneKey(
                -1,
                tables,
                writes || contents.keyed().stream().anyMatch(OneKey::writes),
                proof.asksTime
                        || contents.keyed().stream().anyMatch(OneKey::asksTime)
                        || tables.stream().anyMatch(table -> table.clockUse() != Relation.ClockUse.NONE),
                written.stream().anyMatch(Relation::hasTriggers)
                        || contents.keyed().stream().anyMatch(OneKey::firesTriggers));
        if (tables.stream().allMatch(table -> table.placement() instanceof Placement.Reference)) {
            boolean usesOwnCopy = contents.columns().stream().allMatch(KeyProof::isAlikeInAllCopies);
            return writes || !usesOwnCopy ? Optional.empty() : Optional.of(own);
        }
        PlannerOptions options =
                new PlannerOptions(twins.size(), true, false, false, true, PlannerOptions.Caller.TRIGGER, Set.of());
        PlanDraft draft = new PlanDraft(
                statement,
                catalog,
                aliases,
                options,
                new SessionValues(catalog, twins.size()),
                WriteMode.NATIVE,
                new Lending(statement),
                PlanDraft.Mode.ROUTED);
        return Optional.ofNullable(new KeyRouter(draft).keys(statement))
                .filter(keys -> contents.columns().stream().allMatch(KeyProof::isAlikeInAllCopies))
                .flatMap(KeyProof::onlyParameter)
                .map(own::by);
    }

    /** A worker has other system columns than a statement shows. */
    private static boolean isAlikeInAllCopies(Expr.Column column) {
        return column.form() == Expr.Column.Form.WHOLE_ROW
                || (column.form() == Expr.Column.Form.PLAIN && !column.name().matches("ctid|[xc]m(in|ax)"));
    }

    /** A cast to a shorter text may give another key. One to a smaller integer gives an error. */
    private static Optional<Integer> onlyParameter(List<RoutingKeys> all) {
        List<Optional<Integer>> parameters = all.stream()
                .map(keys -> keys.isOneValue()
                                && Objects.requireNonNull(keys.keys()).getFirst()
                                        instanceof
                                        RoutingKeys.Key(RoutingKeys.Argument(int number), boolean array, int room)
                                && (room == KeyType.ANY_ROOM
                                        || keys.group().keyType().equals(KeyType.INTEGER))
                                && keys.group().id() == all.getFirst().group().id()
                        ? Optional.of(number - 1)
                        : Optional.<Integer>empty())
                .distinct()
                .toList();
        return parameters.size() == 1 ? parameters.getFirst() : Optional.empty();
    }

    /** A worker's copy of a routine has the transaction's time and the session's custom settings. */
    @Override
    public Expr expr(Expr original) {
        Expr expr = super.expr(original);
        if (expr instanceof Expr.Call call && call.routine().reach() == Routine.Place.SESSION) {
            boolean isClock = ClockNames.FUNCTIONS.contains(call.routine().sql());
            asksTime |= isClock;
            return isClock || readsCustomSetting(call) ? sameOnWorkers(call) : expr;
        }
        if (expr instanceof Expr.CatalogOnly(Expr value, Routine.Place reach)
                && reach == Routine.Place.SESSION
                && !(value instanceof Expr.Cast)
                && !value.equals(new Expr.Text("CURRENT_CATALOG"))) {
            asksTime = true;
            return value;
        }
        return expr;
    }

    private static boolean readsCustomSetting(Expr.Call call) {
        return call.is("current_setting")
                && call.arguments().getFirst() instanceof Expr.Cast(Expr.Text(String name), String type)
                && name.contains(".");
    }

    private static Expr sameOnWorkers(Expr.Call call) {
        return new Expr.Call(
                Routine.scalar(call.routine().sql()), call.arguments().toArray(Expr[]::new));
    }
}
