package io.howdah.coordinator.schema.constraint;

import com.google.common.base.Ascii;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a worker has in place of a table's {@link SteppedTriggers}: triggers that fire for the same rows, in the same order,
 * and only note each event.
 *
 * @param replaced the names of the user's
 * @param definitions by name, without Howdah's prefix
 */
record EventTriggers(Set<String> replaced, Map<String, String> definitions) {
    static final EventTriggers NONE = new EventTriggers(Set.of(), Map.of());

    /** A condition on {@code pg_trigger}. */
    static final String AFTER_ROW =
            "tgtype & 67 = 1 AND tgenabled <> 'D' AND NOT tgisinternal AND NOT starts_with(tgname, 'howdah_')";

    private static final String TRIGGERS = """
            SELECT tgrelid, tgname, tgtype, pg_get_triggerdef(t.oid),
                ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = tgrelid AND attnum = ANY (tgattr))
            FROM pg_trigger t
            WHERE tgrelid = ANY ($1::oid[]) AND %s
              AND EXISTS (SELECT FROM howdah.stepped_write WHERE own AND relation = coalesce(pg_partition_root(tgrelid), tgrelid)
                          AND tgtype & CASE operation WHEN 'INSERT' THEN 4 WHEN 'DELETE' THEN 8 ELSE 16 END <> 0)
            ORDER BY tgname
            """.formatted(AFTER_ROW);

    private static final Map<String, Integer> OPERATIONS = Map.of("INSERT", 4, "DELETE", 8, "UPDATE", 16);

    /** @param type as in {@code pg_trigger} */
    private record Trigger(long table, String name, int type, String definition, List<String> columns) {}

    /** By each table's OID. A partitioned table has none, since each partition has its own. */
    static Map<Long, EventTriggers> of(Links links, List<Table> tables) {
        List<Table> sharded = tables.stream().filter(Table::isSharded).toList();
        Map<Long, List<Trigger>> found = sharded.isEmpty()
                ? Map.of()
                : NeutralQuery.lookUp(links, Trigger.class, TRIGGERS, Tables.ids(sharded)).stream()
                        .collect(Collectors.groupingBy(Trigger::table));
        return sharded.stream()
                .collect(Collectors.toMap(Table::oid, table -> of(table, found.getOrDefault(table.oid(), List.of()))));
    }

    private static EventTriggers of(Table table, List<Trigger> triggers) {
        Map<String, String> definitions = new TreeMap<>();
        for (int i = 0; i < triggers.size() && !table.isPartitioned(); i++) {
            for (Map.Entry<String, Integer> operation : OPERATIONS.entrySet()) {
                if ((triggers.get(i).type & operation.getValue()) != 0) {
                    definitions.put(
                            "event_%05d_%s".formatted(i, Ascii.toLowerCase(operation.getKey())),
                            definition(table, triggers.get(i), operation.getKey()));
                }
            }
        }
        return new EventTriggers(triggers.stream().map(Trigger::name).collect(Collectors.toSet()), definitions);
    }

    private static String definition(Table table, Trigger trigger, String operation) {
        Tokens own = new Tokens(trigger.definition);
        int when = own.find(0, own.size(), "row", "when") + 2;
        return "AFTER %s ON %s FOR EACH ROW WHEN (CASE WHEN %s THEN howdah.note_event(%s.tableoid, %s, '%s', %s, %s) END) EXECUTE FUNCTION howdah.catch_stray()"
                .formatted(
                        operation.equals("UPDATE") && !trigger.columns.isEmpty()
                                ? "UPDATE OF " + String.join(", ", trigger.columns)
                                : operation,
                        table.name(),
                        when < own.size() ? own.text(when, own.skip(when)) : "true",
                        operation.equals("DELETE") ? "OLD" : "NEW",
                        Quote.literal(trigger.name),
                        operation,
                        operation.equals("INSERT") ? "NULL" : "pg_catalog.concat(OLD.*)",
                        operation.equals("DELETE") ? "NULL" : "pg_catalog.concat(NEW.*)");
    }
}
