package io.howdah.coordinator.cluster.membership;

import io.howdah.model.Row;
import io.howdah.model.SqlError;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/**
 * The coordinators that run now. The id of a session or a query starts with its coordinator's, and only the catalog
 * turns that into an address.
 */
@Component
public final class Coordinators {
    private static final Logger LOG = LoggerFactory.getLogger(Coordinators.class);
    private static final int ID_LENGTH = 12;
    private static final Pattern OWNED = Pattern.compile("[0-9a-f]{" + ID_LENGTH + "}-.+");

    /** Silence counts up to this coordinator's previous renewal, so that an outage of the catalog expels nobody. */
    private static final String RENEW = """
            WITH silent AS (
              DELETE FROM howdah.coordinator WHERE address IN (
                SELECT address FROM howdah.coordinator
                WHERE address <> $1 AND seen_at < (SELECT seen_at FROM howdah.coordinator WHERE address = $1) - interval '30 s'
                FOR UPDATE SKIP LOCKED))
            INSERT INTO howdah.coordinator VALUES ($1, $2, now())
            ON CONFLICT (address) DO UPDATE SET id = excluded.id, seen_at = excluded.seen_at
            """;

    /** The next number that no running coordinator has. */
    private static final String NUMBER = """
            SELECT number FROM (SELECT nextval('howdah.coordinator_number') FROM generate_series(1, 255)) n (number)
            WHERE NOT EXISTS (SELECT FROM howdah.coordinator WHERE id ^@ lpad(to_hex(number), 2, '0') OFFSET 0) LIMIT 1
            """;

    /** No process of Linux has an id with more, so a session's is never taken for a backend's. */
    private static final int SERIAL_BITS = 23;

    private final int number;
    private final String id;
    private final String prefix;
    private final Cluster cluster;
    private final String address;
    private final ReentrantLock renewing = new ReentrantLock();
    private boolean left;
    private volatile Map<String, Other> others = Map.of();

    /** @param seen whether it has shown itself since the catalog started. One that a restored backup names never does */
    private record Other(String address, boolean seen) {}

    /** @param address where the others reach this one. Without it, its sessions work only through itself */
    Coordinators(Cluster cluster, @Value("${howdah.address:}") String address) {
        Assert.isTrue(address.isEmpty() || Worker.isAddress(address), "howdah.address must be host:port");
        this.cluster = cluster;
        this.address = address;
        List<Row> free = cluster.administer(Server.CATALOG, NUMBER);
        Assert.state(!free.isEmpty(), "a cluster can have at most 255 coordinators");
        number = free.getFirst().integer(0);
        id = hex(number) + HexFormat.of().toHexDigits(new SecureRandom().nextLong(), ID_LENGTH - 2);
        prefix = id + "-";
        renew();
    }

    /** Makes the id of something that this coordinator holds. */
    public String own(String unique) {
        return prefix.concat(unique);
    }

    public boolean isAnothers(String thing) {
        return !thing.startsWith(prefix) && OWNED.matcher(thing).matches();
    }

    /** The address of the coordinator of something that {@link #isAnothers}, unless it has gone. */
    public Optional<String> holderOf(String thing) {
        String holder = thing.substring(0, ID_LENGTH);
        return Optional.ofNullable(others.get(holder))
                .or(() -> Optional.ofNullable(read().get(holder)))
                .map(Other::address);
    }

    /** Makes a session's process id, which starts with this coordinator's number as its id does. */
    public int processId(int serial) {
        return (number << SERIAL_BITS) | (serial & ((1 << SERIAL_BITS) - 1));
    }

    public boolean isOwnProcess(int pid) {
        return pid >> SERIAL_BITS == number;
    }

    public Optional<String> holderOfProcess(int pid) {
        return startingWith(hex(pid >> SERIAL_BITS), others).or(() -> startingWith(hex(pid >> SERIAL_BITS), read()));
    }

    private static Optional<String> startingWith(String start, Map<String, Other> known) {
        return known.entrySet().stream()
                .filter(other -> other.getKey().startsWith(start))
                .map(other -> other.getValue().address())
                .findAny();
    }

    private static String hex(int number) {
        return HexFormat.of().toHexDigits((byte) number);
    }

    /** The others' addresses. */
    public List<String> others() {
        lookAround();
        return others.values().stream().filter(Other::seen).map(Other::address).toList();
    }

    @Scheduled(fixedDelay = 3, timeUnit = TimeUnit.SECONDS)
    void keepUp() {
        try {
            renew();
        } catch (SqlError e) {
            LOG.debug("Could not renew this coordinator's address", e);
        }
        lookAround();
    }

    /** From now on, the others take this coordinator's sessions for gone. */
    public void leave() {
        renewing.lock();
        try {
            left = true;
            cluster.administer(Server.CATALOG, "DELETE FROM howdah.coordinator WHERE id = $1", id);
        } catch (SqlError e) {
            LOG.debug("Could not withdraw this coordinator's address", e);
        } finally {
            renewing.unlock();
        }
    }

    private void renew() {
        renewing.lock();
        try {
            if (!address.isEmpty() && !left) {
                cluster.administer(Server.CATALOG, RENEW, address, id);
            }
        } finally {
            renewing.unlock();
        }
    }

    /** While the catalog is down, the last reading serves. */
    private void lookAround() {
        try {
            others = read();
        } catch (SqlError e) {
            LOG.debug("Could not read the coordinators", e);
        }
    }

    private Map<String, Other> read() {
        String sql = "SELECT id, address, seen_at > pg_postmaster_start_time() FROM howdah.coordinator WHERE id <> $1";
        record Stored(String id, String address, boolean seenSinceStart) {}
        return Row.as(Stored.class, cluster.administer(Server.CATALOG, sql, id)).stream()
                .collect(Collectors.toUnmodifiableMap(Stored::id, row -> new Other(row.address, row.seenSinceStart)));
    }
}
