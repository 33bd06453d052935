package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.RowMover;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.relocation.Tables;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.ReachFinder;
import io.howdah.coordinator.sql.Syntax;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What ALTER COLUMN needs on a placed table, above all when it changes a column's type. */
final class Retyping {
    private static final List<String> CLOCK_KEYWORDS =
            List.of("current_timestamp", "current_time", "localtimestamp", "localtime");
    /** What gives one value for a statement or a transaction, and so another on each server. */
    private static final List<String> OF_ONE_SERVER = List.of(
            "now", "transaction_timestamp", "statement_timestamp", "nextval", "pg_current_xact_id", "txid_current");

    private static final String UNREPEATABLE = """
            SELECT FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
            AND (provolatile = 'v' OR provolatile = 's' AND pronamespace <> 'pg_catalog'::regnamespace)
            """;

    private final Transaction transaction;
    private final Table table;
    private final List<AlterAction> actions;

    Retyping(Transaction transaction, Table table, List<AlterAction> actions) {
        this.transaction = transaction;
        this.table = table;
        this.actions = actions;
    }

    /** Whether a USING clause may give other values on another server. */
    boolean computesValues() {
        return actions.stream()
                .flatMap(action -> action.using().stream())
                .map(Tokens::new)
                .anyMatch(using -> isOfOneServer(using)
                        || !transaction
                                .query(Server.CATALOG, UNREPEATABLE, Quote.array(Syntax.names(using)))
                                .isEmpty());
    }

    /** Comes after the catalog. */
    void check() {
        retypedKey().ifPresent(placement -> {
            if (!Keys.typeOf(transaction, table, placement.key())
                    .equals(placement.group().keyType())) {
                throw keyChanges();
            }
        });
        if (table.isSharded()) {
            actions.stream().flatMap(action -> action.using().stream()).forEach(this::checkUsing);
        }
    }

    /** The statements that the workers run first. */
    List<String> preparation() {
        List<String> statements = new ArrayList<>();
        if (retypedKey().isPresent()) {
            new Tables(transaction).tree(table).forEach(member -> statements.add(Guards.dropTriggers(member)));
        }
        if (actions.stream().anyMatch(AlterAction::mayNarrowSequence)) {
            statements.add("SELECT howdah.rewind_identities(" + Quote.literal(table.name()) + ")");
        }
        return statements;
    }

    /** Comes after the workers. A conversion may round a key, or USING may replace it. */
    void checkRows() {
        retypedKey().ifPresent(placement -> {
            if (new RowMover(transaction, table).exists(transaction.workers(), RowMover.isStray(placement, "t"))) {
                throw keyChanges();
            }
        });
    }

    private void checkUsing(String expression) {
        Reach reach = new ReachFinder(transaction, true).fromCallsIn(expression);
        if (isOfOneServer(new Tokens(expression)) || reach.hazard().isPresent()) {
            throw SqlError.unsupported(
                    "the workers cannot evaluate this USING expression for \"" + table.label() + "\"",
                    "Add a column of the new type, and fill it with an UPDATE.");
        }
    }

    private static boolean isOfOneServer(Tokens expression) {
        return OF_ONE_SERVER.stream().anyMatch(name -> expression.contains(name, "("))
                || CLOCK_KEYWORDS.stream().anyMatch(expression::contains);
    }

    private Optional<Placement.Hashed> retypedKey() {
        return table.placement() instanceof Placement.Hashed hashed
                        && actions.stream()
                                .anyMatch(action -> action.retypedColumn().equals(Optional.of(hashed.key())))
                ? Optional.of(hashed)
                : Optional.empty();
    }

    private SqlError keyChanges() {
        return SqlError.unsupported(
                "the new type would move rows of \"" + table.label() + "\" to other shards",
                "Call undistribute_table('" + table.label() + "') first.");
    }
}
