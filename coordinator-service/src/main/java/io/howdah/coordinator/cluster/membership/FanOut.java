package io.howdah.coordinator.cluster.membership;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Does one thing for each of several servers at once. */
public final class FanOut {
    private static final int HURRY_AGAIN_MILLIS = 200;

    private FanOut() {}

    /**
     * Returns the results in order, or throws the first failure. Either way, all of the work has ended.
     *
     * @param hurry runs at the first failure, and then again and again, since some work may not yet have started
     */
    public static <T, R> List<R> map(Collection<T> items, Function<T, R> work, Runnable hurry) {
        if (items.size() == 1) {
            return List.of(work.apply(items.iterator().next()));
        }
        CompletableFuture<Throwable> firstFailure = new CompletableFuture<>();
        List<CompletableFuture<R>> results = new ArrayList<>();
        for (T item : items) {
            CompletableFuture<R> result = new CompletableFuture<>();
            results.add(result);
            Thread.startVirtualThread(() -> {
                try {
                    result.complete(work.apply(item));
                } catch (RuntimeException | Error e) {
                    firstFailure.complete(e);
                    result.completeExceptionally(e);
                }
            });
        }
        CompletableFuture<Boolean> ended = CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .handle((nothing, failure) -> true);
        CompletableFuture.anyOf(ended, firstFailure).join();
        while (!ended.isDone()) {
            hurry.run();
            ended.copy()
                    .completeOnTimeout(false, HURRY_AGAIN_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
        return switch (firstFailure.isDone() ? firstFailure.join() : null) {
            case null -> results.stream().map(CompletableFuture::join).toList();
            case RuntimeException e -> throw e;
            case Throwable e -> throw new IllegalStateException(e);
        };
    }
}
