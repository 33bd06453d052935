package io.howdah.planner.write;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs an INSERT ... SELECT whole on the shards, with its groups and windows formed shard by shard. That changes the
 * answer, so the user must ask for it; but every new row must still be on the shard that its key belongs to.
 */
public final class ShardBatchPlanner {
    private final PlanDraft planning;
    private final Write.Insert insert;
    /** The calls that take the key out of an array. */
    private final Set<Expr> unnests = new HashSet<>();

    /** By the alias of each item in FROM that does so, the key's column. */
    private final Map<String, Column> unpacked = new HashMap<>();

    public ShardBatchPlanner(PlanDraft planning, Write.Insert insert) {
        this.planning = planning;
        this.insert = insert;
    }

    /** The rule that the statement breaks; empty if there is none. */
    public Optional<String> obstacle() {
        Contents source = Contents.of(insert.source());
        if (!(insert.target().relation().placement() instanceof Placement.Hashed target)) {
            return Optional.of("the target is not distributed by a key");
        }
        if (source.isVolatile()) {
            return Optional.of("the statement calls a volatile function");
        }
        if (source.blocks().stream().anyMatch(block -> block.finish().limits())) {
            return Optional.of("the statement has a LIMIT or an OFFSET");
        }
        if (source.tables().stream()
                .anyMatch(table -> !(table.relation().placement() instanceof Placement.Reference)
                        && !(table.relation().placement() instanceof Placement.Hashed hashed
                                && hashed.group().id() == target.group().id()))) {
            return Optional.of("a source is not colocated with the target");
        }
        if (source.needsCatalog() || source.locksRows() || !InsertPlanner.hasSimpleTail(insert)) {
            return Optional.of("part of the statement can run only on the catalog");
        }
        if (!isKey(insert.source(), InsertPlanner.keyPosition(insert), false)) {
            return Optional.of("the target's key is neither the source's key column nor unnest(array_agg(key))");
        }
        PlanDraft trial = planning.again(PlanDraft.Mode.SHARD_LOCAL);
        new QueryPlanner(trial).plan(insert.source());
        return trial.hasMoves() ? Optional.of("the sources are not joined on the distribution key") : Optional.empty();
    }

    /** For a statement without an obstacle. */
    public Ready plan() {
        ColocationGroup group = ((Placement.Hashed) insert.target().relation().placement()).group();
        Expr.Parameter ranges = planning.sessionValues.reserve("int4range[]");
        From.Function tasks =
                new From.Function(Expr.of("pg_catalog.unnest(?)", ranges), planning.aliases.fresh("task"), "(shards)");
        Column shards = new Column(tasks.alias(), "shards", null);
        Query source = new Rewriter() {
            @Override
            public From from(From from) {
                if (from instanceof From.Table table && table.key().isPresent()) {
                    Expr shard = Expr.of(
                            group.shards().shardSql("?"),
                            PlanDraft.hash(table.key().get(), group.keyType()));
                    return new From.Join(
                            From.Join.Type.INNER,
                            table,
                            planning.oneRow(),
                            List.of(new Expr.Binary("<@", shard, shards)));
                }
                Column key = from instanceof From.Function item ? unpacked.get(item.alias()) : null;
                return key == null ? super.from(from) : guarded((From.Function) from, key);
            }

            @Override
            public Expr expr(Expr expr) {
                // Set-returning calls in one list advance together, and one that runs out first is padded with NULL.
                return expr instanceof Call call && unnests.contains(call)
                        ? guarded(call, subscripts(call))
                        : super.expr(expr);
            }
        }.query(insert.source());
        // Tasks that share a connection share one statement, and so one snapshot.
        From.Derived each = planning.aliases.derive(source, "batch");
        Query all = new Select(each.columns(), From.cross(tasks, each), List.of());
        Write.Insert placed =
                new Write.Insert(insert.target(), insert.fields(), all, insert.onConflict(), insert.returning());
        return new Ready(placed, Stage.Role.DIRECT, new Sites.Shards(group.shards(), ranges.number()), null);
    }

    private From guarded(From.Function item, Column key) {
        RowsFrom rows = RowsFrom.of(item).orElseThrow();
        Call unnest = (Call) rows.callFor(key).orElseThrow();
        return rows.replacing(key, subscripts(unnest), ShardBatchPlanner::guarded, planning.aliases);
    }

    private static Expr guarded(Expr key, Expr subscript) {
        return Expr.of("howdah.batch_key(?, ?)", key, subscript);
    }

    private static Expr subscripts(Call unnest) {
        return Expr.of(
                "pg_catalog.generate_subscripts(?, 1)", unnest.arguments().getFirst());
    }

    /** Whether an output is the distribution key or, if {@code array}, exactly {@code array_agg(key)}. */
    private boolean isKey(Query query, int output, boolean array) {
        return switch (query) {
            case Select select ->
                (select.grouping() == null || select.grouping().sets() == null || array)
                        && isKey(select.outputs().get(output), select.from(), array);
            case Query.SetOperation operation -> operation.arms().stream().allMatch(arm -> isKey(arm, output, array));
            case Query.With with -> isKey(with.body(), output, array);
            case Query.Values values -> false;
        };
    }

    private boolean isKey(Expr expr, @Nullable From from, boolean array) {
        var key = insert.target().relation().key().orElseThrow();
        return switch (expr) {
            case Expr.Cast cast ->
                !array
                        && (cast.type().equals(key.type().sql())
                                || KeyType.of(cast.type(), false)
                                        .equals(key.type().keyType()))
                        && isKey(cast.value(), from, false);
            case Column column ->
                switch (preserved(from, column.alias())) {
                    case From.Table table ->
                        !array
                                && table.key().equals(Optional.of(column))
                                && (!key.storedType().contains("(")
                                        || table.relation()
                                                .key()
                                                .orElseThrow()
                                                .storedType()
                                                .equals(key.storedType()));
                    case From.Derived derived ->
                        derived.columns().contains(column)
                                && isKey(derived.query(), derived.columns().indexOf(column), array);
                    case From.Function item
                    when !array && unpacksKey(item, column, from) -> {
                        unpacked.put(item.alias(), column);
                        yield true;
                    }
                    case null, default -> false;
                };
            case Call call
            when call.distinct()
                    || call.filter() != null
                    || call.window() != null
                    || call.arguments().size() != 1 -> false;
            case Call call
            when array -> call.is("array_agg") && isKey(call.arguments().getFirst(), from, false);
            case Call call
            when call.is("unnest") && isKey(call.arguments().getFirst(), from, true) -> {
                unnests.add(call);
                yield true;
            }
            case Call call -> call.is("any_value") && isKey(call.arguments().getFirst(), from, false);
            default -> false;
        };
    }

    private boolean unpacksKey(From.Function item, Column column, @Nullable From from) {
        return RowsFrom.of(item).flatMap(rows -> rows.callFor(column)).orElse(null) instanceof Call call
                && call.is("unnest")
                && isKey(call.arguments().getFirst(), from, true);
    }

    /** The item with this alias, unless an outer join may make up rows for it. */
    private static @Nullable From preserved(@Nullable From from, String alias) {
        if (from instanceof From.Join join) {
            From left = join.type() == From.Join.Type.FULL ? null : preserved(join.left(), alias);
            return left != null || join.type() != From.Join.Type.INNER ? left : preserved(join.right(), alias);
        }
        return from instanceof From.Named named && named.alias().equals(alias) ? named : null;
    }
}
