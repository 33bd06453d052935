package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.execution.QueryEngine;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.session.cursor.Cursor;
import io.howdah.coordinator.session.cursor.Cursors;
import io.howdah.coordinator.session.cursor.Motion;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Plan;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * DECLARE, FETCH, MOVE and CLOSE. A name that the session does not know is the catalog's to find: functions open
 * cursors there, and so does a DECLARE that needs no worker.
 */
final class CursorStatements {
    /** The cursors that tasks are read through. */
    private static final Pattern RESERVED = Pattern.compile("howdah_[0-9]+");

    private static final String DUPLICATE_CURSOR = "42P03";

    private final Cursors cursors;
    private final QueryEngine queries;
    private final CurrentRows currentRows;

    CursorStatements(Cursors cursors, QueryEngine queries) {
        this.cursors = cursors;
        this.queries = queries;
        this.currentRows = new CurrentRows(cursors, queries);
    }

    Result run(TypedStatement.CursorUse use, Portal portal, Transaction transaction) {
        Result result = Result.none();
        switch (use.verb()) {
            case DECLARE -> declare(portal, transaction);
            case CLOSE -> close(use.tokens(), transaction);
            case FETCH, MOVE -> result = fetchOrMove(use, transaction);
        }
        return result;
    }

    /** Parses a DECLARE, and has PostgreSQL refuse what no cursor can be declared for. */
    static Declaration checked(Portal statement, Links links) {
        Declaration declaration = Declaration.parse(statement);
        Description.of(
                links,
                statement.tokens(),
                statement.arguments().stream().map(Argument::type).toList());
        return declaration;
    }

    /** Of a FETCH, unless the cursor is the catalog's. */
    Optional<Description> describe(TypedStatement.CursorUse fetch) {
        Tokens tokens = fetch.tokens();
        return Optional.ofNullable(cursors.find(tokens.name(tokens.size() - 1)))
                .map(cursor -> new Description(List.of(), cursor.columns()));
    }

    /** Whether a FETCH gives binary rows, where the protocol does not choose. */
    boolean isBinary(TypedStatement.CursorUse fetch, Links links) {
        String name = fetch.tokens().name(fetch.tokens().size() - 1);
        return cursors.find(name) != null
                ? cursors.list().stream().anyMatch(own -> own.name().equals(name) && own.binary())
                : !links.inspect(() -> links.query(
                                Server.CATALOG,
                                "SELECT 1 FROM pg_catalog.pg_cursors WHERE name = $1 AND is_binary",
                                name))
                        .isEmpty();
    }

    /** Runs a statement that may have WHERE CURRENT OF. */
    Result run(DataStatement statement, List<Argument> arguments, Transaction transaction) {
        int at = CurrentRows.find(statement.tokens());
        return at < 0
                ? queries.run(transaction, statement, arguments)
                : currentRows.run(statement.tokens(), at, arguments, transaction);
    }

    boolean closeOwn(String name) {
        return cursors.close(name);
    }

    private void declare(Portal statement, Transaction transaction) {
        transaction.start();
        Declaration declaration = checked(statement, transaction.links());
        if (!declaration.holdable() && transaction.isSingle()) {
            throw new SqlError(
                    SqlState.NO_ACTIVE_SQL_TRANSACTION, "DECLARE CURSOR can only be used in transaction blocks");
        }

        requireFree(declaration.name(), transaction.links());
        cursors.requireRoom();
        queries.withPlan(
                transaction,
                new DataStatement(declaration.query().tokens(), DataStatement.Use.CURSOR),
                statement.arguments(),
                true,
                bound -> {
                    // The catalog would finish a held cursor's query inside its commit, too late to follow up what that
                    // did.
                    if (bound.prepared().plan().body() instanceof Plan.OnCatalog
                            && !declaration.holdable()
                            && transaction.inheritedPins() == null) {
                        try (Result declared = queries.execute(bound.within(declaration.head(), List.of()))) {
                            declared.drain();
                        }
                    } else {
                        Cursor cursor = new Cursor(declaration.name(), queries.execute(bound), declaration.scrolls());
                        cursors.add(
                                cursor, declaration.listed(statement.tokens().sql()), transaction);
                    }
                    return true;
                });
    }

    private void requireFree(String name, Links links) {
        if (cursors.find(unreserved(name)) != null
                || !links.inspect(() -> links.query(
                                Server.CATALOG, "SELECT 1 FROM pg_catalog.pg_cursors WHERE name = $1", name))
                        .isEmpty()) {
            throw new SqlError(DUPLICATE_CURSOR, "cursor \"" + name + "\" already exists");
        }
    }

    private Result fetchOrMove(TypedStatement.CursorUse use, Transaction transaction) {
        Tokens tokens = use.tokens();
        Words words = new Words(tokens, 1);
        Motion motion = Motion.parse(tokens, words);
        Cursor cursor = cursors.find(lastName(words));
        if (cursor == null) {
            transaction.start();
            return queries.onCatalog(transaction, tokens);
        }
        return use.verb() == TypedStatement.CursorUse.Verb.FETCH
                ? cursor.fetch(motion)
                : Result.count(cursor.move(motion));
    }

    private void close(Tokens tokens, Transaction transaction) {
        Words words = new Words(tokens, 1);
        if (words.accept("all")) {
            words.expectEnd();
            cursors.closeAll();
        } else if (cursors.close(lastName(words))) {
            return;
        }
        transaction.start();
        transaction.links().execute(Server.CATALOG, tokens.sql());
    }

    private static String lastName(Words words) {
        String name = words.name();
        words.expectEnd();
        return unreserved(name);
    }

    private static String unreserved(String name) {
        if (RESERVED.matcher(name).matches()) {
            throw new SqlError(SqlState.RESERVED_NAME, "the cursor name \"" + name + "\" is reserved")
                    .withHint("Choose one that does not start with \"howdah_\".");
        }
        return name;
    }
}
