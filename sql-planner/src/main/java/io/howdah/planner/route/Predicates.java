package io.howdah.planner.route;

import io.howdah.model.KeyType;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads conditions. */
public final class Predicates {
    private Predicates() {}

    /** {@code left = right}, without casts that change no hash. */
    public record Equality(Expr left, Expr right) {}

    /** The column under casts that keep to its type family, such as from varchar to text. */
    public static Expr bare(Expr expr) {
        if (expr instanceof Expr.Cast(Expr value, String type) && bare(value) instanceof Expr.Column column) {
            ValueType own = column.type();
            if (own != null
                    && (type.equals(own.sql()) || KeyType.of(type, false).equals(own.keyType()))) {
                return column;
            }
        }
        return expr;
    }

    /** The {@code x} of {@code (SELECT x)}; any other expression as it is. */
    public static Expr withoutSubquery(Expr expr) {
        return expr instanceof Expr.SubLink link
                        && link.kind() == Expr.SubLink.Kind.SCALAR
                        && link.query() instanceof Query.Select select
                        && select.width() == 1
                        && select.equals(new Query.Select(select.outputs(), null, List.of()))
                ? select.outputs().getFirst()
                : expr;
    }

    /** Each equality among the conditions, both ways round. */
    public static List<Equality> equalities(List<Expr> conditions) {
        List<Equality> equalities = new ArrayList<>();
        for (Expr condition : conditions) {
            if (condition instanceof Expr.Binary(String operator, Expr left, Expr right)
                    && operator.equals("=")
                    && Contents.of(condition).isPlain()) {
                equalities.add(new Equality(bare(left), bare(right)));
                equalities.add(new Equality(bare(right), bare(left)));
            }
        }
        return equalities;
    }

    /** Whether it uses columns, and only those of these aliases. */
    public static boolean isOver(Expr expr, Set<String> aliases) {
        Set<String> free = Contents.of(expr).free();
        return !free.isEmpty() && aliases.containsAll(free);
    }

    /** Whether it can be evaluated on whichever server its rows are. */
    public static boolean travels(Expr expr) {
        Contents contents = Contents.of(expr);
        return !contents.hasSubLink() && !contents.needsCatalog();
    }

    /** The ON conditions that hold for every row of a join. */
    public static List<Expr> holdingIn(From from) {
        if (!(from instanceof From.Join join)) {
            return List.of();
        }
        return switch (join.type()) {
            case INNER ->
                LocatedFrom.concat(LocatedFrom.concat(holdingIn(join.left()), holdingIn(join.right())), join.on());
            case LEFT -> holdingIn(join.left());
            case FULL -> List.of();
        };
    }

    /** Adds what all arms of an OR have in common, which is often the join's key. */
    public static List<Expr> withCommonTerms(List<Expr> conditions) {
        List<Expr> all = new ArrayList<>();
        for (Expr condition : conditions) {
            List<List<Expr>> arms = arms(condition);
            List<Expr> common = arms.isEmpty()
                    ? List.of()
                    : arms.getFirst().stream()
                            .filter(term -> arms.stream().allMatch(arm -> arm.contains(term)))
                            .filter(term -> Contents.of(term).isPlain())
                            .toList();
            all.addAll(common);
            all.add(
                    common.isEmpty()
                            ? condition
                            : anyOf(arms.stream()
                                    .map(arm -> arm.stream()
                                            .filter(term -> !common.contains(term))
                                            .toList())
                                    .toList()));
        }
        return all;
    }

    /** What ORs over several relations say about one: {@code (a1 AND b1) OR (a2 AND b2)} implies {@code a1 OR a2}. */
    public static List<Expr> impliedFor(Set<String> aliases, List<Expr> conditions) {
        List<Expr> implied = new ArrayList<>();
        for (Expr condition : conditions) {
            List<List<Expr>> arms = arms(condition).stream()
                    .map(arm -> arm.stream()
                            .filter(term ->
                                    isOver(term, aliases) && Contents.of(term).isPlain())
                            .toList())
                    .toList();
            if (!arms.isEmpty() && arms.stream().noneMatch(List::isEmpty)) {
                implied.add(anyOf(arms));
            }
        }
        return implied;
    }

    /** The conjuncts of each arm of an OR; none if it is something else. */
    static List<List<Expr>> arms(Expr condition) {
        return condition instanceof Expr.Junction junction && junction.connective() == Expr.Connective.OR
                ? junction.terms().stream().map(Expr::conjuncts).toList()
                : List.of();
    }

    private static Expr anyOf(List<List<Expr>> arms) {
        return new Expr.Junction(
                Expr.Connective.OR, arms.stream().map(Expr::all).toList());
    }
}
