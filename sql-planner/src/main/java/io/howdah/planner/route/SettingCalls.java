package io.howdah.planner.route;

import com.google.common.base.Ascii;
import io.howdah.planner.Catalog;
import io.howdah.planner.rewrite.SessionValues;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Routine.Place;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes a parameter of each call of a STABLE function that reads only settings, so that it can route.
 *
 * <pre>tenant = current_tenant()   becomes   tenant = $3</pre>
 *
 * A call that stands only in branches is left, since its error must wait until one is taken.
 */
public final class SettingCalls {
    private static final Expr CASE = new Expr.Text("CASE");
    private static final Expr THEN = new Expr.Text("THEN");

    private SettingCalls() {}

    /** Whether a setting is the users' own, and so has the session's value on every server. */
    public static boolean isCustom(String name) {
        return name.contains(".") && !Ascii.toLowerCase(name).startsWith("howdah.");
    }

    /** The lower-case name of the custom setting that the expression reads, if that is all that it does. */
    public static Optional<String> settingOf(Expr expr) {
        return expr instanceof Expr.Call call
                        && call.is("current_setting")
                        && call.arguments().getFirst() instanceof Expr.Cast(Expr.Text(String name), String type)
                        && name.matches("'[\\w.]+'")
                ? Optional.of(Ascii.toLowerCase(name.substring(1, name.length() - 1)))
                        .filter(SettingCalls::isCustom)
                : Optional.empty();
    }

    public static Statement apply(Statement statement, Catalog catalog, SessionValues values) {
        Contents contents = Contents.of(statement);
        // Such a function may change a setting first.
        if (!contents.has(Place.CATALOG) || contents.has(Place.CATALOG_VOLATILE)) {
            return statement;
        }
        Finder finder = new Finder(catalog, values);
        finder.statement(statement);
        return finder.parameters.isEmpty()
                ? statement
                : Rewriter.replacing(finder.parameters).statement(statement);
    }

    private static final class Finder extends Rewriter {
        private final Catalog catalog;
        private final SessionValues values;
        private final ExpressionTypes types;
        private final Map<Expr, Expr> parameters = new HashMap<>();

        Finder(Catalog catalog, SessionValues values) {
            this.catalog = catalog;
            this.values = values;
            this.types = new ExpressionTypes(catalog);
        }

        @Override
        public Expr expr(Expr expr) {
            switch (expr) {
                case Expr.Phrase(List<Expr> parts)
                when parts.contains(THEN) && parts.contains(CASE) -> exprs(parts.subList(0, parts.indexOf(THEN)));
                case Expr.Call call
                when call.is("COALESCE") -> expr(call.arguments().getFirst());
                case Expr.Junction junction
                when junction.connective() == Expr.Connective.OR ->
                    expr(junction.terms().getFirst());
                case Expr.Cast cast when isCall(cast.value()) && !note(cast.value()) -> note(cast);
                case Expr.Call call when isCall(call) -> note(call);
                default -> super.expr(expr);
            }
            return expr;
        }

        @Override
        public Write write(Write write) {
            switch (write) {
                case Write.Insert insert when insert.onConflict() != null -> query(insert.source());
                case Write.Merge merge -> {
                    from(merge.source());
                    exprs(merge.on());
                }
                default -> super.write(write);
            }
            return write;
        }

        private boolean isCall(Expr expr) {
            if (!(expr instanceof Expr.Call call) || call.routine().reach() != Place.CATALOG) {
                return false;
            }
            Contents whole = Contents.of(call);
            Contents arguments = Contents.of(call.arguments());
            return whole.columns().isEmpty()
                    && !whole.hasSubLink()
                    && !whole.isVolatile()
                    && !arguments.has(Place.CATALOG)
                    && whole.calls().stream()
                            .allMatch(each -> each.routine().kind() == Routine.Kind.SCALAR && each.window() == null)
                    && catalog.needsOnlySettings(call.routine());
        }

        /** A parameter has no collation of its own. Nor can it be of a domain, but the cast that compares one has the base type. */
        private boolean note(Expr value) {
            types.of(value, null)
                    .filter(type -> type.domain().isEmpty() && type.collation().isEmpty())
                    .ifPresent(type -> parameters.put(value, values.add(value, type.sql())));
            return parameters.containsKey(value);
        }
    }
}
