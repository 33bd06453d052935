package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation.Operation;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A trigger, with all that firing it takes. */
record UserTrigger(StoredTrigger stored, Details details) implements AfterAction {
    /** A generated column is updated with those that it is computed from, and always if a trigger may change those. */
    private static final String DETAILS = """
            SELECT tgnargs, '[0:' || tgnargs - 1 || ']=' || (
                    SELECT array_agg(convert_from(substring(tgargs FROM start + 1 FOR finish - start), getdatabaseencoding()) ORDER BY finish)::text
                    FROM (SELECT i, lag(i + 1, 1, 0) OVER (ORDER BY i) FROM generate_series(0, length(tgargs) - 1) i
                          WHERE get_byte(tgargs, i) = 0) a (finish, start)),
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = tgrelid AND (attnum = ANY (tgattr) OR EXISTS (
                    SELECT FROM pg_attrdef d JOIN pg_attribute g ON (g.attrelid, g.attnum) = (adrelid, adnum)
                    WHERE adrelid = t.tgrelid AND adnum = ANY (t.tgattr) AND g.attgenerated <> '' AND (
                        (d.tableoid, d.oid, adrelid, pg_attribute.attnum) IN (SELECT classid, objid, refobjid, refobjsubid FROM pg_depend)
                        OR EXISTS (SELECT FROM pg_trigger b WHERE b.tgrelid = adrelid AND b.tgtype & 19 = 19))))),
                pg_get_triggerdef(t.oid), (SELECT relnamespace FROM pg_class WHERE oid = tgrelid), tgparentid <> 0
            FROM pg_trigger t WHERE t.oid = $1::oid
            """;

    /**
     * @param arguments as TG_ARGV has them; null if there are none
     * @param columns those of UPDATE OF
     * @param cloned whether it was defined on a partitioned table above its own
     */
    record Details(
            int argumentCount,
            @Nullable String arguments,
            List<String> columns,
            String definition,

            long schema,
            boolean cloned) {}

    static UserTrigger of(Links links, StoredTrigger stored) {
        return new UserTrigger(
                stored,
                NeutralQuery.lookUp(links, Details.class, DETAILS, Long.toString(stored.oid()))
                        .getFirst());
    }

    @Override
    public String triggerName() {
        return stored.name();
    }

    @Override
    public @Nullable Deferrable deferrable(Operation operation) {
        return stored.deferrable() ? new Deferrable(details.schema, stored.name(), stored.initiallyDeferred()) : null;
    }

    @Override
    public String identity() {
        return Long.toString(stored.oid());
    }

    boolean firesOn(Operation operation, Set<String> updated) {
        return stored.firesOn(operation)
                && (operation != Operation.UPDATE
                        || details.columns.isEmpty()
                        || !Collections.disjoint(details.columns, updated));
    }

    /** That of its WHEN clause, with the given number for {@code pg_trigger_depth()}; or empty. */
    String condition(int depth) {
        if (!details.definition.contains(" WHEN (")) {
            return "";
        }
        Tokens definition = new Tokens(details.definition);
        int open = definition.find(0, definition.size(), "when", "(") + 1;
        StringBuilder condition = new StringBuilder();
        for (int i = open; open < definition.size() && i < definition.skip(open); ) {
            boolean isDepth = definition.matches(i, "pg_trigger_depth", "(", ")") && !definition.is(i - 1, ".");
            int next = i + (isDepth ? 3 : 1);
            condition
                    .append(isDepth ? Integer.toString(depth) : definition.text(i))
                    .append(details.definition, definition.end(next - 1), definition.start(next));
            i = next;
        }
        return condition.toString();
    }
}
