package io.howdah.coordinator.frontend.wire;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.monitor.CountedAs;
import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.BlockState;
import io.howdah.coordinator.session.ParsedStatement;
import io.howdah.coordinator.session.Portal;
import io.howdah.coordinator.session.Session;
import io.howdah.model.Quote;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage.Bare;
import io.howdah.pg.FrontendMessage;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.DataStatement;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement that a client has bound, and the rows that it has yet to take. A query that does not run whole at once is a
 * cursor of the same name. Any other statement runs to its end at once, as in PostgreSQL, and its rows wait in a spool.
 */
final class OpenPortal implements AutoCloseable {
    private final String name;
    private final Portal portal;
    private final List<Integer> formats;
    private final ResultWriter results;

    /** What the client was told that the rows would be; null if it has not asked. */
    private @Nullable List<ResultColumn> promised;

    private List<ResultColumn> columns = List.of();
    private @Nullable String tag;
    private boolean declared;

    /** How many savepoints it was bound inside of, and still is. */
    int depth;

    private @Nullable Spool rest;
    private long sentOfRest;
    private boolean describes;

    /** Null unless a Bind made it. */
    private @Nullable ParsedStatement source;

    /** Whether it runs another statement, which gives some columns as bytes. */
    private boolean sendsRecords;

    OpenPortal(
            String name,
            Portal portal,
            List<Integer> formats,
            @Nullable List<ResultColumn> promised,
            ResultWriter results) {
        this.name = name.isEmpty() ? "howdah_portal" : name;
        this.portal = portal;
        this.formats = formats;
        this.promised = promised;
        this.results = results;
    }

    static OpenPortal bound(
            FrontendMessage.Bind bind,
            ParsedStatement source,
            List<Argument> arguments,
            Session session,
            ResultWriter results) {
        List<ResultColumn> promised = source.promisedColumns();
        TypedStatement sending = null;
        if (bind.resultFormats().contains(1) && source.statement() instanceof DataStatement data) {
            List<ResultColumn> columns = source.describe(session).columns();
            sending = BinaryRecords.sending(data, columns, bind.resultFormats());
            if (sending != null) {
                promised = session.describe(data, source.types()).columns();
                requireSame(columns, promised);
            }
        }
        Portal portal =
                Parameters.withoutVoid(session.bind(sending == null ? source.statement() : sending, arguments, false));
        OpenPortal bound = new OpenPortal(bind.portal(), portal, bind.resultFormats(), promised, results);
        bound.depth = session.savepointDepth();
        bound.source = source;
        bound.sendsRecords = sending != null;
        return bound;
    }

    /** For a cursor that SQL has declared. */
    static OpenPortal ofCursor(String name, Session session, ResultWriter results) {
        OpenPortal cursor = new OpenPortal(
                name, statement(session, "FETCH " + Quote.name(name), List.of()), List.of(), null, results);
        cursor.declared = true;
        return cursor;
    }

    /** Gives a query that has not run its snapshot, before anything else happens. */
    void settle(Session session) {
        if (tag == null && !declared && onlyReads() && session.blockState() != BlockState.FAILED) {
            declare(session);
        }
    }

    TypedStatement statement() {
        return source == null ? portal.statement() : source.statement();
    }

    /** Has the description come with the rows, which saves asking the catalog for it. */
    void describeWhenRun() {
        describes = true;
    }

    void describe(Session session) {
        if (tag != null) {
            describe(session, tag, shown(), true);
            return;
        }
        List<ResultColumn> described = promised != null
                ? promised
                : session.describe(
                                statement(),
                                portal.arguments().stream().map(Argument::type).toList())
                        .columns();
        if (declared && statement() instanceof TypedStatement.CursorUse && described.isEmpty()) {
            throw new SqlError("34000", "portal \"" + name + "\" does not exist");
        }
        promised = described;
        describe(session, session.tag(statement()), described, true);
    }

    private List<ResultColumn> shown() {
        return sendsRecords ? Objects.requireNonNull(promised) : columns;
    }

    private void describe(Session session, String command, List<ResultColumn> described, boolean evenIfNone) {
        if (ResultWriter.givesRows(statement(), command, described)) {
            results.describe(session, described, formats);
        } else if (evenIfNone) {
            results.write(Bare.NO_DATA);
        }
    }

    /** For the simple protocol. It commits before the client hears of success, if the statement is the last. */
    void runWhole(Session session, boolean alone, boolean last) {
        String own = session.tag(statement());
        session.execute(new Portal(statement(), portal.arguments(), alone), result -> {
            RowBatch first = result.next();
            describe(session, own, result.columns(), false);
            for (RowBatch batch = first; batch != null; batch = result.next()) {
                results.rows(session, result.columns(), formats, batch, 0, batch.count());
            }
            if (last) {
                session.sync();
            }
            results.complete(own, result.rowCount());
        });
    }

