package io.howdah.coordinator.transaction;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Does one thing for each of several servers at once. */
public final class Parallel {
    private Parallel() {}

    /**
     * Returns the results in order, or throws the first failure. Either way, all of the work has ended.
     *
     * @param onFailure runs once, at the first failure, to hurry the rest
     */
    public static <T, R> List<R> map(Collection<T> items, Function<T, R> work, Runnable onFailure) {
        if (items.size() == 1) {
            return List.of(work.apply(items.iterator().next()));
        }
        AtomicReference<@Nullable Throwable> first = new AtomicReference<>();
        List<CompletableFuture<R>> results = new ArrayList<>();
        for (T item : items) {
            CompletableFuture<R> result = new CompletableFuture<>();
            results.add(result);
            Thread.startVirtualThread(() -> {
                try {
                    result.complete(work.apply(item));
                } catch (RuntimeException | Error e) {
                    if (first.compareAndSet(null, e)) {
                        onFailure.run();
                    }
                    result.completeExceptionally(e);
                }
            });
        }
        results.forEach(result -> result.handle((value, failure) -> true).join());
        return switch (first.get()) {
            case null -> results.stream().map(CompletableFuture::join).toList();
            case RuntimeException e -> throw e;
            case Throwable e -> throw new IllegalStateException(e);
        };
    }
}
