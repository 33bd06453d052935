package io.howdah.cli.os;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs one action for many items at once. */
public final class Parallel {
    private Parallel() {}

    public interface Action<T> {
        void run(T item) throws IOException, InterruptedException;
    }

    /** Lets every action end, so that nothing is left half done, and then throws the first failure. */
    public static <T> void each(Collection<T> items, Action<T> action) throws IOException, InterruptedException {
        List<Callable<Boolean>> tasks = items.stream()
                .<Callable<Boolean>>map(item -> () -> {
                    action.run(item);
                    return true;
                })
                .toList();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (Future<Boolean> task : threads.invokeAll(tasks)) {
                if (task.state() == Future.State.FAILED) {
                    switch (task.exceptionNow()) {
                        case IOException e -> throw e;
                        case RuntimeException e -> throw e;
                        case Throwable e -> throw new IllegalStateException(e);
                    }
                }
            }
        }
    }
}