    /**
     * @param mostRows 0 for all
     * @param alone whether its transaction, unless that is a block, ends right after it
     */
    void execute(Session session, int mostRows, boolean alone) {
        long wanted = mostRows == 0 ? Long.MAX_VALUE : mostRows;
        long count;
        if (tag != null && describes) {
            describes = false;
            describe(session);
        }
        if (mostRows > 0) {
            settle(session);
        }
        if (declared) {
            tag = "SELECT";
            count = run(
                    session,
                    statement(
                            session,
                            "FETCH " + (mostRows == 0 ? "ALL" : mostRows) + " FROM " + Quote.name(name),
                            List.of()),
                    // A cursor that SQL has declared has no query here, so each FETCH is a call.
                    new CountedAs(
                            portal.statement().tokens(), !(portal.statement() instanceof TypedStatement.CursorUse)),
                    wanted);
        } else if (tag == null) {
            tag = session.tag(statement());
            count = run(
                    session,
                    new Portal(portal.statement(), portal.arguments(), alone),
                    CountedAs.callOf(portal.statement().tokens()),
                    wanted);
            if (source != null) {
                source.confirm(session);
            }
        } else {
            count = fromSpool(session, wanted);
        }
        if (count == wanted && ResultWriter.givesRows(statement(), Objects.requireNonNull(tag), columns)) {
            results.write(Bare.PORTAL_SUSPENDED);
        } else {
            results.complete(Objects.requireNonNull(tag), count);
        }
    }

    private boolean onlyReads() {
        return statement() instanceof DataStatement
                && statement().tag().equals("SELECT")
                && Stream.of("insert", "update", "delete", "merge")
                        .noneMatch(verb -> statement().tokens().contains("(", verb)
                                || statement().tokens().contains(")", verb));
    }

    private void declare(Session session) {
        String head = "DECLARE " + Quote.name(name) + " NO SCROLL CURSOR FOR ";
        try {
            session.execute(
                    statement(session, head + portal.statement().tokens().sql(), portal.arguments()),
                    CountedAs.callOf(portal.statement().tokens()),
                    Result::drain);
        } catch (SqlError e) {
            throw e.withPosition(Math.max(0, e.fields().position() - head.length()));
        }
        declared = true;
    }

    private static Portal statement(Session session, String sql, List<Argument> arguments) {
        return session.bind(Classifier.classify(new Tokens(sql)), arguments, false);
    }

    /** Returns the rows that it has sent or, if there is no result, changed. */
    private long run(Session session, Portal running, CountedAs counted, long wanted) {
        AtomicLong count = new AtomicLong();
        session.execute(running, counted, result -> {
            RowBatch batch = result.next();
            columns = result.columns();
            if (promised != null) {
                requireSame(promised, shown());
            }
            if (describes) {
                describes = false;
                describe(session, Objects.requireNonNull(tag), shown(), true);
            }
            for (; batch != null; batch = result.next()) {
                long sent = Math.min(batch.count(), wanted - count.get());
                results.rows(session, columns, formats, batch, 0, sent);
                count.addAndGet(sent);
                if (sent < batch.count()) {
                    keep(batch, sent);
                }
            }
            if (count.get() == 0) {
                count.set(result.rowCount());
            }
        });
        return count.get();
    }

    private static void requireSame(List<ResultColumn> promised, List<ResultColumn> found) {
        if (!shapes(promised).equals(shapes(found))) {
            throw ParsedStatement.changedResult();
        }
    }

    private static List<List<?>> shapes(List<ResultColumn> columns) {
        return Lists.transform(
                columns,
                column -> List.of(
                        column.name(), column.origin().type(), column.origin().modifier()));
    }

    private void keep(RowBatch batch, long sent) {
        if (rest == null) {
            rest = new Spool();
            sentOfRest = sent;
        }
        rest.add(batch);
    }

    private long fromSpool(Session session, long wanted) {
        session.requireUsableFor(statement());
        if (!ResultWriter.givesRows(statement(), Objects.requireNonNull(tag), columns) && !tag.isEmpty()) {
            throw new SqlError(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "the portal has run, and cannot be run again");
        }
        long count = 0;
        while (rest != null && sentOfRest < rest.rows() && count < wanted) {
            Spool.Slice slice = rest.around(sentOfRest);
            long from = sentOfRest - slice.firstRow();
            long some = Math.min(slice.batch().count() - from, wanted - count);
            results.rows(session, columns, formats, slice.batch(), from, from + some);
            sentOfRest += some;
            count += some;
        }
        return count;
    }

    /** For a portal whose transaction goes on. */
    void close(Session session) {
        close();
        if (declared) {
            session.closeCursor(name);
        }
    }

    @Override
    public void close() {
        if (rest != null) {
            rest.close();
        }
    }
}
