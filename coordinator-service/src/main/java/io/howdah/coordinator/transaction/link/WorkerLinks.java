package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.node.loop.Loops;
import io.netty.channel.IoEventLoop;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** Keeps one stream from each loop to each worker, which all of that loop's transactions share. */
@Component
public final class WorkerLinks {
    private final Cluster cluster;
    private final Map<Route, WorkerStream> streams = new ConcurrentHashMap<>();

    private record Route(int worker, String address, IoEventLoop loop) {}

    WorkerLinks(Cluster cluster) {
        this.cluster = cluster;
    }

    WorkerLink open(Worker worker) {
        Route route = new Route(worker.id(), worker.address(), Loops.nearest());
        WorkerStream stream = streams.get(route);
        if (stream == null || stream.isBroken()) {
            stream = streams.compute(
                    route,
                    (same, last) ->
                            last == null || last.isBroken() ? new WorkerStream(cluster, worker, route.loop) : last);
        }
        return stream.open();
    }
}
