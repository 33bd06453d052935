package io.howdah.node.loop;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The JDK's means of choosing the thread that carries a virtual one. They are not public, so the services' jars open
 * {@code java.lang}. Without them, virtual threads run where they usually do, which is slower and no different.
 */
final class Carriers {
    /** Before this release, a thread that waits inside {@code synchronized} would stop its loop. */
    private static final int FIRST_JDK = 24;

    private static final @Nullable Access ACCESS = find();

    private record Access(MethodHandle builder, MethodHandle carrier, Executor shared) {}

    private Carriers() {}

    private static @Nullable Access find() {
        try {
            if (Runtime.version().feature() >= FIRST_JDK) {
                MethodHandles.Lookup inside = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
                Class<?> builder = inside.findClass("java.lang.ThreadBuilders$VirtualThreadBuilder");
                Class<?> thread = inside.findClass("java.lang.VirtualThread");
                return new Access(
                        inside.findConstructor(builder, MethodType.methodType(void.class, Executor.class))
                                .asType(MethodType.methodType(Thread.Builder.class, Executor.class)),
                        inside.findStatic(Thread.class, "currentCarrierThread", MethodType.methodType(Thread.class)),
                        (Executor) MethodHandles.privateLookupIn(thread, MethodHandles.lookup())
                                .findStaticVarHandle(thread, "DEFAULT_SCHEDULER", ForkJoinPool.class)
                                .get());
            }
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(Carriers.class).debug("The JDK's scheduler is closed", e);
        }
        LoggerFactory.getLogger(Carriers.class).info("Short statements are slower on this JDK than on JDK 25");
        return null;
    }

    static Thread.Builder builder(Executor scheduler) {
        try {
            return ACCESS == null ? Thread.ofVirtual() : (Thread.Builder) ACCESS.builder.invokeExact(scheduler);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** The platform thread that the caller runs on. */
    static Thread current() {
        try {
            return ACCESS == null ? Thread.currentThread() : (Thread) ACCESS.carrier.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** The carriers of ordinary virtual threads. */
    static Executor shared() {
        return Objects.requireNonNull(ACCESS).shared;
    }
}
