package io.howdah.coordinator.cluster.admin;

import io.howdah.coordinator.cluster.job.JobKind;
import io.howdah.coordinator.cluster.job.JobRun;
import io.howdah.coordinator.cluster.job.SystemWork;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.placement.Redistribution;
import io.howdah.coordinator.transaction.Transaction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Gives a table another placement, in one transaction that locks it. */
@Component
public final class DistributeJob implements JobKind<DistributeJob.Request> {
    /** @param table quoted and qualified */
    public record Request(String table, Redistribution.Wanted distribution) {}

    @Override
    public String name() {
        return "distribute";
    }

    @Override
    public String unit() {
        return "steps";
    }

    @Override
    public Class<Request> requestType() {
        return Request.class;
    }

    @Override
    public void run(Request request, JobRun run) {
        run.startOver(1);
        run.step(chore -> {
            Transaction transaction = chore.transaction();
            Redistribution change = new Redistribution(transaction, request.distribution());
            transaction.layout().hold();
            String names =
                    change.tables(request.table()).stream().map(Table::name).collect(Collectors.joining(", "));
            chore.lock(Stream.concat(Stream.of(Server.CATALOG), transaction.links().workers().stream())
                    .map(server -> new SystemWork.Lock(server, "LOCK " + names + " IN ACCESS EXCLUSIVE MODE"))
                    .toList());
            run.say("moving the rows of " + names);
            change.apply(request.table());
            return true;
        });
        run.advance(1);
    }
}
