package io.howdah.coordinator.session.trigger;

import com.google.common.collect.Lists;
import io.howdah.coordinator.execution.write.TriggerQueue;
import io.howdah.coordinator.schema.constraint.ForeignKey;
import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks foreign keys and runs their actions, with the statements, the locks and the roles that PostgreSQL's own triggers use. */
final class KeyActions {
    private static final String RESTRICT_VIOLATION = "23001";
    private final SessionTriggers session;
    private final TriggerQueue queue;

    /** The keys whose parents are locked, each after the name of its trigger. If one goes, its own event finds the child. */
    private final Set<List<?>> locked = new HashSet<>();

    KeyActions(SessionTriggers session, TriggerQueue queue) {
        this.session = session;
        this.queue = queue;
    }

    static boolean isDue(KeyLink link, RowEvent event) {
        String row = link.onChild() ? event.newRow() : event.oldRow();
        String other = link.onChild() ? event.oldRow() : event.newRow();
        if (row == null) {
            return false;
        }
        List<@Nullable String> key = event.table().values(row, link.ownColumns());
        int nulls = Collections.frequency(key, null);
        return nulls > 0
                ? link.onChild() && link.matchFull() && nulls < key.size()
                : other == null || !key.equals(event.table().values(other, link.ownColumns()));
    }

    private static KeyRows keys(KeyLink link, List<RowEvent> events) {
        return new KeyRows(
                link.onChild() ? link.childTypes() : link.parentTypes(),
                events.stream()
                        .map(event -> event.table()
                                .values(
                                        Objects.requireNonNull(link.onChild() ? event.newRow() : event.oldRow()),
                                        link.ownColumns()))
                        .distinct()
                        .toList());
    }

    /** Finds the parents of many rows with one query, so that their checks need none. */
    void lockParents(KeyLink link, List<RowEvent> events) {

        KeyRows all = keys(link, events);
        KeyRows keys = new KeyRows(
                all.types(),
                all.rows().stream()
                        .filter(key -> !locked.contains(List.of(link.triggerName(), key)))
                        .toList());
        if (keys.rows().size() > 1) {
            parents(link, keys).forEach(found -> locked.add(List.of(link.triggerName(), found.values())));
        }
    }

    void forgetParents() {
        locked.clear();
    }

    void fire(KeyLink link, List<RowEvent> events) {
        if (events.isEmpty()) {
            return;
        }
        if (link.onChild()) {
            keys(link, events).each().forEach(key -> check(link, key));
            return;
        }
        Operation operation = events.getFirst().operation();
        char action = link.action(operation);
        KeyRows keys = keys(link, events);
        if (action != 'a' && action != 'r') {
            write(link, operation, keys, events);
        }
        if (action != 'c' && action != 'n' && hasChildren(link, keys)) {
            keys.each().forEach(key -> requireUnused(link, key, action));
        }
        new UnseenRows(session.transaction(), link).requireNoChildren(keys, action == 'c' || action == 'n');
    }

    private void check(KeyLink link, KeyRows key) {
        List<@Nullable String> values = key.rows().getFirst();
        List<?> known = List.of(link.triggerName(), values);
        if (values.contains(null)) {
            throw noParent(link, values);
        }
        if (locked.contains(known) || !parents(link, key).isEmpty()) {
            locked.add(known);
            return;
        }
        // The child may have gone, or changed, since its event.
        String child = "SELECT 1 FROM %s c, %s WHERE %s LIMIT 1"
                .formatted(
                        link.child(), key.from(), key.matching("c", link.childColumns(), link.childOperators(), true));
        if (link.childFiltered()
                || !session.queryAs(link.childOwner(), child, key.values()).isEmpty()) {
            new UnseenRows(session.transaction(), link).requireNoParent(key);
            throw noParent(link, values);
        }
    }

