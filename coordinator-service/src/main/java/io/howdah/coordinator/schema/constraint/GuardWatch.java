package io.howdah.coordinator.schema.constraint;

import com.google.common.collect.Sets;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Fails a statement whose code has dropped, changed or added one of Howdah's policies or triggers on the catalog. Users
 * own their tables, so PostgreSQL lets them, and putting a guard back would not undo what the code did without it.
 */
public final class GuardWatch {
    private static final String LOCKED = """
            SELECT DISTINCT oid, relname FROM howdah.locked_relation JOIN pg_catalog.pg_class ON oid = relation
            WHERE relkind IN ('r', 'p')
            """;

    private static final String GUARDS = "SELECT * FROM howdah.guards_on($1)";

    private final Links links;

    /** The tables that the transaction may have changed before, whose guards no other connection can see. */
    private final Set<String> changedBefore;

    private final List<Row> theirGuards;

    /** Comes before the statement. */
    public GuardWatch(Transaction transaction) {
        this.links = transaction.links();
        this.changedBefore = transaction.schema().hasChanged() ? locked().keySet() : Set.of();
        this.theirGuards = changedBefore.isEmpty() ? List.of() : guards(changedBefore);
    }

    /** A change to a guard locks its table, so the committed guards of a locked table are those that it had. */
    public void check() {
        Map<String, String> locked = locked();
        if (locked.isEmpty()) {
            return;
        }
        Set<Row> before = new HashSet<>(links.cluster()
                .administer(Server.CATALOG, GUARDS, Quote.array(Sets.difference(locked.keySet(), changedBefore))));
        theirGuards.stream().filter(guard -> locked.containsKey(guard.text(0))).forEach(before::add);
        for (Row guard : Sets.symmetricDifference(before, new HashSet<>(guards(locked.keySet())))) {
            throw new SqlError(
                            SqlState.RESERVED_NAME,
                            "code cannot create, change or drop %s of \"%s\""
                                    .formatted(guard.text(1), locked.get(guard.text(0))))
                    .withHint("Triggers and policies whose names start with howdah_ are Howdah's own. Leave them out.");
        }
    }

    private Map<String, String> locked() {
        Map<String, String> names = new HashMap<>();
        links.fixedQuery(Server.CATALOG, LOCKED).forEach(row -> names.put(row.text(0), row.text(1)));
        return names;
    }

    private List<Row> guards(Set<String> tables) {
        return links.query(Server.CATALOG, GUARDS, Quote.array(tables));
    }
}
