package io.howdah.coordinator.session.trigger;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.schema.placement.UnfilteredRows;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the claims of one {@link GlobalIndex} in step with its table. A claim is its hash and then its values, as text. */
final class Claims {
    private static final String DUPLICATE = "duplicate key value violates unique constraint";

    /** For natural numbers, their own. */
    private static final Comparator<String> ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private final SessionTriggers session;
    private final TableTriggers table;
    private final GlobalIndex index;

    Claims(SessionTriggers session, TableTriggers table, GlobalIndex index) {
        this.session = session;
        this.table = table;
        this.index = index;
        if (!index.isBuilt()) {
            throw new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "unique index \"" + index.name() + "\" is not built across the workers")
                    .withHint("Any change to the schema builds it.");
        }
    }

    /** @param reserved claims that the statement has already. Those that the events use are taken out */
    void apply(List<RowEvent> events, Set<List<?>> reserved) {
        List<@Nullable String> rows = new ArrayList<>();
        events.forEach(event -> Collections.addAll(rows, event.oldRow(), event.newRow()));
        List<@Nullable List<@Nullable String>> claims = of(rows);
        List<List<@Nullable String>> released = new ArrayList<>();
        List<List<@Nullable String>> taken = new ArrayList<>();
        Map<List<@Nullable String>, List<@Nullable String>> successors = new HashMap<>();
        for (int i = 0; i < claims.size(); i += 2) {
            List<@Nullable String> before = claims.get(i);
            List<@Nullable String> after = claims.get(i + 1);
            if (before != null && !before.equals(after)) {
                released.add(before);
            }
            if (after != null && !after.equals(before) && !reserved.remove(reservation(after))) {
                taken.add(after);
                if (before != null) {
                    successors.put(before, after);
                }
            }
        }
        if (index.deferrable()) {
            count(taken, 1);
            count(released, -1);
        } else {
            requireInTurn(successors);
            release(released, "true");
            take(taken);
        }
    }

    /** PostgreSQL checks each row as it changes it. This takes them in rising order, in which no exchange of values passes. */
    private void requireInTurn(Map<List<@Nullable String>, List<@Nullable String>> successors) {
        successors.forEach((before, after) -> {
            if (successors.containsKey(after) && ORDER.compare(describe(before), describe(after)) < 0) {
                throw duplicate(after);
            }
        });
    }

    /** For each row its claim, or null if it is absent or has no entry in the index. */
    List<@Nullable List<@Nullable String>> of(List<@Nullable String> rows) {
        List<@Nullable List<@Nullable String>> claims = new ArrayList<>(Collections.nCopies(rows.size(), null));
        List<String> columns = index.parts().stream()
                .flatMap(part -> Stream.ofNullable(part.column()))
                .toList();
        if (columns.size() < index.parts().size() || !index.predicate().equals("true")) {
            return computed(rows, claims);
        }
        for (int i = 0; i < rows.size(); i++) {
            String row = rows.get(i);
            List<@Nullable String> values = row == null ? null : table.values(row, columns);
            if (values != null && (index.nullsCollide() || !values.contains(null))) {
                OptionalInt hash = index.hash(values);
                if (hash.isEmpty()) {
                    return computed(rows, claims);
                }
                values.addFirst(Integer.toString(hash.getAsInt()));
                claims.set(i, values);
            }
        }
        return claims;
    }

    private List<@Nullable List<@Nullable String>> computed(
            List<@Nullable String> rows, List<@Nullable List<@Nullable String>> claims) {
        String given = """
                (SELECT howdah_place, %s FROM pg_catalog.unnest($1::text[]) WITH ORDINALITY given (howdah_row, howdah_place),
                    pg_catalog.unnest(ARRAY[howdah_row::%s]) WHERE howdah_row IS NOT NULL OFFSET 0) t""".formatted(index.fields(), index.tableSql());
        for (Row row : session.transaction()
                .links()
                .query(Server.CATALOG, index.claimsOf(given, "howdah_place, "), Quote.array(rows))) {
            claims.set(
                    row.integer(0) - 1,
                    new ArrayList<>(row.values().subList(1, row.values().size())));
        }
        return claims;
    }

    List<?> reservation(List<@Nullable String> claim) {
        return List.of(index.claims(), claim);
    }

    /** Takes a claim unless another row has it, and waits for a transaction that may. */
    boolean reserve(List<@Nullable String> claim) {
        KeyRows keys = keys(List.of(claim));
        return !session.query(insert(keys) + " ON CONFLICT DO NOTHING RETURNING c0", keys.values())
                .isEmpty();
    }

    private void take(List<List<@Nullable String>> claims) {
        if (!claims.isEmpty()) {
            KeyRows keys = keys(claims);
            index.asOwn(DUPLICATE, detail -> detail, () -> session.query(insert(keys), keys.values()));
        }
    }

    private String insert(KeyRows keys) {
        return "INSERT INTO " + index.claimsSql()
                + (keys.rows().size() == 1 ? " VALUES (" + keys.parameters() + ")" : " SELECT * FROM " + keys.from());
    }

    void release(List<List<@Nullable String>> claims, String condition) {
        if (!claims.isEmpty()) {
            KeyRows keys = keys(claims);
            session.query(
                    "DELETE FROM %s c USING %s WHERE %s AND %s"
                            .formatted(index.claimsSql(), keys.from(), matches(), condition),
                    keys.values());
        }
    }

    private void count(List<List<@Nullable String>> claims, int change) {
        if (claims.isEmpty()) {
            return;
        }
        KeyRows keys = keys(claims);
        String values = index.list((part, column) -> column + part.collation(), ", ");
        session.query(
                ("INSERT INTO %s AS c SELECT c0, %s, pg_catalog.count(*) * %d FROM %s GROUP BY c0, %2$s"
                                + " ON CONFLICT (%s) DO UPDATE SET holders = c.holders + excluded.holders")
                        .formatted(index.claimsSql(), values, change, keys.from(), index.columns()),
                keys.values());
        release(change < 0 ? claims : List.of(), "c.holders = 0");
    }

    /** The check of a deferrable index. */
    void requireOneHolder(List<RowEvent> events) {
        List<List<@Nullable String>> claims = of(
                        events.stream().map(RowEvent::newRow).toList())
                .stream()
                .flatMap(Stream::ofNullable)
                .toList();
        if (!claims.isEmpty()) {
            KeyRows keys = keys(claims);
            String sql = "SELECT k.* FROM %s c, %s WHERE %s AND c.holders > 1 LIMIT 1"
                    .formatted(index.claimsSql(), keys.from(), matches());
            for (Row shared : session.query(sql, keys.values())) {
                throw duplicate(shared.values());
            }
        }
    }

    /** Locks the row that has this claim, and returns its worker; or null if it has let go of the claim meanwhile. */
    @Nullable
    Server lockHolder(List<@Nullable String> claim) {
        Links links = session.transaction().links();
        Table rows = session.stored(table);
        String same = index.list(
                (part, column) -> index.equal(part, part.expression(), "$" + column.substring(1) + "::" + part.type()),
                " AND ");
        String[] values = claim.subList(1, claim.size()).toArray(String[]::new);
        for (Server worker : links.workers()) {
            links.declare(worker, new ServerEffects(true, Footprint.NO_ROWS, ServerEffects.Code.NONE));
            boolean found = UnfilteredRows.use(
                    links,
                    worker,
                    rows,
                    table.shape().filtered(),
                    all -> !links.query(
                                    worker,
                                    "SELECT FROM %s WHERE (%s) AND %s FOR NO KEY UPDATE"
                                            .formatted(all.name(), index.predicate(), same),
                                    values)
                            .isEmpty());
            if (found) {
                return worker;
            }
        }
        return null;
    }

    private String matches() {
        return "c.c0 = k.c0 AND "
                + index.list((part, column) -> index.equal(part, "c." + column, "k." + column), " AND ");
    }

    private KeyRows keys(List<List<@Nullable String>> claims) {
        return new KeyRows(
                Lists.asList(
                        "integer",
                        index.parts().stream().map(GlobalIndex.Part::type).toArray(String[]::new)),
                claims);
    }

    private SqlError duplicate(List<@Nullable String> claim) {
        return index.violation(DUPLICATE, describe(claim) + " already exists.");
    }

    private static String describe(List<@Nullable String> claim) {
        return claim.stream().skip(1).map(String::valueOf).collect(Collectors.joining(", ", "(", ")"));
    }
}
