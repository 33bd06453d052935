package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.TableRules;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.schema.transit.Flows;
import io.howdah.coordinator.schema.transit.Ghosts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * CREATE INDEX and DROP INDEX with CONCURRENTLY, which no transaction can hold. A build that fails is dropped from
 * every server, and running a statement again with IF [NOT] EXISTS finishes what a crash left.
 */
final class ConcurrentIndexes {
    private static final Logger LOG = LoggerFactory.getLogger(ConcurrentIndexes.class);
    private static final List<Server> CATALOG = List.of(Server.CATALOG);
    private static final String INDEXES = """
            SELECT nspname, relname FROM pg_index JOIN pg_class c ON c.oid = indexrelid
            JOIN pg_namespace n ON n.oid = relnamespace WHERE indrelid = $1
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;
    private final int concurrently;

    ConcurrentIndexes(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.statement = statement;
        this.concurrently = Classifier.objectKind(statement) + 1;
    }

    void create() {
        links.characteristics().requireWritable("CREATE INDEX");
        int on = statement.find(concurrently, statement.size(), "on");
        String name = Syntax.name(statement, Syntax.after(statement, on + 1, "only"));
        Optional<Table> table = name.isEmpty() ? Optional.empty() : links.inspect(() -> new Tables(links).named(name));
        if (table.isEmpty()
                || table.orElseThrow().temporary()
                || table.orElseThrow().isPartitioned()) {
            links.executeOutside(CATALOG, statement.sql());
            return;
        }
        transaction.schema().change();
        if (statement.is(1, "unique")
                && links.inspect(() -> new Flows(links).all()).stream()
                        .anyMatch(flow -> flow.source() == table.orElseThrow().oid())) {
            throw Ghosts.inTheWay(table.orElseThrow());
        }
        if (links.inspect(() -> new Tables(links).storageOf(table.orElseThrow()))
                .isPresent()) {
            // A plain build keeps out only refreshes, as a concurrent one does.
            inTransaction();
        } else if (table.orElseThrow().isSharded()) {
            workersFirst(table.orElseThrow());
        } else {
            catalogFirst(table.orElseThrow());
        }
    }

    void drop() {
        links.characteristics().requireWritable("DROP INDEX");
        boolean onWorkers = links.inspect(() -> TableList.ofDrop(statement).without(links, Table::temporary))
                .isPresent();
        if (onWorkers) {
            transaction.schema().change();
            // A worker that is down must fail the statement before it has begun.
            links.executeOutside(links.workers(), "SELECT");
        }
        links.executeOutside(CATALOG, statement.sql());
        if (onWorkers) {
            int name = Syntax.after(statement, concurrently + 1, "if", "exists");
            links.executeOutside(links.workers(), dropping(statement.text(name, statement.size())));
            transaction.start();
            links.declare(Server.CATALOG, ServerEffects.WRITES);
            new Reconciler(transaction).reconcile(List.of());
        }
    }

    /** The catalog has the index only once every worker has. A trial on its empty shell checks it, and names it. */
    private void workersFirst(Table table) {
        record Trial(List<String> created, boolean isGlobal) {}
        String plain = Syntax.without(statement, concurrently, concurrently + 1);
        Trial trial = links.inspect(() -> {
            links.execute(Server.CATALOG, "LOCK " + table.name() + " IN SHARE ROW EXCLUSIVE MODE");
            List<String> before = indexes(table);
            links.execute(Server.CATALOG, plain);
            TableRules.check(links, List.of(table));
            return new Trial(
                    added(before, indexes(table)),
                    GlobalIndex.of(links, table.oid()).stream().anyMatch(index -> !index.isBuilt()));
        });
        if (trial.isGlobal) {
            // Its claims are filled while writers wait.
            inTransaction();
            return;
        }
        for (String index : trial.created) {
            links.executeOutside(links.workers(), dropping(index));
            try {
                links.executeOutside(links.workers(), statement.sql());
                links.executeOutside(CATALOG, statement.sql());
            } catch (SqlError e) {
                abandon(index);
                throw e;
            }
        }
    }

    private void inTransaction() {
        transaction.start();
        WorkerLocks.givingWay(transaction, statement, () -> {
            SchemaChange.everywhere(transaction, new Tokens(Syntax.without(statement, concurrently, concurrently + 1)));
            return true;
        });
    }

    /** The catalog has all the rows, so it is the one to find duplicates. */
    private void catalogFirst(Table table) {
        List<String> before = links.inspect(() -> indexes(table));
        try {
            links.executeOutside(CATALOG, statement.sql());
            links.executeOutside(links.workers(), statement.sql());
        } catch (SqlError e) {
            List<String> now = links.cluster().administer(Server.CATALOG, INDEXES, table.id()).stream()
                    .map(row -> Quote.name(row.text(0), row.text(1)))
                    .toList();
            List<String> added = added(before, now);
            // More than one means that another session is building too.
            if (added.size() == 1 && !e.is(SqlState.DUPLICATE_TABLE)) {
                abandon(added.getFirst());
            }
            throw e;
        }
    }

    /** Uses other connections, since the statement may have been cancelled. */
    private void abandon(String index) {
        List<Server> servers = new ArrayList<>(CATALOG);
        servers.addAll(links.workers());
        for (Server server : servers) {
            try {
                links.cluster().administer(server, dropping(index));
            } catch (SqlError e) {
                LOG.warn("Could not drop the unfinished index {}: {}", index, e.getMessage());
            }
        }
    }

    private List<String> indexes(Table table) {
        return links.query(Server.CATALOG, INDEXES, table.id()).stream()
                .map(row -> Quote.name(row.text(0), row.text(1)))
                .toList();
    }

    private static List<String> added(List<String> before, List<String> after) {
        return after.stream().filter(index -> !before.contains(index)).toList();
    }

    private static String dropping(String index) {
        return "DROP INDEX CONCURRENTLY IF EXISTS " + index;
    }
}
