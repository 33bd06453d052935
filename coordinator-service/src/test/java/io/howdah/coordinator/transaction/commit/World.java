package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.commit.FakeServer.Call;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Servers and clients at one moment, and everything that can happen next.
 *
 * @param servers by id, from the catalog
 * @param faults how many more may happen: a server restarts, a coordinator dies, a hold expires or patience ends
 */
record World(List<FakeServer> servers, List<Client> clients, int faults) {

    /** What happens without a fault. None means that all is done, or a deadlock. */
    List<World> steps() {
        List<World> next = new ArrayList<>();
        for (Client client : clients) {
            if (client.before() == null) {
                next.add(begin(client));
            }
            client.calls().keySet().forEach(server -> advance(client, server).ifPresent(w -> next.add(w.resume())));
            if (client.script() == null) {
                client.links().forEach(server -> next.add(release(client, server)));
            }
        }
        for (Server server : all()) {
            at(server).orphans().forEach(id -> recover(server, id).ifPresent(next::add));
        }
        return next;
    }

    List<World> failures() {
        List<World> next = new ArrayList<>();
        if (faults == 0) {
            return next;
        }
        World after = new World(servers, clients, faults - 1);
        for (Server server : all()) {
            next.add(after.restart(server));
            at(server).gate().holds().forEach(id -> next.add(after.expire(server, id)));
        }
        for (Client client : clients) {
            if (client.script() != null && client.before() != null) {
                next.add(after.with(client.dead()));
            }
            client.calls().forEach((server, call) -> {
                after.advance(client, server).ifPresent(unheard -> next.add(unheard.restart(server)));
                if (call.waits()
                        && (call.command().hasHold()
                                || call.command().getSettle().getPatienceMillis() > 0)) {
                    next.add(after.with(client.with(server, call.answered(FakeServer.BUSY)))
                            .resume());
                }
            });
        }
        return next;
    }

    private World begin(Client client) {
        Set<String> committed = new HashSet<>();
        servers.forEach(server -> committed.addAll(server.committed()));
        World world = with(client.begin(all(), committed));
        for (Server server : client.role().writes()) {
            world = world.change(server, copy -> copy.open().add(client.id()));
        }
        return world;
    }

    private Optional<World> advance(Client client, Server server) {
        Call call = client.calls().get(server);
        if (call.reply() != null) {
            return Optional.empty();
        }
        FakeServer copy = at(server).copy();
        Call next = copy.advance(client.id(), call);
        if (next.equals(call) && copy.equals(at(server))) {
            if (!client.isCancelling()) {
                return Optional.empty();
            }
            next = copy.giveUp(client.id(), call, FakeServer.FAILURE);
        }
        Client moved = call.isAt(FakeServer.SNAPSHOT) ? client.saw(server, copy.committed()) : client;
        return Optional.of(with(server, copy).with(moved.with(server, next)));
    }

    private World release(Client client, Server server) {
        return change(server, copy -> copy.release(client.id())).with(client.without(server));
    }

    /** The decider's commit record can be read once its transaction is no longer open. */
    private Optional<World> recover(Server server, String id) {
        FakeServer decider = at(clients.get(indexOf(id)).role().writes().getFirst());
        return decider.open().contains(id)
                ? Optional.empty()
                : Optional.of(change(
                        server, copy -> copy.finish(id, decider.committed().contains(id))));
    }

    private World restart(Server server) {
        List<Client> cut =
                clients.stream().map(client -> client.without(server)).toList();
        return new World(servers, cut, faults)
                .with(server, at(server).restarted())
                .resume();
    }

    /** A hold that has expired is not granted again, and so it is as if the stream had broken. */
    private World expire(Server server, String id) {
        return release(clients.get(indexOf(id)), server).resume();
    }

    /** Also closes at once the streams of ended clients where that changes nothing, since their order cannot matter. */
    private World resume() {
        World world = this;
        for (Client client : clients) {
            Client next = client.resume();
            if (next.script() == null && client.script() != null) {
                for (Server server : next.links()) {
                    if (release(next, server).at(server).equals(at(server))) {
                        next = next.without(server);
                    }
                }
            }
            world = world.with(next);
        }
        return world;
    }

    FakeServer at(Server server) {
        return servers.get(server.id());
    }

    private List<Server> all() {
        return IntStream.range(0, servers.size()).mapToObj(Server::new).toList();
    }

    private int indexOf(String id) {
        return clients.stream().map(Client::id).toList().indexOf(id);
    }

    private World change(Server server, Consumer<FakeServer> change) {
        FakeServer copy = at(server).copy();
        change.accept(copy);
        return with(server, copy);
    }

    private World with(Server server, FakeServer state) {
        List<FakeServer> changed = new ArrayList<>(servers);
        changed.set(server.id(), state);
        return new World(changed, clients, faults);
    }

    private World with(Client client) {
        List<Client> changed = new ArrayList<>(clients);
        changed.replaceAll(other -> other.role().equals(client.role()) ? client : other);
        return new World(servers, changed, faults);
    }
}
