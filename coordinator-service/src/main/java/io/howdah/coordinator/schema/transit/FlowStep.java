package io.howdah.coordinator.schema.transit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.placement.Transfer;
import io.howdah.coordinator.schema.placement.UnfilteredRows;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Placement;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One step of a flow: it takes the changes to the pages that were copied, and copies some more. */
public final class FlowStep {
    private static final String FORGET_TAKEN = """
        DELETE FROM howdah.transit_change
        WHERE flow = $1::integer AND pg_visible_in_snapshot(transaction, current_setting('howdah.taken')::pg_snapshot)
        """;

    private static final Op MOVING = Op.execute("SET LOCAL howdah.moving = on");

    /** The copies do not fit what was sent. Senders take their snapshots apart, so another try may do. */
    public static final class Misfit extends RuntimeException {
        private static final long serialVersionUID = 1;
        public final transient TableFlow flow;
        public final transient SqlError reason;

        Misfit(TableFlow flow, SqlError reason) {
            super(reason);
            this.flow = flow;
            this.reason = reason;
        }
    }

    private final Links links;
    private final TableFlow flow;
    private final FlowSql sql;

    public FlowStep(Links links, TableFlow flow, FlowSql sql) {
        this.links = links;
        this.flow = flow;
        this.sql = sql;
    }

    /**
     * The caller has locked the source, found the flow sound, and taken the {@link Rooms#lock} if it needs one.
     *
     * @return how many more copies there are
     */
    public long copyUpTo(long endPage) {
        try {
            String copy = sql.copy();
            long added = copy != null && endPage > flow.nextPage() && takesCopy()
                    ? copyStraight(endPage, copy)
                    : receive(send(endPage, 0));
            new Flows(links).advance(flow, endPage);
            return added;
        } catch (SqlError e) {
            throw e.sqlState().matches("23505|23P01|22...") ? new Misfit(flow, e) : e;
        }
    }

    /** A connection cannot send while it runs COPY, and PostgreSQL has no COPY under a policy, or for a role that is only acted as. */
    private boolean takesCopy() {
        return sql.target.owner().equals(links.session().currentRole())
                && Collections.disjoint(sql.course.senders(), sql.receivers(links))
                && !links.inParallel(
                                sql.receivers(links), server -> UnfilteredRows.isFiltered(links, server, sql.target))
                        .contains(true);
    }

    /** The receivers store the new pages' rows while the senders still read. The changes must come first, from the same snapshots. */
    private long copyStraight(long endPage, String copy) {
        int pin = links.nextId();
        sql.course.senders().forEach(sender -> links.later(sender, Op.pin(pin)));
        long added = receive(send(flow.nextPage(), pin));
        List<Server> receivers = List.copyOf(sql.receivers(links));
        links.declare(receivers, ServerEffects.WRITES);
        for (Server server : receivers) {
            links.later(server, MOVING);
            links.quieten(server, true);
        }
        Transfer transfer = Transfer.intoCopy(links, receivers, copy).atPin(pin);
        UnfilteredRows.onEach(links, sql.course.senders(), sql.course.source(), (sender, rows) -> {
            ship(transfer, sender, sql.sendPages(sender, rows, flow.nextPage(), endPage));
            return links.call(sender, List.of(Op.close(pin)));
        });
        added += total(transfer.endCopy());
        receivers.forEach(server -> links.quieten(server, false));
        return added;
    }

    /** @param pin 0 for none */
    private Transfer send(long endPage, int pin) {
        List<Server> workers = sql.to instanceof Placement.Sharded sharded
                ? List.copyOf(Server.all(sharded.group().shards().workers()))
                : links.workers();
        Transfer transfer = links.as(sql.target.owner(), () -> new Transfer(links, workers, sql.types).atPin(pin));
        UnfilteredRows.onEach(links, sql.course.senders(), sql.course.source(), (sender, rows) -> {
            ship(transfer, sender, sql.send(sender, rows, changes(flow.id()), flow.nextPage(), endPage));
            return links.asSystem(sender, FORGET_TAKEN, Integer.toString(flow.id()));
        });
        return transfer;
    }

    private void ship(Transfer transfer, Server sender, String query) {
        if (sql.to instanceof Placement.Sharded sharded) {
            transfer.toOwners(sender, query, sharded.group().shards());
        } else {
            transfer.toAll(sender, query);
        }
    }

    /** Of each server's count. A reference table has each row on all. */
    private long total(List<Long> counts) {
        LongStream each = counts.stream().mapToLong(Long::longValue);
        return sql.to instanceof Placement.Sharded ? each.sum() : each.max().orElse(0);
    }

    private long receive(Transfer transfer) {
        String evicted =
                flow.room() != null && Rooms.haveEvicted(links, sql.receivers(links)) ? changes(-flow.id()) : null;
        Collection<Server> receivers = evicted == null ? transfer.receivers() : sql.receivers(links);
        links.callAll(receivers, server -> List.of(MOVING));
        return total(UnfilteredRows.onEach(links, receivers, sql.target, (server, rows) -> {
            links.declare(server, ServerEffects.WRITES);
            links.quieten(server, true);
            deleteGone(transfer, server, rows, evicted);
            if (evicted != null) {
                run(transfer, server, sql.restore(rows, evicted));
                new Flows(links).forgetEvictions(server, flow);
            }
            FlowSql.Around insert = sql.insertNew(rows);
            long inserted =
                    transfer.read(server, insert.before(), insert.after()).affected();
            links.quieten(server, false);
            long gone = transfer.sentTo(server) - inserted;
            return inserted - gone;
        }));
    }

    private void deleteGone(Transfer transfer, Server server, UnfilteredRows rows, @Nullable String evicted) {
        for (Row kind : run(transfer, server, sql.countGone(evicted)).rows()) {
            if (run(transfer, server, sql.deleteGone(rows, evicted, kind.text(0), kind.number(1)))
                            .affected()
                    != kind.number(1)) {
                throw new Misfit(
                        flow,
                        new SqlError(
                                SqlState.INTERNAL_ERROR,
                                "copies of rows of \"" + sql.target.label() + "\" went missing in a move"));
            }
        }
    }

    private static Answer run(Transfer transfer, Server server, FlowSql.Around statement) {
        return transfer.peek(server, statement.before(), statement.after());
    }

    private String changes(int ofFlow) {
        return "howdah.transit_changes('" + links.cluster().token("flow " + flow.id()) + "', " + ofFlow + ")";
    }
}
