package io.howdah.model;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides what may go on this service's heap. Rows that may not go to temporary files, so nobody waits for a stalled
 * reader's memory. What can only be on the heap, such as a statement's text, makes a {@link Claim} first.
 */
public final class Heap {
    /** How long to wait for room while holding some, or locks. */
    public static final Duration BRIEFLY = Duration.ofSeconds(3);

    /** So little needs no asking: the limits on transactions and connections bound how much of it there is. */
    private static final int SMALL_BYTES = 32 * 1024;

    private static final int LARGEST_BUFFER = 4 << 20;
    private static final long CLAIMABLE = Runtime.getRuntime().maxMemory() / 2;
    private static final Duration LOOK_AGAIN = Duration.ofMillis(20);

    /** Where objects go that outlive a collection. The others' pools have no threshold. */
    private static final List<MemoryPoolMXBean> LASTING = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private static final AtomicLong collectedAt = new AtomicLong(System.nanoTime());
    private static final Set<Claim> claims = new HashSet<>();
    private static long claimed;

    private Heap() {}

    /** Room on the heap. It ends when it is closed, or else when its owner is collected. */
    public static final class Claim implements AutoCloseable {
        private volatile WeakReference<Object> owner;
        private final long bytes;

        private Claim(Object owner, long bytes) {
            this.owner = new WeakReference<>(owner);
            this.bytes = bytes;
        }

        void passTo(Object next) {
            owner = new WeakReference<>(next);
        }

        @Override
        public void close() {
            synchronized (claims) {
                claimed -= claims.remove(this) ? bytes : 0;
            }
        }
    }

    /** Whether so many bytes of rows may be in an array. */
    static boolean takes(int bytes) {
        if (bytes <= SMALL_BYTES || bytes > LARGEST_BUFFER) {
            return bytes <= SMALL_BYTES;
        }
        return fullness() < 0.45 || (collectUnlessWithin(Duration.ofSeconds(10)) && fullness() < 0.45);
    }

    /**
     * Fails with 54000 if there can never be room, and with 53200 if others leave none for so long.
     *
     * @param what names it in the error, as in "a value"
     */
    public static Claim claim(Object owner, long bytes, String what, Duration patience) {
        if (bytes > CLAIMABLE) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, what + " is too large for the service's memory")
                    .withHint("Make it smaller, or give the services larger heaps.");
        }
        Claim claim = new Claim(owner, bytes);
        long start = System.nanoTime();
        // Only a collection shows which owners are gone.
        for (boolean first = true; !grant(claim); first = false) {
            if (!first && System.nanoTime() - start >= patience.toNanos()) {
                throw new SqlError(SqlState.OUT_OF_MEMORY, "the service has no memory left for " + what)
                        .withHint("Try again when other statements have ended, or give the services larger heaps.");
            }
            if (!collectUnlessWithin(Duration.ofSeconds(1))) {
                LockSupport.parkNanos(LOOK_AGAIN.toNanos());
            }
        }
        return claim;
    }

    private static boolean grant(Claim claim) {
        synchronized (claims) {
            if (claimed + claim.bytes > CLAIMABLE) {
                claims.stream().filter(old -> old.owner.refersTo(null)).toList().forEach(Claim::close);
            }
            if (claimed + claim.bytes > CLAIMABLE || fullness() > 0.75) {
                return false;
            }
            claims.add(claim);
            claimed += claim.bytes;
            return true;
        }
    }

    /** The share of the room for lasting objects that is taken, by garbage too. */
    private static double fullness() {
        double fullest = 0;
        for (MemoryPoolMXBean pool : LASTING) {
            MemoryUsage usage = pool.getUsage();
            long most =
                    usage.getMax() > 0 ? usage.getMax() : Runtime.getRuntime().maxMemory();
            fullest = Math.max(fullest, (double) usage.getUsed() / most);
        }
        return fullest;
    }

    /** Collects the garbage, unless that was done so recently. Returns whether it did. */
    static boolean collectUnlessWithin(Duration recent) {
        long last = collectedAt.get();
        long now = System.nanoTime();
        if (now - last < recent.toNanos() || !collectedAt.compareAndSet(last, now)) {
            return false;
        }
        System.gc();
        return true;
    }
}
