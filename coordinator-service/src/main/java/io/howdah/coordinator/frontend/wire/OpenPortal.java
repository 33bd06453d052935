package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.BlockState;
import io.howdah.coordinator.session.Portal;
import io.howdah.coordinator.session.Session;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.BackendMessage.Bare;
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
 * A statement that a client has bound, and the rows that it has yet to take. A query that may be read in parts runs as a
 * cursor. Any other statement runs to its end at once, as in PostgreSQL, and its rows wait in a spool.
 */
final class OpenPortal implements AutoCloseable {
    private final Portal portal;
    private final List<Integer> formats;
    private final ResultWriter results;

    /** What the client was told that the rows would be; null if it has not asked. */
    private @Nullable List<ResultColumn> promised;

    private List<ResultColumn> columns = List.of();
    private @Nullable String tag;
    private @Nullable String cursor;
    private @Nullable Spool rest;
    private long sentOfRest;
    private boolean describes;

    OpenPortal(Portal portal, List<Integer> formats, @Nullable List<ResultColumn> promised, ResultWriter results) {
        this.portal = portal;
        this.formats = formats;
        this.promised = promised;
        this.results = results;
    }

    TypedStatement statement() {
        return portal.statement();
    }

    /** Has the description come with the rows, which saves asking the catalog for it. */
    void describeWhenRun() {
        describes = true;
    }

    void describe(Session session) {
        if (tag == null && promised == null) {
            promised = session.describe(
                            statement(),
                            portal.arguments().stream().map(Argument::type).toList())
                    .columns();
        }
        describe(session.tag(statement()), tag == null && promised != null ? promised : columns, true);
    }

    private void describe(String name, List<ResultColumn> described, boolean evenIfNone) {
        if (ResultWriter.givesRows(statement(), name, described)) {
            results.describe(described, formats);
        } else if (evenIfNone) {
            results.write(Bare.NO_DATA);
        }
    }

    /** For the simple protocol. It commits before the client hears of success, if the statement is the last. */
    void runWhole(Session session, boolean alone, boolean last) {
        String name = session.tag(statement());
        session.execute(new Portal(statement(), portal.arguments(), alone), result -> {
            RowBatch first = result.next();
            describe(name, result.columns(), false);
            for (RowBatch batch = first; batch != null; batch = result.next()) {
                results.rows(session, result.columns(), formats, batch, 0, batch.count());
            }
            if (last) {
                session.sync();
            }
            results.complete(name, result.rowCount());
        });
    }

    /**
     * @param mostRows 0 for all
     * @param alone whether its transaction, unless that is a block, ends right after it
     * @param cursorName one that no other cursor has
     */
    void execute(Session session, int mostRows, boolean alone, String cursorName) {
        long wanted = mostRows == 0 ? Long.MAX_VALUE : mostRows;
        boolean lastUse = alone && !session.inTransaction();
        long count;
        if (tag != null && describes) {
            describes = false;
            describe(session);
        }
        if (tag == null && mostRows > 0 && !lastUse && onlyReads()) {
            declare(session, cursorName);
        }
        if (cursor != null) {
            count = run(
                    session,
                    statement(session, "FETCH " + (mostRows == 0 ? "ALL" : mostRows) + " FROM " + cursor, List.of()),
                    wanted,
                    false);
        } else if (tag == null) {
            tag = session.tag(statement());
            count = run(session, new Portal(statement(), portal.arguments(), alone), wanted, lastUse);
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
                && Stream.of("insert", "update", "delete", "merge")
                        .noneMatch(statement().tokens()::contains);
    }

    private void declare(Session session, String name) {
        String head = "DECLARE " + name + " NO SCROLL CURSOR FOR ";
        try {
            session.execute(statement(session, head + statement().tokens().sql(), portal.arguments()), Result::drain);
        } catch (SqlError e) {
            throw e.withPosition(Math.max(0, e.fields().position() - head.length()));
        }
        cursor = name;
        tag = "SELECT";
    }

    private static Portal statement(Session session, String sql, List<Argument> arguments) {
        return session.bind(Classifier.classify(new Tokens(sql)), arguments, false);
    }

    /** Returns the rows that it has sent or, if there is no result, changed. */
    private long run(Session session, Portal running, long wanted, boolean lastUse) {
        AtomicLong count = new AtomicLong();
        session.execute(running, result -> {
            RowBatch batch = result.next();
            columns = result.columns();
            if (promised != null && !types(promised).equals(types(columns))) {
                throw new SqlError(SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
            }
            if (describes) {
                describes = false;
                describe(Objects.requireNonNull(tag), columns, true);
            }
            for (; batch != null; batch = result.next()) {
                long sent = Math.min(batch.count(), wanted - count.get());
                results.rows(session, columns, formats, batch, 0, sent);
                if (count.addAndGet(sent) == wanted && lastUse && !result.wrote()) {
                    return;
                }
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

    private static List<Integer> types(List<ResultColumn> columns) {
        return columns.stream().map(column -> column.origin().type()).toList();
    }

    private void keep(RowBatch batch, long sent) {
        if (rest == null) {
            rest = new Spool();
            sentOfRest = sent;
        }
        rest.add(batch);
    }

    private long fromSpool(Session session, long wanted) {
        if (session.blockState() == BlockState.FAILED) {
            throw new SqlError(
                    SqlState.IN_FAILED_SQL_TRANSACTION,
                    "current transaction is aborted, commands ignored until end of transaction block");
        }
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
        if (cursor != null) {
            session.closeCursor(cursor);
        }
    }

    @Override
    public void close() {
        if (rest != null) {
            rest.close();
        }
    }
}