    /** Locks the parents that these keys refer to, and returns the keys that have one. */
    private List<Row> parents(KeyLink link, KeyRows keys) {
        String sql = "SELECT k.* FROM %s p, %s WHERE %s FOR KEY SHARE OF p"
                .formatted(
                        link.parent(), keys.from(), keys.matching("p", link.parentColumns(), link.operators(), false));
        return session.queryAs(link.parentOwner(), sql, keys.values());
    }

    private boolean hasChildren(KeyLink link, KeyRows keys) {
        String sql = "SELECT 1 FROM %s c, %s WHERE %s LIMIT 1 FOR KEY SHARE OF c"
                .formatted(link.child(), keys.from(), keys.matching("c", link.childColumns(), link.operators(), true));
        return !session.queryAs(link.childOwner(), sql, keys.values()).isEmpty()
                || new UnseenRows(session.transaction(), link).hasHiddenChildren(keys);
    }

    /** NO ACTION is content with another parent that has the key by now. */
    private void requireUnused(KeyLink link, KeyRows key, char action) {
        String other = "SELECT 1 FROM %s p, %s WHERE %s FOR KEY SHARE OF p"
                .formatted(
                        link.parent(),
                        key.from(),
                        key.matching("p", link.parentColumns(), link.parentOperators(), true));
        if ((action == 'r'
                        || session.queryAs(link.parentOwner(), other, key.values())
                                .isEmpty())
                && hasChildren(link, key)) {
            throw violation(
                    link,
                    action == 'r' ? RESTRICT_VIOLATION : SqlState.FOREIGN_KEY_VIOLATION,
                    "update or delete on table \"%s\" violates %sforeign key constraint \"%s\" on table \"%s\""
                            .formatted(
                                    link.parentName(),
                                    action == 'r' ? "RESTRICT setting of " : "",
                                    link.name(),
                                    link.childName()),
                    "Key %s is %sreferenced from table \"%s\"."
                            .formatted(
                                    key.describe(link.parentColumns()),
                                    action == 'r' ? "" : "still ",
                                    link.childName()));
        }
    }

    private void write(KeyLink link, Operation operation, KeyRows keys, List<RowEvent> events) {
        char action = link.action(operation);
        String where = " WHERE " + keys.matching("c", link.childColumns(), link.operators(), true);
        if (action == 'c' && operation == Operation.DELETE) {
            session.act(
                    queue,
                    link.childOwner(),
                    "DELETE FROM " + link.child() + " c USING " + keys.from() + where,
                    keys.values());
            return;
        }
        KeyRows given = action == 'c' ? withNewKeys(link, events) : keys;
        List<String> columns = operation == Operation.DELETE ? link.cleared() : link.childColumns();
        String assignments = IntStream.range(0, columns.size())
                .mapToObj(i -> Quote.name(columns.get(i)) + " = "
                        + (action == 'c' ? KeyRows.column(columns.size() + i) : action == 'n' ? "NULL" : "DEFAULT"))
                .collect(Collectors.joining(", "));
        session.act(
                queue,
                link.childOwner(),
                "UPDATE " + link.child() + " c SET " + assignments + " FROM " + given.from() + where,
                given.values());
    }

    private static KeyRows withNewKeys(KeyLink link, List<RowEvent> events) {
        List<String> types = new ArrayList<>(link.parentTypes());
        types.addAll(link.parentTypes());
        return new KeyRows(types, Lists.transform(events, event -> {
            List<@Nullable String> both =
                    event.table().values(Objects.requireNonNull(event.oldRow()), link.parentColumns());
            both.addAll(event.table().values(Objects.requireNonNull(event.newRow()), link.parentColumns()));
            return both;
        }));
    }

    private static SqlError noParent(KeyLink link, List<@Nullable String> values) {
        return ForeignKey.noParent(link.name(), link.childName(), link.childColumns(), values, link.parentName());
    }

    private static SqlError violation(KeyLink link, String sqlState, String message, String detail) {
        return new SqlError(
                new ErrorFields(sqlState, message, detail, "", 0, link.name(), link.childName(), "", "", "", Map.of()));
    }
}
