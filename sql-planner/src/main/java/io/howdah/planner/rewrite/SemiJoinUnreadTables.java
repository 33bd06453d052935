package io.howdah.planner.rewrite;

import io.howdah.planner.stage.FallibleConditions;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Where duplicates are dropped anyway, a joined table that gives no column need only have a match. PostgreSQL would find them all.
 *
 * <pre>
 * SELECT DISTINCT c.name FROM c JOIN o ON o.c = c.id   becomes   SELECT DISTINCT c.name FROM c WHERE EXISTS (SELECT FROM o WHERE o.c = c.id)
 * </pre>
 */
public final class SemiJoinUnreadTables extends Rewriter {
    @Override
    public Query query(Query original) {
        Query query = super.query(original);
        if (!(query instanceof Select select && select.from() instanceof From.Join from) || !dropsDuplicates(select)) {
            return query;
        }
        List<From> items = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>(select.where());
        From.flatten(from, items, conditions);
        if (items.stream().anyMatch(item -> Contents.of(item).isCorrelated())) {
            return query;
        }
        Contents own = Contents.of(select.ownExprs());
        List<From> unread = new ArrayList<>(items);
        unread.removeIf(item -> !(item instanceof From.Table) || own.uses(Contents.aliases(item)));
        int before = items.size();
        while (!unread.isEmpty()) {
            toExists(takeJoined(unread, conditions), items, conditions);
        }
        return items.size() == before ? query : select.withSource(From.cross(items), conditions);
    }

    private static boolean dropsDuplicates(Select select) {
        Query.Grouping grouping = select.grouping();
        return (grouping != null
                        ? grouping.keys() == select.width()
                        : select.finish().distinctOn() != null)
                && select.windows().isEmpty()
                && select.locks().isEmpty()
                && !Contents.of(select).isVolatile();
    }

    /** Takes out the first table, and all that conditions link it to. */
    private static List<From> takeJoined(List<From> tables, List<Expr> conditions) {
        List<From> taken = new ArrayList<>(List.of(tables.removeFirst()));
        for (int i = 0; i < taken.size(); i++) {
            Contents links = Contents.of(on(taken.subList(i, i + 1), conditions));
            tables.removeIf(table -> links.uses(Contents.aliases(table)) && taken.add(table));
        }
        return taken;
    }

    /** Tables that link two others stay, or those would have to be multiplied first. */
    private static void toExists(List<From> tables, List<From> items, List<Expr> conditions) {
        List<Expr> on = on(tables, conditions);
        Contents links = Contents.of(on);
        long linked = items.stream()
                .filter(item -> !tables.contains(item) && links.uses(Contents.aliases(item)))
                .count();
        From all = From.cross(items);
        // Stopping at the first match would hide an error that a later row raises.
        if (linked == 1 && links.isPlain() && FallibleConditions.isSafeOver(Expr.all(on), all)) {
            items.removeAll(tables);
            conditions.removeAll(on);
            conditions.add(new Expr.SubLink(Expr.SubLink.Kind.EXISTS, new Select(List.of(), From.cross(tables), on)));
        }
    }

    private static List<Expr> on(List<From> tables, List<Expr> conditions) {
        Set<String> aliases = Contents.aliases(From.cross(tables));
        return conditions.stream()
                .filter(condition -> Contents.of(condition).uses(aliases))
                .toList();
    }
}
