package io.howdah.coordinator.frontend.wire;

import io.howdah.pg.BackendMessage;
import io.howdah.pg.FrontendMessage;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** The keys with which this coordinator's clients cancel their statements, from another connection. */
@Component
final class CancelKeys {
    /** No process of Linux has such an id, so one given to {@code pg_cancel_backend} cannot hit another's backend. */
    private static final int FIRST_PROCESS = 1 << 23;

    private final SecureRandom random = new SecureRandom();
    private final Map<Integer, Holder> holders = new ConcurrentHashMap<>();

    private record Holder(ByteBuffer secret, Runnable cancel) {}

    BackendMessage.KeyData issue(int minorVersion, Runnable cancel) {
        byte[] secret = new byte[minorVersion < 2 ? 4 : 32];
        random.nextBytes(secret);
        Holder holder = new Holder(ByteBuffer.wrap(secret), cancel);
        int process;
        do {
            process = random.nextInt(FIRST_PROCESS, Integer.MAX_VALUE);
        } while (holders.putIfAbsent(process, holder) != null);
        return new BackendMessage.KeyData(process, holder.secret);
    }

    void withdraw(BackendMessage.KeyData key) {
        holders.remove(key.process());
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
    void cancel(FrontendMessage.CancelRequest request) {
        Holder holder = holders.get(request.process());
        if (holder != null
                && MessageDigest.isEqual(holder.secret.array(), request.secret().array())) {
            holder.cancel.run();
        }
    }
}
