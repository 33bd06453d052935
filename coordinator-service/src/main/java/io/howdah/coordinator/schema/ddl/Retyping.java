package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.Reach;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.placement.KeyColumns;
import io.howdah.coordinator.schema.placement.RowMover;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.AlterAction;
import io.howdah.sql.statement.AlterAction.Kind;
import io.howdah.sql.statement.ClockNames;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What ALTER COLUMN needs on a placed table, above all when it changes a column's type. */
final class Retyping {

    /** Besides the clock, what gives one value for a statement or a transaction, and so another on each server. */
    private static final List<String> OF_ONE_SERVER = List.of("nextval", "pg_current_xact_id", "txid_current");

    private static final String UNREPEATABLE = """
            SELECT FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
            AND (provolatile = 'v' OR provolatile = 's' AND pronamespace <> 'pg_catalog'::regnamespace)
            """;

    private final Links links;
    private final Table table;
    private final List<AlterAction> actions;

    Retyping(Links links, Table table, List<AlterAction> actions) {
        this.links = links;
        this.table = table;
        this.actions = actions;
    }

    /** Whether a USING clause may give other values on another server. */
    boolean computesValues() {
        return actions.stream()
                .flatMap(action -> action.using().stream())
                .map(Tokens::new)
                .anyMatch(using -> isOfOneServer(using)
                        || !links.query(Server.CATALOG, UNREPEATABLE, Quote.array(Syntax.names(using)))
                                .isEmpty());
    }

    /** Comes after the catalog. */
    void check() {
        retypedKey().ifPresent(placement -> {
            if (!KeyColumns.typeOf(links, table, placement.key())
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
            new Tables(links).tree(table).forEach(member -> statements.add(Guards.dropTriggers(member)));
        }
        if (actions.stream().anyMatch(AlterAction::mayNarrowSequence)) {
            statements.add("SELECT howdah.rewind_identities(" + Quote.literal(table.name()) + ")");
        }
        return statements;
    }

    /** Comes after the workers. A conversion may round a key, or USING may replace it. */
    void checkRows() {
        retypedKey().ifPresent(placement -> {
            if (new RowMover(links, table).exists(links.workers(), RowMover.isStray(placement, "t"))) {
                throw keyChanges();
            }
        });
    }

    private void checkUsing(String expression) {
        Reach reach = new RoutineFacts(links).reachOfCalls(expression);
        if (isOfOneServer(new Tokens(expression)) || reach.hazard().isPresent()) {
            throw SqlError.unsupported(
                    "the workers cannot evaluate this USING expression for \"" + table.label() + "\"",
                    "Add a column of the new type, and fill it with an UPDATE.");
        }
    }

    private static boolean isOfOneServer(Tokens expression) {
        return OF_ONE_SERVER.stream().anyMatch(name -> expression.contains(name, "("))
                || IntStream.range(0, expression.size()).anyMatch(i -> ClockNames.isAt(expression, i));
    }

    private Optional<Placement.Hashed> retypedKey() {
        return table.placement() instanceof Placement.Hashed hashed
                        && actions.stream()
                                .anyMatch(action ->
                                        action.subjectOf(Kind.RETYPE_COLUMN).equals(Optional.of(hashed.key())))
                ? Optional.of(hashed)
                : Optional.empty();
    }

    private SqlError keyChanges() {
        return SqlError.unsupported(
                "the new type would move rows of \"" + table.label() + "\" to other shards",
                "Call undistribute_table('" + table.label() + "') first.");
    }
}
