package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.execution.Description;
import io.howdah.coordinator.session.ParseCache;
import io.howdah.coordinator.session.ParsedStatement;
import io.howdah.coordinator.session.Portal;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.session.load.Loader;
import io.howdah.model.Oids;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.BackendMessage.Bare;
import io.howdah.pg.FrontendMessage;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.TypedStatement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** Takes a session through the messages of the simple and the extended protocol. */
final class QueryFlow implements AutoCloseable {
    private static final int MOST_PORTALS = 100;

    private final Inbox inbox;
    private final ResultWriter results;
    private final CopyFlow copies;
    private final Map<String, OpenPortal> portals = new HashMap<>();
    private final FunctionCalls functions;
    private @Nullable ParsedStatement unnamed;

    QueryFlow(Inbox inbox, ResultWriter results, Loader loader) {
        this.inbox = inbox;
        this.results = results;
        this.functions = new FunctionCalls(results);
        this.copies = new CopyFlow(inbox, results, loader);
    }

    /** What the list of running queries shows for the message. */
    String sqlOf(FrontendMessage message) {
        OpenPortal portal = message instanceof FrontendMessage.Execute execute ? portals.get(execute.portal()) : null;
        return message instanceof FrontendMessage.Query query
                ? query.sql()
                : portal == null ? "" : portal.statement().tokens().sql();
    }

    void handle(FrontendMessage message, Session session) {
        switch (message) {
            case FrontendMessage.Query query -> simple(query.sql(), session);
            case FrontendMessage.Parse parse -> parse(parse, session);
            case FrontendMessage.Bind bind -> bind(bind, session);
            case FrontendMessage.Describe(boolean portal, String name) when portal -> describePortal(name, session);
            case FrontendMessage.Describe describe -> describeStatement(describe.name(), session);
            case FrontendMessage.Execute execute -> execute(execute, session);
            case FrontendMessage.Close close -> close(close, session);
            case FrontendMessage.Flush flush -> {
                settleOthers(null, session);
                results.flush();
            }
            case FrontendMessage.Sync sync -> {
                if (session.inTransaction()) {
                    settleOthers(null, session);
                }
                session.sync();
            }
            // These go on coming after a COPY has failed.
            case FrontendMessage.CopyData data -> {}
            case FrontendMessage.CopyDone done -> {}
            case FrontendMessage.CopyFail fail -> {}
            case FrontendMessage.Malformed malformed -> throw new SqlError(malformed.error());
            case FrontendMessage.FunctionCall call -> {
                settleOthers(null, session);
                functions.run(call, session);
            }
            default -> throw new SqlError(SqlState.PROTOCOL_VIOLATION, "unexpected message");
        }
    }

    private void simple(String sql, Session session) {
        unnamed = null;
        closePortal("", session);
        settleOthers(null, session);
        List<ParseCache.Parsed> statements = session.parse(sql);
        if (statements.isEmpty()) {
            session.sync();
            results.write(Bare.EMPTY_QUERY);
        }
        for (int i = 0; i < statements.size(); i++) {
            ParseCache.Parsed parsed = statements.get(i);
            boolean last = i == statements.size() - 1;
            Portal portal = session.bind(parsed.statement(), List.of(), false);
            try {
                if (parsed.statement() instanceof TypedStatement.Copy copy) {
                    copies.run(copy, session, statements.size() == 1, last ? session::sync : () -> {});
                } else {
                    new OpenPortal(
                                    "",
                                    portal,
                                    session.fetchesBinary(parsed.statement()) ? List.of(1) : List.of(),
                                    null,
                                    results)
                            .runWhole(session, statements.size() == 1, last);
                }
            } catch (SqlError e) {
                throw parsed.placed(e, sql);
            }
            dropEnded(parsed.statement(), session);
        }
    }

