package io.howdah.planner.stage;

import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.planner.Catalog;
import io.howdah.planner.route.Predicates;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How many rows and bytes a move would take, from PostgreSQL's estimates. They choose among plans that are all right. */
public final class MoveEstimates {
    /** Up to this many rows, finishing on the catalog is cheaper than another stage on the workers. */
    public static final int FEW_ROWS = 256;

    private static final double UNKNOWN_ROWS = 1000;
    private static final double UNKNOWN_VALUES = 200;

    private final Catalog catalog;
    private final Set<Column> used;
    private final boolean forced;
    private final Map<Key, Double> known = new HashMap<>();
    private final Map<Integer, Double> fetched = new HashMap<>();

    /** Conditions are applied as early as they can be, so the aliases and a count of them tell relations apart. */
    private record Key(Set<String> aliases, int filters) {}

    MoveEstimates(Catalog catalog, Set<Column> used, boolean forced) {
        this.forced = forced;
        this.catalog = catalog;
        this.used = used;
    }

    /** Whether to take a step that is always right, but is worth its cost only if the estimates say so. */
    public boolean pays(BooleanSupplier byEstimates) {
        return forced || byEstimates.getAsBoolean();
    }

    /** Whether the workers had better combine these groups than the catalog. */
    public boolean hasManyGroups(LocatedFrom placed, List<Expr> keys) {
        return pays(() -> groups(placed, keys) > FEW_ROWS);
    }

    public int workers() {
        return Math.max(1, catalog.workers().size());
    }

    /** For an input that foreign segments fill, of which PostgreSQL knows nothing. */
    public void expect(From.Moved input, double rows) {
        fetched.put(input.id(), rows);
    }

    public double rows(LocatedFrom placed) {
        Key key = new Key(placed.aliases(), placed.filters().size());
        Double rows = known.get(key);
        if (rows == null) {
            Query query = placed.filter(placed.implied()).select(List.of());
            rows = estimate(query, true).orElseGet(() -> largestPart(placed.from()));
            known.put(key, rows);
        }
        return rows;
    }

    public double bytes(LocatedFrom placed) {
        Set<String> aliases = placed.aliases();
        return rows(placed)
                * (8
                        + used.stream()
                                .filter(column -> aliases.contains(column.alias()))
                                .mapToInt(MoveEstimates::width)
                                .sum());
    }

    /** How many different values of these expressions one worker has. */
    public double groups(LocatedFrom placed, List<Expr> keys) {
        return estimate(placed.select(keys).withGrouping(new Query.Grouping(keys.size())), false)
                .orElse(FEW_ROWS);
    }

    /** How many different values an expression has, if it can be traced to a table's column. No filter is allowed for. */
    double values(Expr expr, @Nullable From from) {
        if (Contents.of(expr).isConstant()) {
            return 1;
        }
        if (from == null || !(Predicates.bare(expr) instanceof Column column)) {
            return UNKNOWN_VALUES;
        }
        for (From.Named leaf : Contents.leaves(from)) {
            if (leaf instanceof From.Table table && table.alias().equals(column.alias())) {
                return groups(part(table), List.of(column));
            }
            if (leaf instanceof From.Derived derived && derived.columns().contains(column)) {
                return values(derived.query(), derived.columns().indexOf(column));
            }
        }
        return UNKNOWN_VALUES;
    }

    private double values(Query query, int output) {
        return switch (query) {
            case Query.Select select -> values(select.outputs().get(output), select.from());
            case Query.SetOperation operation -> values(operation.arms().getFirst(), output);
            default -> UNKNOWN_VALUES;
        };
    }

    /** No one server has both local and sharded tables, so a join of them has no estimate of its own. */
    private double largestPart(From from) {
        return switch (from) {
            case From.Join join -> Math.max(rows(part(join.left())), rows(part(join.right())));
            case From.Moved moved when fetched.containsKey(moved.id()) -> fetched.get(moved.id());
            case From.Moved moved -> largestPart(moved.source());
            case From.Named named -> UNKNOWN_ROWS;
        };
    }

    private static LocatedFrom part(From from) {
        return new LocatedFrom(from, Locus.strewn());
    }

    private OptionalDouble estimate(Query query, boolean inAll) {
        List<From.Table> tables = new ArrayList<>();
        new Rewriter() {
            @Override
            public From from(From from) {
                if (from instanceof From.Table table) {
                    tables.add(table);
                }
                return from instanceof From.Moved moved ? from(moved.source()) : super.from(from);
            }
        }.query(query);
        boolean sharded = tables.stream().anyMatch(table -> table.relation().isSharded());
        boolean local = tables.stream().anyMatch(table -> table.relation().placement() instanceof Placement.Local);
        boolean foreign = tables.stream().anyMatch(table -> table.relation().isForeign());
        if ((sharded && local) || foreign || Contents.of(query).isCorrelated()) {
            return OptionalDouble.empty();
        }
        return catalog.rows(query, sharded).stream()
                .map(rows -> sharded && inAll ? rows * workers() : rows)
                .findFirst();
    }

    private static int width(Column column) {
        ValueType type = column.type();
        if (column.form() == Column.Form.WHOLE_ROW) {
            return 100;
        }
        return type != null && KeyType.TEXT.equals(type.keyType()) ? 30 : 10;
    }
}
