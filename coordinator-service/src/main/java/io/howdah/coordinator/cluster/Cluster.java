package io.howdah.coordinator.cluster;

import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.Identity;
import io.howdah.node.Node;
import io.howdah.node.Peers;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Sql;
import io.howdah.rpc.WorkerServiceGrpc.WorkerServiceBlockingStub;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/** The servers, as this coordinator last saw them, and calls to them outside any user's transaction. */
@Component
public final class Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

    private final WorkerRepository repository;
    private final Node catalog;
    private final Peers peers;
    private final Lineage lineage;
    private final Set<Worker> advancing = ConcurrentHashMap.newKeySet();
    private final String id;
    private final String key;
    private final ReentrantLock refreshing = new ReentrantLock();
    private volatile List<Worker> known;
    private volatile List<Worker> members;

    Cluster(WorkerRepository repository, Node catalog, Peers peers) {
        this.repository = repository;
        this.catalog = catalog;
        this.peers = peers;
        this.lineage =
                new Lineage(catalog, (worker, sql) -> rows(worker, callAny(worker, stub -> stub.administer(sql))));
        Row identity = Steps.rows(catalog.administer(Steps.sql("SELECT cluster, key FROM howdah.identity", List.of())))
                .getFirst();
        id = identity.text(0);
        key = identity.text(1);
        known = repository.findAllByOrderById();
        members = membersOf(known);
    }

    String id() {
        return id;
    }

    /** The secret that {@code howdah.as_system} asks for. Send it only as a bound parameter. */
    public String key() {
        return key;
    }

    /** The workers that have the schema. */
    public List<Worker> workers() {
        return members;
    }

    /** The workers as they were last read, with those that are joining. */
    public List<Worker> known() {
        return known;
    }

    /** Reads the workers anew, since another coordinator may have changed them. Returns joining ones too. */
    public List<Worker> refresh() {
        // Otherwise an older reading could replace a newer one.
        refreshing.lock();
        try {
            known = repository.findAllByOrderById();
            members = membersOf(known);
            return known;
        } catch (DataAccessException | TransactionException e) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "the catalog is not reachable").on("catalog");
        } finally {
            refreshing.unlock();
        }
    }

    private static List<Worker> membersOf(List<Worker> workers) {
        return workers.stream()
                .filter(worker -> worker.state() != Worker.State.JOINING)
                .toList();
    }

    public Worker worker(Server server) {
        return find(known, server)
                .or(() -> find(refresh(), server))
                .orElseThrow(() -> new SqlError(SqlState.SERIALIZATION_FAILURE, "a worker has left the cluster"));
    }

    private static Optional<Worker> find(List<Worker> workers, Server server) {
        return workers.stream().filter(worker -> worker.id() == server.id()).findFirst();
    }

    public String name(Server server) {
        return server.isCatalog() ? "catalog" : worker(server).name();
    }

    public Channel channel(Worker worker) {
        return ClientInterceptors.intercept(peers.channel(worker.address()), meantFor(worker));
    }

    /** Makes one short gRPC call. */
    public <T> T call(Worker worker, Function<WorkerServiceBlockingStub, T> call) {
        requireOwn(worker);
        return callAny(worker, call);
    }

    /** Fails if the worker belongs to another copy of the catalog. */
    public void requireOwn(Worker worker) {
        lineage.require(worker);
    }

    /** The statement that keeps {@link #beat} waiting. */
    public static String holdBeats() {
        return Lineage.HOLD;
    }

    /** Leaves behind every copy of the catalog that has been made so far. */
    public void beat(Worker worker) {
        lineage.advance(worker);
    }

    @Scheduled(fixedDelay = 1000)
    void beat() {
        // A worker that hangs must not hold up the others.
        for (Worker worker : members) {
            if (advancing.add(worker)) {
                Thread.startVirtualThread(() -> {
                    try {
                        beat(worker);
                    } catch (SqlError e) {
                        LOG.debug("No beat for {}: {}", worker.name(), e.getMessage());
                    } finally {
                        advancing.remove(worker);
                    }
                });
            }
        }
    }

    private <T> T callAny(Worker worker, Function<WorkerServiceBlockingStub, T> call) {
        return peers.call(
                worker.name(),
                worker.address(),
                stub -> call.apply(stub.withInterceptors(meantFor(worker)).withDeadlineAfter(CALL_TIMEOUT)));
    }

    /** Whatever now has the worker's address must have its database too. One that asks to join has no id yet. */
    private ClientInterceptor meantFor(Worker worker) {
        Metadata headers = new Metadata();
        if (worker.id() != 0) {
            headers.put(Peers.MEMBER, Identity.of(id, worker.id()));
        }
        return MetadataUtils.newAttachHeadersInterceptor(headers);
    }

    /** Runs one short statement as the system role, in a transaction of its own. It must run no user's code. */
    public List<Row> administer(Server server, String sql, String... parameters) {
        if (!server.isCatalog()) {
            return administer(worker(server), sql, parameters);
        }
        return Steps.rows(catalog.administer(Steps.sql(sql, List.of(parameters))));
    }

    List<Row> administer(Worker worker, String sql, String... parameters) {
        Sql statement = Steps.sql(sql, List.of(parameters));
        return rows(worker, call(worker, stub -> stub.administer(statement)));
    }

    private static List<Row> rows(Worker worker, Reply reply) {
        if (reply.hasFailure()) {
            throw new SqlError(reply.getFailure()).on(worker.name());
        }
        return Steps.rows(reply);
    }
}
