package io.howdah.planner.write;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a write's expressions so that the target's server can evaluate them from the target's row and one candidate.
 * What it cannot is computed with the candidates, and carried along as their columns.
 *
 * <pre>
 * qty + (SELECT max(n) FROM limits) + s.extra   becomes   qty + candidate.c4 + candidate.c5
 * </pre>
 *
 * A carried value may depend on the target's columns. Those are watched, since it is stale if they change.
 */
final class CarriedValues extends Rewriter {
    private final Write.Target target;
    private final String alias;
    private final boolean byRow;
    private final List<Expr> values = new ArrayList<>();
    private final Set<Column> watched = new LinkedHashSet<>();
    private List<Expr> guard = List.of();

    CarriedValues(PlanDraft planning, Write.Target target) {
        this.target = target;
        this.byRow = planning.writes.isRowByRow();
        this.alias = planning.aliases.fresh("candidate");
        values.addAll(planning.stages.address(target.table()));
    }

    /** From now on, carried values are computed only for candidates that meet these conditions. */
    void onlyWhen(List<Expr> conditions) {
        guard = conditions;
    }

    /** The conditions that are worth testing again on a row's newest version. */
    List<Expr> rechecked(List<Expr> conditions) {
        List<Expr> rechecked = new ArrayList<>();
        for (Expr condition : conditions) {
            Contents contents = Contents.of(condition);
            if (contents.isVolatile() || mustCarry(condition)) {
                watch(condition);
            } else if (contents.uses(Set.of(target.table().alias()))) {
                rechecked.add(expr(condition));
            }
        }
        return rechecked;
    }

    List<Write.Assignment> assigned(List<Write.Assignment> assignments) {
        List<Write.Assignment> single = new ArrayList<>();
        for (Write.Assignment assignment : assignments) {
            if (assignment.fields().size() > 1 && assignment.value() instanceof Expr.SubLink link) {
                single.addAll(apart(assignment.fields(), link.query()));
            } else {
                single.addAll(assignments(List.of(assignment)));
            }
        }
        return single;
    }

    /** One subquery gives several fields. It must run once, so its values travel as one array of text. */
    private List<Write.Assignment> apart(List<Write.Field> fields, Query query) {
        String source = alias + "_" + values.size();
        List<Column> columns = new ArrayList<>();
        List<Expr> texts = new ArrayList<>();
        for (Write.Field field : fields) {
            columns.add(new Column(source, "c" + (columns.size() + 1), null));
            texts.add(new Expr.Cast(typed(columns.getLast(), field), "text"));
        }
        Query.Select packed = new Query.Select(
                List.of(new Expr.Array(texts)), new From.Derived(query, source, columns, false), List.of());
        Expr array = expr(new Expr.SubLink(Expr.SubLink.Kind.SCALAR, packed));
        List<Write.Assignment> assignments = new ArrayList<>();
        for (Write.Field field : fields) {
            Expr value = typed(Expr.of("(?)[" + (assignments.size() + 1) + "]", array), field);
            assignments.addAll(assignments(List.of(new Write.Assignment(List.of(field), Expr.Text.NULL))).stream()
                    .map(rewritten -> new Write.Assignment(rewritten.fields(), value))
                    .toList());
        }
        return assignments;
    }

    private static Expr typed(Expr value, Write.Field field) {
        return field.path() == null ? field.attribute().converted(value) : value;
    }

    /** RETURNING is evaluated after the write, so only other tables' columns are carried for it. */
    List<Expr> returned(List<Expr> exprs) {
        Set<String> free = Contents.of(exprs).free();
        return new Rewriter() {
            @Override
            public Expr expr(Expr expr) {
                return expr instanceof Column column && free.contains(column.alias())
                        ? CarriedValues.this.expr(column)
                        : super.expr(expr);
            }
        }.exprs(exprs);
    }

    @Override
    public Expr expr(Expr expr) {
        if (expr instanceof Column column) {
            boolean own = Set.of(target.table().alias(), target.oldAlias(), target.newAlias())
                    .contains(column.alias());
            return own ? column : carry(column);
        }
        // The coordinator then makes the volatile calls, each just before its row is written.
        boolean late =
                byRow && !(expr instanceof Expr.SubLink) && Contents.of(expr).isVolatile();
        return !late && mustCarry(expr) ? computed(expr) : super.expr(expr);
    }

    /** Carries the value of a whole expression. */
    Column computed(Expr expr) {
        Expr guarded = guard.isEmpty() ? expr : Expr.of("CASE WHEN ? THEN ? END", Expr.all(guard), expr);
        watch(guarded);
        return carry(guarded);
    }

    /** Whether it needs another server, and has no part that could be carried in its place without changing its meaning. */
    private static boolean mustCarry(Expr expr) {
        return switch (expr) {
            case Expr.SubLink link -> true;
            case Expr.CatalogOnly only -> true;
            // These may never evaluate some of their parts.
            case Expr.Phrase phrase -> !Predicates.travels(phrase);
            case Expr.Junction junction -> !Predicates.travels(junction);
            case Expr.Call call ->
                call.routine().reach().needsCatalog()
                        || (!Predicates.travels(call)
                                && (call.is("COALESCE")
                                        || call.arguments().stream().anyMatch(Expr.Phrase.class::isInstance)));
            case Expr.Binary binary ->
                binary.right() instanceof Expr.SubLink link && link.query().width() > 1;
            default -> false;
        };
    }

    void watch(Expr expr) {
        Contents.of(expr).columns().stream()
                .filter(column -> column.alias().equals(target.table().alias()) && column.form() != Column.Form.TID)
                .forEach(watched::add);
    }

    /** The watched columns as one value; null if there are none. */
    @Nullable
    Expr watchedText() {
        return watched.isEmpty() ? null : Expr.of("ROW(?)::text", Expr.commas(List.copyOf(watched)));
    }

    Column carry(Expr value) {
        // Two equal calls of a volatile function are two values.
        int position = Contents.of(value).isVolatile() ? -1 : values.indexOf(value);
        if (position < 0) {
            position = values.size();
            values.add(value);
        }
        return column(position);
    }

    List<Expr> values() {
        return values;
    }

    List<Column> columns() {
        return IntStream.range(0, values.size()).mapToObj(this::column).toList();
    }

    From.Derived of(Query query) {
        return new From.Derived(query, alias, columns(), false);
    }

    private Column column(int position) {
        return new Column(
                alias, "c" + (position + 1), values.get(position) instanceof Column source ? source.type() : null);
    }
}
