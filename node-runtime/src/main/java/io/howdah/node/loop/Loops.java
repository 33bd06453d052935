package io.howdah.node.loop;

import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The process's event loops, one for every two cores. Its doors, its gRPC and its connections to PostgreSQL share them. */
public final class Loops {
    /** A message of this size is bulk. */
    public static final int BULK_BYTES = 16 * 1024;

    private static final long ASIDE_NANOS = Duration.ofMillis(50).toNanos();
    private static final IoEventLoopGroup GROUP = open();

    private Loops() {}

    private static final class LoopThread extends FastThreadLocalThread {
        final Queue<Runnable> woken = new ArrayDeque<>();
        final Queue<Scheduler> schedulers = new ArrayDeque<>();
        volatile @Nullable IoEventLoop loop;
        boolean busy;
        boolean carrying;

        @Nullable
        Scheduler running;

        @Nullable
        Scheduler last;

        LoopThread(Runnable loop) {
            super(loop, "loop");
            setDaemon(true);
        }
    }

    /** Says where one virtual thread, and those that it starts, go on after a wait. */
    private static final class Scheduler implements Executor {
        volatile long asideSince = System.nanoTime() - ASIDE_NANOS;

        @Override
        public void execute(Runnable continuation) {
            if (Carriers.current() instanceof LoopThread waker
                    && waker.carrying
                    && System.nanoTime() - asideSince >= ASIDE_NANOS) {
                waker.woken.add(continuation);
                waker.schedulers.add(this);
            } else {
                if (Carriers.current() instanceof LoopThread waker) {
                    waker.busy = true;
                }
                Carriers.shared().execute(continuation);
            }
        }
    }

    /** A thread that a loop is carrying need not wake it, which would take three system calls. */
    private record WithItsThreads(ThreadAwareExecutor loop) implements ThreadAwareExecutor {
        @Override
        public boolean isExecutorThread(Thread thread) {
            return loop.isExecutorThread(thread.equals(Thread.currentThread()) ? Carriers.current() : thread);
        }

        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }
    }

    private static IoEventLoopGroup open() {
        ThreadFactory threads = LoopThread::new;
        IoEventLoopGroup group = new MultiThreadIoEventLoopGroup(
                Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
                threads,
                loop -> NioIoHandler.newFactory(SelectorProvider.provider(), BriefPolling::new)
                        .newHandler(new WithItsThreads(loop)));
        group.forEach(loop -> loop.execute(() -> ((LoopThread) Thread.currentThread()).loop = (IoEventLoop) loop));
        return group;
    }

    public static IoEventLoopGroup group() {
        return GROUP;
    }

    /** The loop that the caller is on, or else any. */
    public static IoEventLoop nearest() {
        IoEventLoop own = Carriers.current() instanceof LoopThread thread ? thread.loop : null;
        return own != null ? own : GROUP.next();
    }

    /** Starts a virtual thread that loops can carry. */
    public static void start(Runnable work) {
        Carriers.builder(new Scheduler()).start(work);
    }

    /** For a loop's own code. The threads that the action wakes or starts run here, before this returns. */
    public static void carryAfter(Runnable waking) {
        if (!(Thread.currentThread() instanceof LoopThread thread) || thread.carrying) {
            waking.run();
            return;
        }
        thread.carrying = true;
        try {
            waking.run();
        } finally {
            for (Runnable next = thread.woken.poll(); next != null; next = thread.woken.poll()) {
                thread.running = thread.schedulers.remove();
                thread.busy |= !thread.running.equals(thread.last);
                thread.last = thread.running;
                next.run();
            }
            thread.running = null;
            thread.carrying = false;
        }
    }

    /** For a loop: whether it has met bulk, or gone from one session or lease to another, since it last asked. */
    static boolean wasBusy() {
        LoopThread thread = (LoopThread) Thread.currentThread();
        boolean busy = thread.busy;
        thread.busy = false;
        return busy;
    }

    /** For a loop. */
    static boolean hasTasks() {
        return nearest() instanceof SingleThreadEventExecutor loop && loop.pendingTasks() > 0;
    }

    /** If so many bytes are bulk, takes the calling thread off its loop, and keeps it off for a while. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding is how a virtual thread changes its carrier.
    public static void stepAside(int bytes) {
        if (bytes >= BULK_BYTES && Carriers.current() instanceof LoopThread thread && thread.running != null) {
            thread.running.asideSince = System.nanoTime();
            thread.busy = true;
            Thread.yield();
        }
    }
}
