package io.howdah.coordinator.execution.write;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fires the stepped triggers whose events a statement has left on the workers. */
public final class AfterTriggers {

    private AfterTriggers() {}

    /** Comes before each task that writes. A worker refuses an event that no statement will take. */
    public static void expectFrom(PlanRun run, Server worker) {
        run.tally()
                .eventTaker()
                .ifPresent(id ->
                        run.transaction().links().later(worker, Op.execute("SET LOCAL howdah.taking_events = " + id)));
    }

    /** All events are taken first, since a trigger's own statements may leave more. */
    static void fire(PlanRun run) {
        Links links = run.transaction().links();
        List<Spool> taken = new ArrayList<>();
        try {
            for (Server worker : run.tally().workersUsed()) {
                taken.add(new Spool());
                take(links, worker, run.tally().eventTaker().orElseThrow(), taken.getLast());
            }
            Comparator<Stepper.Event> order =
                    Comparator.comparingInt(Stepper.Event::depth).thenComparingLong(Stepper.Event::place);
            Iterators.mergeSorted(Lists.transform(taken, AfterTriggers::events), order)
                    .forEachRemaining(event -> run.calling(() -> {
                        run.stepper().fire(event);
                        return event;
                    }));
        } finally {
            taken.forEach(Spool::close);
        }
    }

    private static void take(Links links, Server worker, int taker, Spool events) {
        TaskSql take = TaskSql.of("SELECT * FROM howdah.take_events(" + taker + ")", List.of());
        int cursor = links.nextId();
        List<Op> steps = List.of(Op.open(cursor, Op.Mode.PORTAL, take, true, 0), Op.fetch(cursor));
        for (boolean done = false; !done; steps = List.of(Op.fetch(cursor))) {
            Answer answer = links.call(worker, steps);
            if (answer.batch().count() > 0) {
                events.add(answer.batch());
            }
            done = answer.done();
        }
    }

    private static Iterator<Stepper.Event> events(Spool spool) {
        return Iterators.concat(new AbstractIterator<Iterator<Stepper.Event>>() {
            private long position;

            @Override
            protected @Nullable Iterator<Stepper.Event> computeNext() {
                if (position == spool.rows()) {
                    return endOfData();
                }
                RowBatch batch = spool.around(position).batch();
                position += batch.count();
                return Row.as(Stepper.Event.class, Row.decode(batch)).iterator();
            }
        });
    }
}
