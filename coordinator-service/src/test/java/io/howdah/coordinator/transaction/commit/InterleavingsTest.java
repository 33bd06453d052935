package io.howdah.coordinator.transaction.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.commit.Script.Outcome;
import io.howdah.model.Footprint;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.Command;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the real {@link Commit}, {@link CommonSnapshot} and gates on fake links. A scenario names its clients and their servers,
 * where 0 is the catalog: {@code w12} writes on two workers, {@code r012} reads three servers, {@code q12} runs quick tasks inside its holds, and {@code r1} is a routed read. Each run must end, commit whole or not at all, and show every reader one order.
 */
class InterleavingsTest {
    private static final int WALKS = Integer.getInteger("interleavings.walks", 1_500);

    @ParameterizedTest(name = "{0} with {1} faults")
    @CsvSource(textBlock = """
            w12 r12,         2
            w012 r012,       1
            w123 r13,        1
            w12 w2 r2,       1
            w01 w1 r1,       1
            w1 w2 r12,       1
            w0 w1 r01,       1
            w12 w12 r12,     0
            w012 r12 r12,    0
            w12 w23 r23,     0
            w12 w12 r1 r2,   0
            w12 q12,         2
            w123 q13,        1
            w1 w2 q12,       1
            """)
    void everyInterleaving(String scenario, int faults) {
        search(scenario, faults);
    }

    /** These take too long for every build. {@code -Dinterleavings.all} tries each of their interleavings too. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "w12 w12 r12 r12",
                "w012 w12 r012 r12",
                "w01 w02 r012 r1",
                "w012 w012 r1 r2",
                "w123 w123 r13 r23",
                "w0123 w23 r3 r012",
                "w12 w012 q12 r12"
            })
    void randomInterleavingsOfTwoWritersAndTwoReaders(String scenario) {
        World start = start(scenario, 2);
        for (int seed = 0; seed < WALKS; seed++) {
            Random random = new Random(seed);
            World world = start;
            for (List<World> steps = world.steps(); !steps.isEmpty(); steps = world.steps()) {
                List<World> choices = world.faults() > 0 && random.nextInt(40) == 0 ? world.failures() : steps;
                // Long runs of one client reach the cases in which another is very slow.
                int favourite = random.nextInt(4) > 0 ? seed : random.nextInt(choices.size());
                world = choices.get(favourite % choices.size());
            }
            check(world);
        }
        if (System.getProperty("interleavings.all") != null) {
            search(scenario, Integer.getInteger("interleavings.all", 0));
        }
    }

    private static void search(String scenario, int faults) {
        Map<Object, Integer> numbers = new HashMap<>();
        Set<String> seen = new HashSet<>();
        Deque<World> left = new ArrayDeque<>(List.of(start(scenario, faults)));
        while (!left.isEmpty()) {
            World world = left.pop();
            List<World> steps = world.steps();
            if (steps.isEmpty()) {
                check(world);
            }
            Stream.concat(steps.stream(), world.failures().stream())
                    .filter(next -> seen.add(key(next, numbers)))
                    .forEach(left::push);
        }
    }

    /** Worlds share most of their parts, so each part is kept once and has a number. */
    private static String key(World world, Map<Object, Integer> numbers) {
        StringBuilder key = new StringBuilder().append(world.faults());
        Stream.concat(world.servers().stream(), world.clients().stream()).forEach(part -> {
            int number = numbers.computeIfAbsent(part, unknown -> numbers.size());
            key.append((char) (number >> 16)).append((char) number);
        });
        return key.toString();
    }

    private static World start(String scenario, int faults) {
        List<Client> clients = new ArrayList<>();
        for (String word : scenario.split(" ", -1)) {
            List<Server> servers =
                    word.chars().skip(1).mapToObj(c -> new Server(c - '0')).toList();
            String id = Integer.toString(clients.size());
            clients.add(
                    word.startsWith("w")
                            ? writer(id, servers)
                            : word.startsWith("q") ? quickReader(id, servers) : reader(id, servers));
        }
        return new World(Collections.nCopies(scenario.contains("3") ? 4 : 3, new FakeServer()), clients, faults);
    }

    private static Client writer(String id, List<Server> servers) {
        SortedMap<Server, Footprint> changes = new TreeMap<>();
        servers.forEach(server -> changes.put(server, Footprint.EVERYTHING));
        return new Client(
                new Client.Role(id, servers),
                new Script(links -> new Commit(links, id, changes).run(gid -> List.of())));
    }

    private static Client reader(String id, List<Server> servers) {
        Command routed = Command.newBuilder()
                .addSteps(FakeServer.SNAPSHOT)
                .setReads(Footprint.EVERYTHING.toRowset())
                .build();
        Consumer<Messenger> read = servers.size() == 1
                ? links -> links.call(servers, server -> routed)
                : links -> new CommonSnapshot(links, id, servers).take(server -> List.of(FakeServer.SNAPSHOT));
        return new Client(new Client.Role(id, List.of()), new Script(read));
    }

    private static Client quickReader(String id, List<Server> servers) {
        return new Client(new Client.Role(id, List.of()), new Script(links -> {
            if (new CommonSnapshot(links, id, servers).tryAround(server -> List.of(FakeServer.SNAPSHOT)) == null) {
                throw new SqlError(SqlState.SERIALIZATION_FAILURE, "overtaken");
            }
        }));
    }

    private static void check(World end) {
        assertThat(end.clients()).as("a deadlock in %s", end).allMatch(client -> client.script() == null);
        List<Client> committed = new ArrayList<>();
        for (Client writer : end.clients()) {
            Set<Boolean> outcomes = writer.role().writes().stream()
                    .map(server -> end.at(server).committed().contains(writer.id()))
                    .collect(Collectors.toSet());
            assertThat(outcomes).as("a torn commit in %s", end).hasSizeLessThan(2);
            if (writer.outcome() != Outcome.UNKNOWN) {
                assertThat(outcomes).as("a false report in %s", end).doesNotContain(writer.outcome() == Outcome.FAILED);
            }
            if (outcomes.contains(true)) {
                committed.add(writer);
            }
        }
        assertThat(Stream.of(committed, committed.reversed()))
                .as("no one order in %s", end)
                .anyMatch(order -> end.clients().stream().allMatch(client -> fits(client, order)));
    }

    /** Whether the client has a place in this order of commits that explains all that it knew and saw. */
    private static boolean fits(Client client, List<Client> order) {
        List<String> ids = order.stream().map(Client::id).toList();
        if (ids.contains(client.id())) {
            return ids.subList(0, ids.indexOf(client.id())).containsAll(client.before());
        }
        return IntStream.rangeClosed(0, order.size())
                .anyMatch(place -> ids.subList(0, place).containsAll(client.before())
                        && client.snapshots().entrySet().stream()
                                .allMatch(saw -> saw.getValue().equals(on(saw.getKey(), order.subList(0, place)))));
    }

    private static Set<String> on(Server server, List<Client> writers) {
        return writers.stream()
                .filter(writer -> writer.role().writes().contains(server))
                .map(Client::id)
                .collect(Collectors.toSet());
    }
}
