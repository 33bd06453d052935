package io.howdah.planner.route;

import com.google.common.collect.Lists;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.plan.ClaimLookup;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.tree.Access;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.GlobalKey;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.ValueType;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Routes a statement by a unique index that lacks the distribution column.
 *
 * <pre>
 * WHERE id = 7   becomes   WHERE id = 7 AND tenant = $home,   after   SELECT home FROM claims WHERE c1 = 7
 * </pre>
 */
public final class ClaimRouter {
    private final PlanDraft planning;
    private final Statement statement;

    /** A table whose one row that matters has these values in an index. */
    private record Match(From.Table table, GlobalKey index, List<KeyFacts.Fact> values) {}

    /** Plans the statement that has the added condition. */
    public interface Whole {
        Plan.Stages plan(Statement narrowed, List<RoutingKeys> keys);
    }

    public ClaimRouter(PlanDraft planning, Statement statement) {
        this.planning = planning;
        this.statement = statement;
    }

    /** Returns {@code otherwise} if no index helps. */
    public Plan.Body plan(Whole whole, Plan.Body otherwise) {
        Contents contents = Contents.of(statement);
        // It may have to run twice.
        if (contents.isVolatile()
                || !contents.keyed().isEmpty()
                || Stream.concat(
                                contents.tables().stream(),
                                contents.writes().stream()
                                        .map(write -> write.target().table()))
                        .anyMatch(table -> table.relation().policiesWrite())) {
            return otherwise;
        }
        List<Select> blocks = new ArrayList<>(contents.blocks());
        if (statement instanceof Write.Change change) {
            blocks.addFirst(rowsOf(change));
        }
        for (Match match : blocks.stream().flatMap(this::matches).toList()) {
            boolean needsRow = needsRow(statement, match.table);
            if (!needsRow && (statement instanceof Write || contents.locksRows())) {
                continue;
            }
            Column key = match.table.key().orElseThrow();
            Expr.Parameter home = planning.sessionValues.reserve(
                    Objects.requireNonNull(key.type()).sql());
            Statement narrowed = narrow(match.table, new Expr.Binary("=", key, home));
            List<RoutingKeys> keys = new KeyRouter(planning.of(narrowed)).keys(narrowed);
            if (keys != null) {
                return new Plan.Claimed(
                        lookup(match, home),
                        keys,
                        whole.plan(narrowed, keys),
                        needsRow,
                        contents.tables().size() == 1,
                        otherwise);
            }
        }
        return otherwise;
    }

    private static Select rowsOf(Write.Change change) {
        From target = change.target().table();
        return new Select(
                List.of(), change.from() == null ? target : From.cross(target, change.from()), change.where());
    }

    private Stream<Match> matches(Select block) {
        From from = block.from();
        if (from == null) {
            return Stream.empty();
        }
        List<Expr> conditions = LocatedFrom.concat(block.where(), Predicates.holdingIn(from));
        return inEveryRow(from).stream()
                .flatMap(leaf -> leaf instanceof From.Table table ? Stream.of(table) : Stream.empty())
                .filter(table -> table.key().isPresent()
                        && table.sample() == null
                        && table.relation().stepped().contains(Relation.Operation.INSERT)
                        && planning.facts.keys(table).isEmpty())
                .flatMap(table -> planning.catalog.globalKeys(table.relation().root()).keys().stream()
                        .flatMap(index -> Stream.ofNullable(match(table, index, conditions))));
    }

    private @Nullable Match match(From.Table table, GlobalKey index, List<Expr> conditions) {
        Select parsed = (Select) StatementParser.parse(index.definition(), planning.catalog, new Aliases());
        Rewriter own = Rewriter.renaming(Contents.aliases(Objects.requireNonNull(parsed.from())), table.alias());
        if (!own.exprs(parsed.where()).stream()
                .allMatch(term -> term.equals(Expr.Text.TRUE) || conditions.contains(term))) {
            return null;
        }
        List<KeyFacts.Fact> values = new ArrayList<>();
        for (Expr part : own.exprs(parsed.outputs())) {
            KeyFacts.Fact value = valueOf(Predicates.bare(part), table, conditions);
            if (value == null || !value.type().equals(index.types().get(values.size()))) {
                return null;
            }
            values.add(value);
        }
        return new Match(table, index, values);
    }