    private void parse(FrontendMessage.Parse parse, Session session) {
        unnamed = parse.statement().isEmpty() ? null : unnamed;
        List<ParseCache.Parsed> statements = session.parse(parse.sql());
        if (statements.size() > 1) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement");
        }
        // Spaces stand for what comes before, so that errors keep their positions.
        TypedStatement statement = statements.isEmpty()
                ? Classifier.classify(new Tokens(""))
                : statements.getFirst().offset() == 0
                        ? statements.getFirst().statement()
                        : Classifier.classify(new Tokens(" "
                                        .repeat(parse.sql()
                                                .codePointCount(
                                                        0, statements.getFirst().offset()))
                                + statements.getFirst().statement().tokens().sql()));
        session.requireUsableFor(statement);
        ParsedStatement parsed = new ParsedStatement(
                statement,
                parse.types().stream()
                        .map(type -> type == Oids.UNKNOWN_TYPE ? 0 : type)
                        .toList());
        if (!parse.statement().isEmpty()) {
            session.prepare(parse.statement(), parse.sql(), parsed);
        } else {
            // Running it gives the same errors, and needs no catalog.
            if (!(inbox.peek() instanceof FrontendMessage.Bind next
                    && next.statement().isEmpty())) {
                parsed.describe(session);
            }
            unnamed = parsed;
        }
        results.write(Bare.PARSE_COMPLETE);
    }

    private ParsedStatement find(String name, Session session) {
        if (!name.isEmpty()) {
            return session.prepared(name);
        }
        if (unnamed == null) {
            throw new SqlError("26000", "unnamed prepared statement does not exist");
        }
        return unnamed;
    }

    private void describeStatement(String name, Session session) {
        ParsedStatement found = find(name, session);
        Description description = found.tell(session);
        results.write(new BackendMessage.ParameterTypes(description.parameterTypes().stream()
                .map(type -> type == 0 ? Oid.TEXT : type)
                .toList()));
        if (ResultWriter.givesRows(found.statement(), session.tag(found.statement()), description.columns())) {
            results.describe(session, description.columns(), List.of());
        } else {
            results.write(Bare.NO_DATA);
        }
    }

    private void bind(FrontendMessage.Bind bind, Session session) {
        ParsedStatement found = find(bind.statement(), session);
        session.requireUsableFor(found.statement());
        found.revise(session);
        List<Argument> arguments = Parameters.read(bind, found, session);
        if (!(inbox.peek() instanceof FrontendMessage.Execute || inbox.peek() instanceof FrontendMessage.Describe)) {
            Parameters.check(arguments, found, session);
        }
        if (bind.portal().isEmpty()) {
            closePortal("", session);
        } else if (portals.containsKey(bind.portal())) {
            throw new SqlError("42P03", "cursor \"" + bind.portal() + "\" already exists");
        } else if (portals.size() >= MOST_PORTALS) {
            throw new SqlError(
                    SqlState.PROGRAM_LIMIT_EXCEEDED, "a connection can have at most " + MOST_PORTALS + " portals");
        }
        portals.put(bind.portal(), OpenPortal.bound(bind, found, arguments, session, results));
        results.write(Bare.BIND_COMPLETE);
    }

    private void describePortal(String name, Session session) {
        OpenPortal portal = portal(name, session);
        if (portals.containsKey(name)
                && inbox.peek() instanceof FrontendMessage.Execute next
                && next.portal().equals(name)
                && !(portal.statement() instanceof TypedStatement.Copy)) {
            portal.describeWhenRun();
        } else {
            portal.describe(session);
        }
    }

    private void execute(FrontendMessage.Execute execute, Session session) {
        OpenPortal portal = portal(execute.portal(), session);
        settleOthers(portal, session);
        if (portal.statement() instanceof TypedStatement.Copy copy) {
            portals.remove(execute.portal());
            copies.run(copy, session, inbox.peek() instanceof FrontendMessage.Sync, () -> {});
            return;
        }
        // PostgreSQL commits these at once, wherever they stand in a pipeline.
        boolean commits = (portal.statement() instanceof TypedStatement.Ddl ddl && ddl.outsideTransaction())
                || (portal.statement() instanceof TypedStatement.Discard discard && discard.all());
        portal.execute(session, execute.mostRows(), commits || inbox.peek() instanceof FrontendMessage.Sync);
        if (commits) {
            session.sync();
        }
        dropEnded(portal.statement(), session);
    }

    private void settleOthers(@Nullable OpenPortal running, Session session) {
        for (OpenPortal portal : portals.values()) {
            if (!portal.equals(running)) {
                portal.settle(session);
            }
        }
    }

    private void close(FrontendMessage.Close close, Session session) {
        if (close.portal() && !close.name().isEmpty() && !portals.containsKey(close.name())) {
            session.closeCursor(close.name());
        } else if (close.portal()) {
            closePortal(close.name(), session);
        } else if (close.name().isEmpty()) {
            unnamed = null;
        } else {
            session.deallocate(close.name());
        }
        results.write(Bare.CLOSE_COMPLETE);
    }

    /** Portals and cursors share one set of names. */
    private OpenPortal portal(String name, Session session) {
        if (name.isEmpty() && !portals.containsKey(name)) {
            throw new SqlError("34000", "portal \"\" does not exist");
        }
        OpenPortal bound = portals.get(name);
        return bound != null ? bound : OpenPortal.ofCursor(name, session, results);
    }

    private void closePortal(String name, Session session) {
        OpenPortal portal = portals.remove(name);
        if (portal != null) {
            portal.close(session);
        }
    }

    /** Follows what a statement has done to the session's cursors. */
    private void dropEnded(TypedStatement ran, Session session) {
        int depth = session.savepointDepth();
        if (ran instanceof TypedStatement.Control control) {
            switch (control.action()) {
                case COMMIT, ROLLBACK -> dropPortals();
                case ROLLBACK_TO -> dropIf((name, portal) -> portal.depth >= depth);
                case RELEASE -> portals.values().forEach(portal -> portal.depth = Math.min(portal.depth, depth));
                case BEGIN, SAVEPOINT -> {}
            }
        } else if (ran instanceof TypedStatement.CursorUse use && use.verb() == TypedStatement.CursorUse.Verb.CLOSE) {
            dropIf((name, portal) ->
                    use.tokens().is(1, "all") || use.tokens().name(1).equals(name));
        }
    }

    private void dropIf(BiPredicate<String, OpenPortal> ended) {
        portals.entrySet().removeIf(open -> {
            boolean ends = ended.test(open.getKey(), open.getValue());
            if (ends) {
                open.getValue().close();
            }
            return ends;
        });
    }

    /** For when their transaction has ended. */
    void dropPortals() {
        dropIf((name, portal) -> true);
    }

    @Override
    public void close() {
        dropPortals();
    }
}