    private KeyFacts.@Nullable Fact valueOf(Expr part, From.Table table, List<Expr> conditions) {
        if (part instanceof Column column) {
            return planning.facts.only(column);
        }
        return Predicates.equalities(conditions).stream()
                .filter(equality -> equality.left().equals(part))
                .flatMap(equality -> Stream.ofNullable(planning.facts.constant(equality.right())))
                .filter(fact ->
                        planning.types.of(part, table).map(ValueType::keyType).equals(Optional.of(fact.type())))
                .findFirst()
                .orElse(null);
    }

    /** The items that no outer join fills with NULLs. */
    private static List<From.Named> inEveryRow(From from) {
        if (!(from instanceof From.Join join)) {
            return Contents.leaves(from);
        }
        return switch (join.type()) {
            case INNER -> LocatedFrom.concat(inEveryRow(join.left()), inEveryRow(join.right()));
            case LEFT -> inEveryRow(join.left());
            case FULL -> List.of();
        };
    }

    private static boolean needsRow(Statement statement, From.Table table) {
        if (statement instanceof Write.Change change) {
            return needsRow(rowsOf(change), table);
        }
        if (!(statement instanceof Select select) || select.from() == null) {
            return false;
        }
        Query.Grouping grouping = select.grouping();
        return (grouping == null || grouping.common() > 0)
                && inEveryRow(select.from()).stream()
                        .anyMatch(leaf -> leaf.alias().equals(table.alias())
                                || (leaf instanceof From.Derived derived && needsRow(derived.query(), table)));
    }

    private Statement narrow(From.Table table, Expr condition) {
        return new Rewriter() {
            @Override
            public Query query(Query original) {
                Query query = super.query(original);
                return query instanceof Select select ? select.withSource(select.from(), where(select)) : query;
            }

            @Override
            public Write write(Write original) {
                Write write = super.write(original);
                return write instanceof Write.Change change
                        ? new Write.Change(
                                change.target(),
                                change.assignments(),
                                change.from(),
                                where(rowsOf(change)),
                                change.returning())
                        : write;
            }

            private List<Expr> where(Select block) {
                return block.from() != null && Contents.aliases(block.from()).contains(table.alias())
                        ? LocatedFrom.concat(block.where(), List.of(condition))
                        : block.where();
            }
        }.statement(statement);
    }

    private ClaimLookup lookup(Match match, Expr.Parameter home) {
        From.Table claims = new From.Table(match.index.claims(), planning.aliases.fresh("claim"), false, null);
        ColocationGroup group = ((Placement.Hashed) claims.relation().placement()).group();
        List<Column> columns = Lists.transform(claims.relation().attributes(), claims::column);
        List<Expr> where = new ArrayList<>();
        List<RoutingKeys> parts = new ArrayList<>();
        for (KeyFacts.Fact value : match.values) {
            where.add(new Expr.Binary(
                    "=", columns.get(where.size() + 1), value.values().getFirst()));
            parts.add(KeyValues.of(new ColocationGroup(group.id(), value.type(), group.shards()), value));
        }
        Expr.Parameter hash = planning.sessionValues.reserve("integer");
        Select claim = new Select(List.of(columns.getLast(), new Column(claims.alias(), "xmin", null)), claims, where);
        Access access = claims.relation().access();
        // It locks the user's table, as DDL does before it comes to the claims.
        Stage stage = new Stage(
                Stage.Role.READ,
                new Sites.Owners(
                        List.of(KeyValues.of(group, new KeyFacts.Fact(KeyType.INTEGER, List.of(hash), List.of())))),
                SqlWriter.whole(claim),
                new Output.Client(claim.width(), 0, null),
                List.of(match.table.relation()),
                Stage.Reads.USERS_ROWS,
                Stage.WorkerCode.NONE,
                null,
                null,
                access.granted().contains(Relation.Operation.SELECT) ? "" : access.owner());
        return new ClaimLookup(
                match.index.name(),
                parts,
                new Plan.Stages(List.of(stage), List.of(), Map.of(), ""),
                hash.number(),
                home.number(),
                planning.sessionValues.reserve("xid").number());
    }
}
